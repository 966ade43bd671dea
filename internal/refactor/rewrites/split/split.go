// Package split turns a loop over strings.Split into one over strings.SplitSeq, which makes no slice.
// Package bytes is left alone, since its input can change while the loop runs.
package split

import (
	"errors"
	"fmt"
	"go/ast"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite split.
var Rule = patch.Rule{
	Name: "split", Apply: apply,
	Kinds: []finding.Kind{finding.LibraryAlloc},
}

func apply(p *patch.Patch, n program.Node) error {
	call, ranged := n.Call(), n
	if call.Node != n || !call.Is("strings.Split", "strings.SplitAfter", "strings.Fields") || !program.Is[*ast.SelectorExpr](call.Fun()) {
		return nil
	}
	v := n.Assignee().Variable()
	d := v.Declaration()
	if d.IsAlone && d.Value == n && len(v.Uses()) == 1 && v.Uses()[0].Parent() == d.Statement.Sibling(1) {
		ranged = v.Uses()[0]
		p.Remove(d.Statement)
	}
	if !ranged.IsIn(edge.RangeStmt_X) {
		return nil
	}
	p.Propose("range over %sSeq", call.Name)
	loop := ranged.Parent().Loop()
	key, value := loop.Child(edge.RangeStmt_Key), loop.Child(edge.RangeStmt_Value)
	ownBytes := program.Each(call.Args(), program.Node.HasOwnBytes)
	switch err := loop.Body().Avoids(program.SeesFrames).Err(); {
	case !p.Since("go1.24"):
		return errors.New("it needs go 1.24 in go.mod")
	case key.Exists() && !key.IsBlank():
		return errors.New("the loop uses the index")
	case err != nil:
		return fmt.Errorf("the body would become a function of its own, and may depend on which function it runs in: %w", err)
	case !ownBytes.IsYes() && !loop.Body().KeepsBytes().IsYes():
		return fmt.Errorf("the text would be read while the loop runs: %w", ownBytes.Err())
	case value.Exists():
		p.Splice(key.Pos(), value.Pos(), "")
	}
	p.Replace(ranged, call.Fun().Text()+"Seq"+n.File().Between(call.Fun().End(), call.End()))
	return nil
}
