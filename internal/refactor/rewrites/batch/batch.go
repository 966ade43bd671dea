// Package batch takes the small objects that a loop makes and keeps from one slice, in place of an allocation for each.
package batch

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite batch.
var Rule = patch.Rule{
	Name: "batch", Apply: apply,
	Kinds: []finding.Kind{finding.Escape},
}

// Clearing a larger object costs more than allocating it. Where the count is not known, one object holds on to at most a batch.
const largestObject, largestBatch, fixedBatch = 256, 2 << 10, 16

// header is what the runtime adds to a batch that holds pointers. With it, a full one must still fit its size class.
const header = 8

func apply(p *patch.Patch, n program.Node) error {
	size := p.Model.ElemSize(n.Type())
	written, literal := n.X().Child(edge.CompositeLit_Type), n.X()
	if n.Call().Exists() {
		written = n.Call().Arg(0)
	}
	if !n.IsNew() || program.Is[*ast.ParenExpr](n) || n.FirstLine() != p.Claim.Line || len(n.Loops()) == 0 || !p.Claim.Escapes || size == 0 || size > largestObject ||
		!program.IsStruct(program.Elem(n.Type())) || !written.IsType() {
		return nil
	}
	loop := n.Loops()[0]
	statement, mayGoFirst := n.MayGoFirst()
	if !isCollected(n, statement, loop) {
		return nil
	}
	p.Propose("take each %s from one slice", written)
	switch err := mayGoFirst.And(n.MayBeAnElement()).Err(); {
	case err != nil:
		return err
	case loop.Func().HasGoto():
		return errors.New("the function uses goto")
	case !written.MeansTheSameAt(loop.WithLabel()):
		return errors.New("its type cannot be named before the loop")
	}
	name, element := p.Local(patch.NameAfter(written)+"Batch"), ""
	var fill []string
	if count, ok := countOf(p, loop, statement, size); ok {
		p.InsertBefore(loop.WithLabel(), fmt.Sprintf("%s := make([]%s, %s) // one allocation for all", name, written.Text(), count))
		if element = name + "[" + p.Counter(loop) + "]"; literal.Exists() && !literal.IsZero() {
			fill = append(fill, element+" = "+literal.Text())
		}
	} else {
		room, value := fmt.Sprint(fixedBatch), written.Text()+"{}"
		if p.Since("go1.21") {
			room = fmt.Sprintf("min(2*cap(%s)+1, %d)", name, (largestBatch-header)/size)
		}
		if literal.Exists() {
			value = literal.Text()
		}
		// A batch serves all runs of an inner loop.
		for _, outer := range loop.Loops() {
			if written.MeansTheSameAt(outer.WithLabel()) {
				loop = outer
			}
		}
		p.InsertBefore(loop.WithLabel(), fmt.Sprintf("var %s []%s // one allocation for many", name, written.Text()))
		fill = append(fill, fmt.Sprintf("if len(%s) == cap(%[1]s) {\n%[1]s = make([]%s, 0, %s)\n}\n%[1]s = append(%[1]s, %[4]s)", name, written.Text(), room, value))
		element = fmt.Sprintf("%s[len(%[1]s)-1]", name)
	}
	if fill != nil {
		// The statement's comment stays above its literal.
		p.Splice(statement.Pos(), statement.Pos(), strings.Join(fill, "\n")+"\n")
	}
	p.Replace(n, "&"+element)
	return nil
}

// isCollected reports whether each object goes into something that outlasts the pass, beside the others. One that was kept alone would keep its whole batch.
func isCollected(n, statement program.Node, loop program.Loop) bool {
	isLasting := func(place program.Node) bool {
		return place.Root().Exists() && !loop.Body().Contains(place.Root().Definition())
	}
	isPut := func(value program.Node) bool {
		target := value.Assignee()
		switch parent := value.Parent(); {
		case value.IsIn(edge.CallExpr_Args):
			return parent.Parent().Grown().Node == parent && isLasting(parent.Call().Arg(0))
		case program.Is[*ast.IndexExpr](target):
			return isLasting(target) && !target.IsUnchangedBy(loop.Node).IsYes()
		}
		// A list grows at its head, or at its tail.
		link := target.Root()
		return isLasting(target) && (link.IsIn(n) && target.IsSame(n.X().All().First(target.IsSame)) || target.IsField() && link.UsesIn(loop.Body()).Any(program.Node.IsWritten))
	}
	v := n.Assignee().Variable()
	if !v.Is(types.LocalVar) || v.Declaration().Value != n {
		return isPut(n)
	}
	_, branches := statement.Parent().Jumps()
	return v.IsFixed() && v.Uses().Any(func(use program.Node) bool {
		return isPut(use) && use.Statement().Parent() == statement.Parent() &&
			!branches.Any(func(jump program.Node) bool { return n.Pos() < jump.Pos() && jump.Pos() < use.Pos() })
	})
}

// countOf returns the number of a loop's passes, if each makes one object and the counter can be its index.
func countOf(p *patch.Patch, loop program.Loop, statement program.Node, size int64) (string, bool) {
	count, _ := loop.Passes()
	_, branches := loop.Body().Jumps()
	if !loop.Numbers() || !patch.SeesCounter(loop, statement) || statement.Parent() != loop.Body() || len(branches) > 0 || !count.IsAffordable(size) && !isSizedAlready(count, loop) {
		return "", false
	}
	// It is worked out once more, just before the loop.
	bound := count.Parts()[0]
	if !bound.IsPure().IsYes() || bound.All().Any(func(n program.Node) bool {
		return program.Is[*ast.CallExpr](n) && !n.Call().Is("len") || program.Is[*ast.CompositeLit](n)
	}) ||
		!bound.MeansTheSameAt(loop.WithLabel()) || program.Is[*ast.ForStmt](loop.Node) && !bound.IsUnchangedBy(loop.Node).IsYes() {
		return "", false
	}
	if high, isConstant := count.High.Int(); count.Over.Exists() || count.High.Call().Is("len") || isConstant && high >= 0 && count.High.IsPortable().IsYes() || isSizedAlready(count, loop) {
		return count.String(), true
	}
	return "max(" + count.String() + ", 0)", p.Since("go1.21")
}

// isSizedAlready reports whether an earlier statement makes a slice of pointers with as many elements, so that the count is neither negative nor absurd.
func isSizedAlready(count program.Count, loop program.Loop) bool {
	before := loop.WithLabel()
	return count.High.Variable().IsFixed() && len(loop.Exits()) == 0 && before.Parent().Statements()[:before.Index()].Any(func(earlier program.Node) bool {
		made := earlier.Values().At(0).Call()
		return made.Is("make") && program.IsSlice(made.Type()) && program.IsPointer(program.Elem(made.Type())) && made.Args().Last().IsSame(count.High)
	})
}
