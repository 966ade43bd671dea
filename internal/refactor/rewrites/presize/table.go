package presize

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// table sizes a map where it is made, earlier in the loop's block, for all the loops that then fill it. It may be a field.
// It reports whether it did. A map in a new variable that one loop fills is left to variable, which can do more for it.
func table(p *patch.Patch, target program.Node, loop program.Loop) bool {
	block := loop.WithLabel().Parent().Statements()
	var made, statement program.Node
	for _, earlier := range block[:loop.WithLabel().Index()] {
		if value := givenTo(target, earlier); value.Exists() {
			made, statement = value, earlier
		}
	}
	written := made.Child(edge.CompositeLit_Type)
	if call := made.Call(); call.Is("make") && len(call.Args()) == 1 {
		written = call.Arg(0)
	} else if !written.Exists() || !made.IsZero() {
		return false
	}
	var sizes []string
	var fillers program.Nodes
	for _, later := range block[statement.Index()+1:] {
		if givenTo(target, later).Exists() {
			break
		} else if size, ok := entriesFrom(p, later.Loop(), target, statement); ok {
			sizes, fillers = append(sizes, size), append(fillers, later)
		}
	}
	if _, isNew := target.Variable().StartsEmpty(); !slices.Contains(fillers, loop.Node) || isNew && made == target.Declaration().Value && len(fillers) == 1 {
		return false
	}
	p.Propose("size %s where it is made", target)
	p.Subject = made
	p.Replace(made, fmt.Sprintf("make(%s, %s)", written.Text(), strings.Join(sizes, "+")))
	return true
}

// givenTo returns the value that a statement gives to a variable or a field, also in a literal of its struct.
func givenTo(target, statement program.Node) program.Node {
	return statement.All().First(func(value program.Node) bool {
		if home := value.Around().First(program.Is[ast.Stmt]); home != statement || value.Assignee().IsSame(target) {
			return home == statement
		}
		literal := value.Parent().Parent()
		if literal.Parent().IsNew() {
			literal = literal.Parent()
		}
		return target.IsField() && value.IsIn(edge.KeyValueExpr_Value) && value.Parent().Child(edge.KeyValueExpr_Key).Variable() == target.Variable() && literal.Assignee().IsSame(target.X())
	})
}

// entriesFrom returns the count of a loop that stores a key in each pass, as code that can stand in an earlier statement.
func entriesFrom(p *patch.Patch, loop program.Loop, target, earlier program.Node) (string, bool) {
	count, known := loop.Passes()
	_, branches := loop.Body().Jumps()
	if !known.IsYes() || len(branches) > 0 || !loop.Body().Statements().Any(func(store program.Node) bool {
		entry := store.Targets().At(0)
		return store.Op() == token.ASSIGN && entry.IsMapUse() && entry.X().IsSame(target) && !store.Values()[0].All().Any(target.IsSame)
	}) {
		return "", false
	}
	list := count.Over
	if count.High.Call().Is("len") && !count.Low.Exists() && !count.IsInclusive {
		list = count.High.Call().Arg(0)
	}
	return count.String(), list.Base() == list && list.Variable().Exists() && !program.IsString(list.Type()) && !program.IsChan(list.Type()) &&
		count.IsAffordable(p.Model.ElemSize(target.Type())) && list.MayBeMeasuredAt(earlier, target).IsYes()
}
