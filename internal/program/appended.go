package program

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
)

// OnlyGrows asks whether, within some code, a slice keeps its elements in their places, and returns the statements that append to it.
// It does not see a change through a reference that was taken elsewhere.
func (v Variable) OnlyGrows(regions Nodes) (appends Nodes, answer Answer) {
	uses := v.Uses().Where(func(use Node) bool { return regions.Any(func(region Node) bool { return region.Contains(use) }) })
	answer = Each(uses, func(use Node) Answer {
		whole := use.Whole()
		parent, given := whole.Parent(), whole.Parent().Child(edge.KeyValueExpr_Value)
		switch {
		case whole.IsWritten() && parent.Grown().Is("append") && parent.IsListed():
			appends = append(appends, parent)
		case use.IsIn(edge.KeyValueExpr_Key) && v.IsField():
			if !given.IsNil() && !given.IsZero() && !given.Call().Arg(1).IsZero() || given.Call().Exists() && !given.Call().Is("make") {
				return use.no("%s starts with elements in it", use)
			}
		case whole.IsWritten(), whole.IsAddressed():
			return use.no("%s is changed other than by appending", whole)
		case whole.IsIn(edge.IndexExpr_X) && parent.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X):
			return use.no("an element of %s is replaced", whole)
		case whole.IsIn(edge.CallExpr_Args, edge.SliceExpr_X) && !parent.Parent().Grown().Exists() && !parent.Call().Is("len", "cap"):
			if changed := whole.Flow().Within(whole.Statement()).Avoids(Changed); changed.IsNo() {
				return changed
			}
		}
		return yes
	})
	return appends, answer
}

// MayGetACompanion asks whether a field beside this one, or a package variable beside it, could be kept in step with it: all
// of its uses are in sight, and nothing copies, prints or fills in its struct without naming it.
func (v Variable) MayGetACompanion() Answer {
	answer := v.Definition().isInternal()
	if !v.IsField() {
		return answer
	}
	return answer.And(v.isNeverCopied()).And(v.IsNeverBoxed()).And(Each(v.pkg.Roots().each(), func(n Node) Answer {
		first := n.Child(edge.CompositeLit_Elts)
		if first.Exists() && !Is[*ast.KeyValueExpr](first) && v.isFieldOf(n.Type()) {
			return n.no("a literal gives the fields of its struct by position")
		}
		return yes
	}))
}

// PackageVariables returns the user's package variables that running a node may read, and asks whether no code assigns to them.
func (n Node) PackageVariables() (read []Variable, fixed Answer) {
	const steps = 8
	seen := map[string]bool{}
	for _, name := range n.Reach(steps).each().Where(Is[*ast.Ident]) {
		if v := name.Variable(); v.Is(types.PackageVar) && !isStandard(v.Var) && !seen[v.ID()] {
			seen[v.ID()], read = true, append(read, v)
		}
	}
	return read, Each(read, func(v Variable) Answer {
		return Each(v.Uses(), func(use Node) Answer {
			for use = use.Whole(); use.IsIn(edge.IndexExpr_X, edge.StarExpr_X) || use.IsIn(edge.SelectorExpr_X) && use.Parent().IsField(); {
				use = use.Parent()
			}
			if use.IsWritten() || use.Parent().Call().changesFirst() && use.Index() == 0 {
				return use.no("it reads %s, which changes", v.Name())
			}
			return yes
		})
	})
}
