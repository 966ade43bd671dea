// Package coldcopy lets a branch, such as one that makes an error, have a copy of a value, so that only the copy escapes.
package coldcopy

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite cold-copy.
var Rule = patch.Rule{
	Name: "cold-copy", Apply: apply, FollowsTrail: true,
	Kinds: []finding.Kind{finding.Escape, finding.Closure, finding.Boxing, finding.Conversion, finding.StringBuild, finding.Scratch, finding.Logging},
}

func apply(p *patch.Patch, n program.Node) error {
	if v := n.Variable(); p.Claim.Escapes && v.IsLocal() && v.Definition() == n {
		return copyVariable(p, v)
	} else if p.Claim.OnTrail {
		return copyOperands(p, n)
	}
	return nil
}

// branchAround returns the innermost branch around a node that ends the call, or else the innermost of all, inside a variable's scope.
func branchAround(n program.Node, v program.Variable) program.Node {
	branches := n.Branches(program.Node{}).Where(func(branch program.Node) bool {
		return !branch.Contains(v.Definition()) && branch.Func() == v.Owner() && !program.Is[*ast.CommClause](branch)
	})
	return cmp.Or(branches.First(program.Node.EndsTheCall), branches.At(0))
}

// copyVariable adds "v := v" to each branch that lets v's address out.
func copyVariable(p *patch.Patch, v program.Variable) error {
	var branches program.Nodes
	flow := v.AddressFlow()
	for _, use := range flow.Uses {
		if use.Event&(program.Kept|program.Lent|program.Lost|program.Boxed) == 0 {
			continue
		} else if branch := branchAround(use.From, v); !branch.Exists() {
			return nil // it escapes on the main path
		} else if !slices.Contains(branches, branch) {
			branches = append(branches, branch)
		}
	}
	if len(branches) == 0 {
		return nil
	}
	p.Propose("copy %s in the branch that lets it escape", v.Name())
	switch {
	case v.Is(types.ResultVar):
		return errors.New("it is a named result")
	case v.Owner().HasGoto():
		return errors.New("the function uses goto")
	case !program.IsCopyable(v.Type()):
		return errors.New("its type must not be copied")
	}
	for _, branch := range branches {
		inside := flow.Within(branch)
		alias := inside.Aliases().First(func(name program.Node) bool { return name.Variable() != v && !branch.Contains(name.Definition()) })
		switch err := inside.Avoids(program.Kept | program.Changed | program.Appended).Err(); {
		case branches.Any(func(outer program.Node) bool { return outer != branch && outer.Contains(branch) }):
			return errors.New("the branches that let it escape are nested")
		case branch.File().Package().Info.Scopes[branch.Syntax()].Lookup(v.Name()) != nil:
			return fmt.Errorf("the branch declares another %s", v.Name())
		case alias.Exists():
			return fmt.Errorf("the branch also uses %s, which points to the original", alias)
		// Nothing can look at the original after a branch that ends the call.
		case err != nil && !branch.EndsTheCall():
			return fmt.Errorf("the function goes on after the branch, which may change the copy or keep it: %w", err)
		}
		p.InsertBefore(branch.Statements()[0], fmt.Sprintf("%s := %[1]s // only this copy moves to the heap", v.Name()))
	}
	return nil
}

// copyOperands copies what a branch prints or puts into an error. A string can always be
// copied. A slice or a struct can be if it is only printed, which keeps nothing.
func copyOperands(p *patch.Patch, n program.Node) error {
	var operands program.Nodes
	call := n.Call()
	switch {
	case program.Is[*ast.CompositeLit](n) && program.IsStruct(n.Type()):
		for _, element := range n.Children(edge.CompositeLit_Elts) {
			operands = append(operands, cmp.Or(element.Child(edge.KeyValueExpr_Value), element))
		}
	case call.Node != n || call.IsSpread():
	case call.Is("errors.New", "panic"):
		operands = call.Args()
	default:
		operands = call.Operands()
	}
	var names []string
	for _, operand := range operands {
		root := operand
		for program.Is[*ast.SliceExpr](root) {
			root = root.X()
		}
		if v := root.Variable(); v.IsLocal() && branchAround(n, v).Exists() && operand.IsPortable().IsYes() && copyOperand(p, n, operand, v) {
			names = append(names, v.Name())
		}
	}
	if names == nil {
		return nil
	}
	p.Propose("give the branch a copy of %s, so that the original need not escape", strings.Join(names, " and "))
	switch {
	case call.IsDelayed() || !operands.Every(program.Node.IsInert):
		return errors.New("the original might change between the copy and its use")
	case call.Has(library.Prints) && call.ShowsIdentity():
		return errors.New("the format may show an address, or tell nil from empty")
	case !call.Exists():
		return program.Each(operands, n.MayMove).Err()
	}
	return nil
}

func copyOperand(p *patch.Patch, n, operand program.Node, v program.Variable) bool {
	t, branch := operand.Type(), branchAround(n, v)
	_, isSlice := t.(*types.Slice)
	_, ofBasic := program.Elem(t).(*types.Basic)
	switch first := branch.Statements()[0]; {
	case program.IsKind(t, types.String) && !operand.HasOwnBytes().IsYes() && !n.Call().Has(library.Prints):
		return false
	case program.IsKind(t, types.String) && p.Since("go1.18"):
		p.Replace(operand, p.Import("strings")+".Clone("+operand.Text()+")")
	case program.IsKind(t, types.String):
		p.Replace(operand, "string([]byte("+operand.Text()+"))")
	// A method of an operand that is printed before it might change it.
	case !n.Call().Has(library.Prints) || !program.Each(n.Call().PrintedUpTo(operand), program.Node.PrintsPlainly).IsYes():
		return false
	case isSlice && ofBasic:
		p.Replace(operand, fmt.Sprintf("append(%s{}, %s...)", t, operand.Text()))
	// The struct must not change between the copy and the printing.
	case program.IsPointer(t) && program.IsStruct(program.Elem(t)) && program.IsPlain(program.Elem(t)) && isNotNil(v, branch) && n.Statement() == first &&
		first.All().Every(func(other program.Node) bool {
			return !other.Call().Exists() || other.Contains(operand) || other.IsInert()
		}):
		name := p.Local(v.Name() + "Copy")
		p.InsertBefore(first, fmt.Sprintf("%s := *%s // only this copy moves to the heap", name, v.Name()))
		p.Replace(operand, "&"+name)
	default:
		return false
	}
	return true
}

// isNotNil reports whether a pointer was made here, or has been followed to reach a branch.
func isNotNil(v program.Variable, branch program.Node) bool {
	first := branch.Parent().Child(edge.IfStmt_Cond).Unparen()
	for first.HasOp(token.LAND, token.LOR) {
		first = first.X()
	}
	isCertain := !first.All().Any(func(n program.Node) bool { return n.HasOp(token.LAND, token.LOR) || program.Is[*ast.FuncLit](n) })
	return v.IsFixed() && (v.Declaration().Value.IsNew() ||
		isCertain && v.UsesIn(first).Any(func(use program.Node) bool { return use.Parent().IsField() && program.IsBasic(use.Parent().Type()) }))
}
