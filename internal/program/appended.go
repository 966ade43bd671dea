package program

import (
	"go/ast"
	"go/types"
	"slices"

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

// MayRun returns a node and the user's code that running it may lead to: also by way of
// the functions that it only names, those in the variables that it names, and the methods that a library may call.
func (n Node) MayRun() Nodes {
	code, seen := Nodes{n}, map[Node]bool{n: true}
	add := func(more Node) {
		if more.Exists() && !seen[more] {
			seen[more], code = true, append(code, more)
		}
	}
	addFunc := func(object types.Object) {
		if declared, ok := object.(*types.Func); ok && !isStandard(declared) {
			if fn := n.file.model.declarationOf(declared); fn.IsOwn() {
				add(fn.Node)
			}
		}
	}
	for i := 0; i < len(code); i++ {
		for _, name := range code[i].All().Where(Is[*ast.Ident]) {
			addFunc(name.Object())
			if v := name.Variable(); v.Is(types.LocalVar, types.PackageVar) && !isStandard(v.Var) && anyPart(v.Type(), true, IsFunc) {
				for _, write := range append(v.Uses().Where(Node.IsWritten), v.Definition()) {
					for _, value := range write.Parent().Values().each().Where(func(part Node) bool {
						return part.value().IsValue() && IsFunc(part.Type()) && !part.IsIn(edge.CallExpr_Fun)
					}) {
						add(value)
					}
				}
			}
		}
		for _, call := range code[i].All().Calls() {
			for _, fn := range call.Implementations() {
				addFunc(fn.Child(edge.FuncDecl_Name).Object())
			}
			for _, arg := range call.Args().Where(func(Node) bool { return !call.IsBuiltin() && !call.IsDynamic() && !call.Target().IsOwn() }) {
				anyPart(arg.Type(), true, func(part types.Type) bool {
					for m := range types.NewMethodSet(types.NewPointer(part)).Methods() {
						if m.Obj().Exported() {
							addFunc(m.Obj())
						}
					}
					return false
				})
			}
		}
	}
	return code
}

// StaysTheSameIn asks whether a selector such as a.b.list names one field of one struct all through some code.
func (n Node) StaysTheSameIn(regions Nodes) Answer {
	path := n.All().Where(func(part Node) bool { return Is[*ast.Ident](part) && part.Variable().Exists() })
	if moving := path.First(func(name Node) bool {
		return name.Variable().IsLocal() && IsPointer(name.Type()) && !name.Variable().IsStable()
	}); moving.Exists() {
		return moving.unsure("%s may become another list meanwhile", n)
	}
	return Each(regions.each().Where(func(target Node) bool { return target.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) }), func(target Node) Answer {
		if target.Base().Variable() != n.Variable() && slices.ContainsFunc(path, func(name Node) bool {
			return name.Variable() == target.Base().Variable() || !target.Variable().IsLocal() && anyPart(target.Type(), false, name.Variable().isFieldOf)
		}) {
			return target.no("%s may become another list meanwhile", n)
		}
		return yes
	})
}

// PackageVariables returns the user's package variables that running a node may read, and asks whether no code assigns to them.
func (n Node) PackageVariables() (read []Variable, fixed Answer) {
	seen := map[string]bool{}
	for _, name := range n.MayRun().each().Where(Is[*ast.Ident]) {
		if v := name.Variable(); v.Is(types.PackageVar) && !isStandard(v.Var) && !seen[v.ID()] {
			seen[v.ID()], read = true, append(read, v)
		}
	}
	return read, Each(read, func(v Variable) Answer {
		return Each(v.Uses(), func(use Node) Answer {
			for use = use.Whole(); use.IsIn(edge.IndexExpr_X, edge.StarExpr_X) || use.IsIn(edge.SelectorExpr_X) && use.Parent().IsField(); {
				use = use.Parent()
			}
			if use.IsWritten() || use.Parent().Call().changesFirst() && use.Index() == 0 || Is[*ast.UnaryExpr](use.Address()) && use.Address().IsIn(edge.CallExpr_Args) {
				return use.no("it reads %s, which changes", v.Name())
			}
			return yes
		})
	})
}
