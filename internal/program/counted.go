package program

import (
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
