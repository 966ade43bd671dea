package program

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/count"
)

// Counts joins what probes saw to the code. The zero Counts has seen nothing.
type Counts struct{ *count.Counts }

// Probe returns the place of a node's probe of some kind.
func (n Node) Probe(kind count.Kind) count.Place {
	return count.Place{Kind: kind, File: n.Place().File, Line: n.Place().Line, Column: n.Column()}
}

// Of returns the site of a function, a loop, a call or a conversion. Where there was no probe, it is empty.
func (c Counts) Of(n Node) *count.Site {
	switch n = n.Unparen(); {
	case Func{n}.Body().Exists():
		return c.At(n.Probe(count.Function))
	case n.Loop().Exists():
		return c.At(n.Probe(count.Loop))
	}
	return c.At(n.Probe(count.Call))
}

// Reached returns how often the statement that holds a node began, or a block or clause was entered, if its function had probes.
func (c Counts) Reached(n Node) (times int64, known bool) {
	for ; n.Exists(); n = n.Parent() {
		for earlier := n; earlier.Exists(); earlier = earlier.Sibling(-1) {
			if site := c.At(earlier.Probe(count.Block)); site.Exists() {
				return site.Times, true
			}
		}
		switch site := c.Of(n.Parent()); {
		case n.IsIn(edge.ForStmt_Body, edge.RangeStmt_Body, edge.ForStmt_Cond, edge.ForStmt_Post) && site.Exists():
			return site.Passes, true
		case n.IsIn(edge.FuncDecl_Body, edge.FuncLit_Body):
			return site.Times, site.Exists()
		}
	}
	return 0, false
}

// Changes returns how often probes saw an assignment, elsewhere, to the fields or elements that some code reads.
// The elements of a parameter are known only by its type.
func (c Counts) Changes(search, collection Node, reads Nodes) (times int64) {
	var fields, lists []Variable
	for _, n := range append(reads, collection) {
		if n.IsField() && n != collection && !n.IsIn(edge.IndexExpr_X) {
			fields = append(fields, n.Variable())
		} else if n == collection || n.IsIn(edge.IndexExpr_X) {
			lists = append(lists, n.Base().Variable())
		}
	}
	isRead := func(target Node) bool {
		if !Is[*ast.IndexExpr](target) {
			return target.IsField() && target.Root().Exists() && !target.isOwnStorage() && slices.Contains(fields, target.Variable())
		}
		list := target.X().Variable()
		return list.Exists() && slices.ContainsFunc(lists, func(v Variable) bool {
			return v == list || v.Is(types.ParamVar) && v.Owner() != target.Func() && types.Identical(v.Type(), list.Type())
		})
	}
	for _, site := range c.Sites {
		if site.Kind != count.Function || site.Times == 0 {
			continue
		}
		fn := search.file.model.File(site.File).FuncOn(site.Line)
		for _, n := range fn.All() {
			if n.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) && n.Func() == fn && !search.Contains(n) && isRead(n) {
				reached, _ := c.Reached(n)
				times += reached
			}
		}
	}
	return times
}
