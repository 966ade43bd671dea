package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// isHidden checks that no code but that which the types show can use a variable or field.
func (s *site) isHidden(v *types.Var) error {
	switch {
	case is[*types.Pointer](v.Type()):
		return fmt.Errorf("%s is a pointer, so others may share it", v.Name())
	case s.isLocal(v):
		if d, _ := s.declarationOf(v); !d.statement.Valid() {
			return fmt.Errorf("%s is a parameter or a result", v.Name())
		}
	case s.unbuilt[v.Name()] && !v.Embedded():
		return fmt.Errorf("a file for another system or build tag may use %s", v.Name())
	case v.Embedded():
		if !s.isEmbeddedPrivately(v) {
			return errors.New("the mutex is embedded, so whoever has the struct can lock it")
		}
	case v.Exported():
		return fmt.Errorf("%s is exported", v.Name())
	}
	return nil
}

// isEmbeddedPrivately reports whether no other package can get hold of the struct that embeds a mutex, and so of its Lock method.
func (s *site) isEmbeddedPrivately(mutex *types.Var) bool {
	structure := enclosingFields(s.defs[mutex]).Parent()
	switch spec := structure.Parent().Node().(type) {
	case *ast.ValueSpec:
		return all(spec.Names, func(name *ast.Ident) bool {
			isSelected := func(use inspector.Cursor) bool { return use.ParentEdgeKind() == edge.SelectorExpr_X }
			return !name.IsExported() && !s.unbuilt[name.Name] && all(s.uses[s.Info.Defs[name]], isSelected)
		})
	case *ast.TypeSpec:
		name := typeName(s.Info.Defs[spec.Name].Type())
		for object := range s.defs {
			field, _ := object.(*types.Var)
			isVisible := object.Exported() && s.Types.Name() != "main" || field != nil && field.Embedded()
			if isVisible && (strings.Contains(object.Type().String(), name) || strings.Contains(object.Type().Underlying().String(), name)) {
				return false
			}
		}
		// An assertion could ask any value that has been made an interface for its Lock method.
		return name != "" && !s.unbuilt[spec.Name.Name] && !slices.ContainsFunc(s.Files, func(file *ast.File) bool { return hasName(file, "Locker") })
	}
	return false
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
	if d, _ := s.declarationOf(v); d.alone && (d.value == nil || s.isZeroValue(d.value)) {
		if typ == "" {
			s.remove(d.statement.Node())
		} else {
			s.replace(d.statement.Node(), "var "+v.Name()+" "+typ)
		}
		return nil
	} else if _, isShort := s.defs[v].Parent().Node().(*ast.AssignStmt); isShort {
		return fmt.Errorf("%s does not start as zero, in a statement of its own", v.Name())
	}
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
