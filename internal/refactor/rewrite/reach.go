package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
)

// reach returns the package's declarations that the code in some nodes can lead to. It errs towards too
// many: a call through an interface leads to each method of that name, and, if viaTypes is set, a type
// leads to all of its methods, since other packages call them.
func (u *unit) reach(viaTypes bool, from ...ast.Node) map[ast.Node]bool {
	methods := map[string][]types.Object{}
	for object := range u.defs {
		if fn, ok := object.(*types.Func); ok && fn.Signature().Recv() != nil {
			receiver := typeName(fn.Signature().Recv().Type())
			methods[fn.Name()], methods[receiver] = append(methods[fn.Name()], fn), append(methods[receiver], fn)
		}
	}
	reached := map[ast.Node]bool{}
	for len(from) > 0 {
		node := from[0]
		from = from[1:]
		for node := range ast.Preorder(node) {
			name, _ := node.(*ast.Ident)
			object := origin(u.Info.Uses[name])
			var targets []types.Object
			switch object := object.(type) {
			case *types.Func:
				targets = append(targets, object)
				if receiver := object.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
					targets = methods[object.Name()]
				}
			case *types.TypeName:
				if viaTypes {
					targets = append(slices.Clone(methods[typeName(object.Type())]), object)
				}
			case *types.Var:
				if object.Kind() == types.PackageVar {
					targets = append(targets, object)
				}
			}
			for _, target := range targets {
				if def, ok := u.defs[target]; ok && !reached[def.Parent().Node()] {
					reached[def.Parent().Node()], from = true, append(from, def.Parent().Node())
				}
			}
		}
	}
	return reached
}

// runsDuringInit reports whether the site might run while the package's variables are still being initialised.
func (s *site) runsDuringInit() bool {
	var calling []ast.Node
	for _, initializer := range s.Info.InitOrder {
		if !s.inTest(initializer.Rhs) && s.calls(initializer.Rhs) {
			calling = append(calling, initializer.Rhs)
		}
	}
	reached := s.reach(true, calling...)
	for c := range s.at.Enclosing() {
		if reached[c.Node()] || slices.Contains(calling, c.Node()) {
			return true
		}
	}
	// Files for other systems have initialisers too.
	decl, ok := topLevel(s.at).Node().(*ast.FuncDecl)
	return ok && s.unbuilt[decl.Name.Name]
}

// calls reports whether evaluating an expression calls a function. Making a closure does not.
func (u *unit) calls(expr ast.Expr) (found bool) {
	ast.Inspect(expr, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && u.isRealCall(call) {
			found = true
		}
		_, isClosure := node.(*ast.FuncLit)
		return !isClosure
	})
	return found
}
