package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// isHidden checks that no code but that which the types show can use a variable or field.
func (s *site) isHidden(v *types.Var) error {
	switch {
	case s.isLocal(v):
		return fmt.Errorf("%s is a local variable", v.Name())
	case is[*types.Pointer](v.Type()):
		return fmt.Errorf("%s is a pointer, so others may share it", v.Name())
	case s.unbuilt[v.Name()]:
		return fmt.Errorf("a file for another system or build tag may use %s", v.Name())
	case v.Embedded():
		// The one struct that cannot lend its Lock method to anyone is that of a variable which is only ever selected from.
		spec := s.defs[v]
		for spec.Valid() && spec.ParentEdgeKind() != edge.ValueSpec_Type && spec.ParentEdgeKind() != edge.TypeSpec_Type && spec.ParentEdgeKind() != edge.File_Decls {
			spec = spec.Parent()
		}
		if variable, ok := spec.Parent().Node().(*ast.ValueSpec); ok && all(variable.Names, func(name *ast.Ident) bool {
			return !name.IsExported() && !s.unbuilt[name.Name] && all(s.uses[s.Info.Defs[name]], func(use inspector.Cursor) bool { return use.ParentEdgeKind() == edge.SelectorExpr_X })
		}) {
			return nil
		}
		return errors.New("the mutex is embedded, so whoever has the struct can lock it")
	case v.Exported():
		return fmt.Errorf("%s is exported", v.Name())
	}
	return nil
}

// isNeverInspected refuses a field whose struct the package prints or reflects on, which would show its new shape.
func (s *site) isNeverInspected(field *types.Var) error {
	holdsIt := func(arg ast.Expr) bool {
		t := s.typeOf(arg)
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		fields, ok := t.Underlying().(*types.Struct)
		return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return f.Origin() == field })
	}
	for c := range s.root.Preorder((*ast.CallExpr)(nil)) {
		call := c.Node().(*ast.CallExpr)
		if fn := s.funcOf(call); fn != nil && fn.Pkg() != nil && oneOf(fn.Pkg().Path(), "fmt log log/slog reflect") && slices.ContainsFunc(call.Args, holdsIt) {
			return s.newFlow(false).lost(c, "%s would see that the struct has changed", s.brief(call.Fun))
		}
	}
	return nil
}

// redeclare gives a variable or field another type, or removes it if that is empty.
func (s *site) redeclare(v *types.Var, typ string) error {
	var node ast.Node
	var names []*ast.Ident
	var old ast.Expr
	for c := range s.defs[v].Enclosing((*ast.Field)(nil), (*ast.ValueSpec)(nil)) {
		node = c.Node()
		if field, ok := node.(*ast.Field); ok {
			names, old = field.Names, field.Type
		} else if spec := node.(*ast.ValueSpec); all(spec.Values, s.isZeroValue) {
			names, old = spec.Names, spec.Type
			if gen := c.Parent().Node().(*ast.GenDecl); typ == "" && len(gen.Specs) == 1 {
				node = gen
			}
		} else {
			return fmt.Errorf("%s does not start as zero", v.Name())
		}
		break
	}
	switch {
	case len(names) > 1:
		return fmt.Errorf("%s is declared together with others", v.Name())
	case typ == "":
		s.remove(node)
	case v.IsField():
		s.replace(old, typ)
	default:
		s.splice(names[0].End(), node.End(), " "+typ)
	}
	return nil
}

func (s *site) isZeroValue(expr ast.Expr) bool {
	literal, ok := expr.(*ast.CompositeLit)
	return ok && len(literal.Elts) == 0 || s.isZero(expr)
}
