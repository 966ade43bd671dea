package program

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// Variable is a variable or a field, as one package sees it.
type Variable struct {
	*types.Var
	pkg *Package
}

// Variable returns the variable or field that a name or a selector refers to.
func (n Node) Variable() Variable {
	if v, ok := n.Object().(*types.Var); ok {
		return Variable{v, n.file.Package()}
	}
	return Variable{}
}

// Exists is false for the zero Variable.
func (v Variable) Exists() bool { return v.Var != nil }

// ID is the same for every use of the variable, and "" if there is none.
func (v Variable) ID() string {
	if !v.Exists() {
		return ""
	}
	at := v.pkg.model.fset.PositionFor(v.Pos(), false)
	return fmt.Sprint(v.Name(), " ", at.Filename, ":", at.Line)
}

// Is reports whether the variable is of one of these kinds.
func (v Variable) Is(kinds ...types.VarKind) bool {
	for _, kind := range kinds {
		if v.Exists() && v.Kind() == kind {
			return true
		}
	}
	return false
}

// IsLocal reports whether the variable belongs to one call of a function.
func (v Variable) IsLocal() bool {
	return v.Is(types.LocalVar, types.ParamVar, types.RecvVar, types.ResultVar)
}

// Definition returns the name that declares the variable.
func (v Variable) Definition() Node {
	if !v.Exists() {
		return Node{}
	}
	return v.pkg.model.nodeAt(v.Pos())
}

// Owner returns the function that a local variable belongs to.
func (v Variable) Owner() Func { return v.Definition().Func() }

// Uses returns the names that refer to the variable in its package, apart from the one that declares it.
func (v Variable) Uses() Nodes {
	if !v.Exists() {
		return nil
	}
	return v.pkg.usesOf(v.Var)
}

// Uses returns the names that refer to the same thing as this one.
func (n Node) Uses() Nodes {
	if !n.Exists() {
		return nil
	}
	return n.file.Package().usesOf(n.Object())
}

func (p *Package) usesOf(object types.Object) Nodes {
	if _, known := p.uses[object]; known || object == nil {
		return p.uses[object]
	}
	scopes := p.Roots()
	if parent := object.Parent(); parent != nil && parent != object.Pkg().Scope() {
		scopes = Nodes{p.model.nodeAt(object.Pos()).Top()}
	}
	p.uses[object] = nil
	for _, scope := range scopes.Where(Node.Exists) {
		for c := range scope.cursor.Preorder((*ast.Ident)(nil)) {
			if name := c.Node().(*ast.Ident); name.Name == object.Name() && name.Pos() != object.Pos() && (Node{scope.file, c}).Object() == object {
				p.uses[object] = append(p.uses[object], Node{scope.file, c})
			}
		}
	}
	return p.uses[object]
}

// UsesIn returns the uses that lie in a node.
func (v Variable) UsesIn(n Node) Nodes { return v.Uses().Where(n.Contains) }

// IsIn reports whether a node uses the variable.
func (v Variable) IsIn(n Node) bool { return v.Uses().Any(n.Contains) }

// IsPrivate reports whether only the statements of its own function can see the variable: no pointer and no closure does.
func (v Variable) IsPrivate() bool {
	return v.IsLocal() && !v.Uses().Any(func(use Node) bool { return use.IsAddressed() || use.Func() != v.Owner() })
}

// IsStable reports whether no call can change the variable.
func (v Variable) IsStable() bool {
	return v.IsLocal() && !v.Uses().Any(func(use Node) bool { return use.IsAddressed() || use.IsWritten() && use.Func() != v.Owner() })
}

// IsFixed reports whether the variable keeps the value with which it was declared.
func (v Variable) IsFixed() bool {
	return v.IsStable() && !v.Is(types.ResultVar) && !v.Uses().Any(Node.IsWritten)
}

// LoopsAround returns the loops around a node that can come round again while one instance of
// the variable lives, innermost first. What a loop's header declares lives through all of its passes.
func (v Variable) LoopsAround(n Node) (loops []Loop) {
	for _, loop := range n.Loops() {
		name := v.Definition()
		if !v.IsLocal() || !loop.Body().Contains(name) && (name.Parent() != loop.Node || !Is[*ast.RangeStmt](loop.Node)) {
			loops = append(loops, loop)
		}
	}
	return loops
}

// Declaration is where a variable or a constant comes from.
type Declaration struct {
	// Statement does not exist for a parameter, a field, or a variable that gets one of the results of a call.
	// Type and Value do not where they are not written.
	Statement, Type, Value Node
	// IsAlone is set if the statement declares nothing else, and others can stand beside it.
	IsAlone bool
}

// Declaration returns that of what a name or a selector refers to.
func (n Node) Declaration() Declaration { return declarationBy(n.Definition()) }

// Declaration returns the variable's.
func (v Variable) Declaration() Declaration { return declarationBy(v.Definition()) }

func declarationBy(name Node) (d Declaration) {
	parent := name.Parent()
	if d.Type = parent.Child(edge.ValueSpec_Type, edge.Field_Type); !name.IsIn(edge.AssignStmt_Lhs, edge.ValueSpec_Names) {
		return d
	}
	if values := parent.Values(); len(values) > 0 && len(values) != len(parent.Targets()) {
		return d
	}
	d.Statement, d.Value, d.IsAlone = parent, parent.Values().At(name.Index()), len(parent.Targets()) == 1
	if Is[*ast.ValueSpec](parent) {
		d.Statement, d.IsAlone = parent.Parent(), d.IsAlone && len(parent.Parent().Children(edge.GenDecl_Specs)) == 1
		if d.Statement.IsIn(edge.DeclStmt_Decl) {
			d.Statement = d.Statement.Parent()
		}
	}
	d.IsAlone = d.IsAlone && d.Statement.IsListed()
	return d
}

// StartsEmpty returns the type, as it is written, of a local slice or map that is declared with no elements and no room.
func (v Variable) StartsEmpty() (written Node, ok bool) {
	d := v.Declaration()
	switch made := d.Value.Call(); {
	case !v.IsLocal():
		return Node{}, false
	case v.Is(types.ResultVar), d.Statement.Exists() && (!d.Value.Exists() || d.Value.IsNil()):
		return d.Type, IsSlice(v.Type())
	case d.Value.Converted().IsNil():
		return d.Value.Child(edge.CallExpr_Fun), IsSlice(v.Type())
	case made.Is("make"):
		return made.Arg(0), made.Args()[1:].Every(Node.IsZero)
	}
	return d.Value.Child(edge.CompositeLit_Type), Is[*ast.CompositeLit](d.Value) && d.Value.IsZero()
}

// IsEmptyBuffer reports whether a local variable is declared as a bytes.Buffer with nothing in it, or as a pointer to one.
func (v Variable) IsEmptyBuffer() bool {
	d := v.Declaration()
	made := d.Value.Call()
	return v.IsLocal() && d.Statement.Exists() && IsNamed(v.Type(), "bytes.Buffer") && (d.Value.Base().IsZero() || !d.Value.Exists() && !IsPointer(v.Type()) ||
		made.Is("new") && made.Arg(0).value().IsType() || made.Is("bytes.NewBuffer") && made.Arg(0).IsNil() || made.Is("bytes.NewBufferString") && made.Arg(0).IsZero())
}

// IsApartFrom reports whether the variable is a new buffer whose bytes an expression cannot reach.
func (v Variable) IsApartFrom(n Node) bool {
	if !v.IsEmptyBuffer() || v.Uses().Any(Node.IsWritten) {
		return false
	}
	flow := v.DeepFlow()
	return flow.Avoids(Stored).IsYes() && len(flow.Within(n).Aliases()) == 0
}

// IsUnshared asks whether, within a region, a slice is only grown, shortened, measured, indexed, ranged over and
// lent to calls that cannot tell its capacity. Then nothing else refers to its array, and it does not matter when that is replaced.
func (v Variable) IsUnshared(region Node) Answer {
	return Each(v.UsesIn(region), func(use Node) Answer {
		use = use.Whole()
		parent := use.Parent()
		isShortened := func(statement Node) bool {
			slice := statement.Values().At(0)
			return len(statement.Targets()) == 1 && statement.Targets()[0].IsSame(use) && Is[*ast.SliceExpr](slice) && slice.X().IsSame(use) && slice.isWithinLength()
		}
		switch call := parent.Call(); {
		case use.IsIn(edge.IndexExpr_X) && parent.IsAddressed():
			return use.no("a pointer into it depends on its capacity")
		case use.IsIn(edge.RangeStmt_X) && v.UsesIn(parent).Any(Node.IsWritten):
			return use.no("a loop changes it as it ranges over it, and what that sees depends on when it grows")
		case use.IsIn(edge.IndexExpr_X, edge.RangeStmt_X), call.Is("len"), parent.Grown().Exists() && use.IsWritten(), isShortened(parent) && use.IsWritten(),
			parent.Parent().Grown().Arg(0) == use, isShortened(parent.Parent()) && use.IsIn(edge.SliceExpr_X):
			return yes
		case use.IsIn(edge.CallExpr_Args) && (givesNoReference(parent.Type()) || call.Is("append") && call.IsSpread() && use.Index() == 1):
			if use.Flow().Within(parent).Avoids(Kept | Compared | Tested | Measured | Appended).IsYes() {
				return yes
			}
		}
		return use.no("other code can see it while it is being filled")
	})
}

func givesNoReference(t types.Type) bool {
	if results, ok := t.(*types.Tuple); ok {
		return !slices.ContainsFunc(slices.Collect(results.Variables()), func(result *types.Var) bool { return !givesNoReference(result.Type()) })
	}
	return IsPlain(t) || IsError(t)
}

// IsFallback reports whether a call of make is the branch for the sizes that existing storage has no room for.
func (c Call) IsFallback() bool {
	target, size := c.Assignee(), c.Args().Last()
	branch := c.Branches(Node{}).At(0)
	if c.Exists() && c.hasFixedTwin() {
		return true
	} else if !target.Exists() || branch.Contains(target.Definition()) {
		return false
	}
	return branch.Parent().Child(edge.IfStmt_Cond).All().Any(func(test Node) bool {
		isSize := func(operand Node) bool { return operand.IsSame(size) || operand.Text() == size.Unparen().Text() }
		return test.IsOrdering() && (isSize(test.X()) || isSize(test.Y())) && !test.X().IsZero() && !test.Y().IsZero()
	})
}
