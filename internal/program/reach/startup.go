package reach

import (
	"go/ast"
	"go/token"
	"maps"
)

// actsAtStartup reports whether an initialiser may run code. A table of functions runs none until it is used.
// One that reads a changing variable counts too, since what its functions name decides when it is evaluated.
func (f *file) actsAtStartup(value ast.Expr) (may bool) {
	ast.Inspect(value, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			may = may || f.assigned[n.Name]
		case *ast.CallExpr:
			// As in var _ I = (*T)(nil).
			pointer, _ := ast.Unparen(n.Fun).(*ast.StarExpr)
			if pointer == nil {
				may = true
			} else if id, ok := pointer.X.(*ast.Ident); !ok || f.types[id.Name] == nil {
				may = true
			}
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return may
}

// assignedVariables returns the package variables whose names begin the target of an assignment.
func assignedVariables(files []*file) map[string]bool {
	declared, assigned := map[string]bool{}, map[string]bool{}
	note := func(target ast.Expr) {
		for n := range ast.Preorder(target) {
			if id, ok := n.(*ast.Ident); ok {
				assigned[id.Name] = true
				return
			}
		}
	}
	for _, f := range files {
		for _, decl := range f.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
				for _, spec := range group.Specs {
					for _, id := range spec.(*ast.ValueSpec).Names {
						declared[id.Name] = true
					}
				}
			}
		}
		for n := range ast.Preorder(f.File) {
			if step, ok := n.(*ast.IncDecStmt); ok {
				note(step.X)
			} else if assignment, ok := n.(*ast.AssignStmt); ok && assignment.Tok != token.DEFINE {
				for _, target := range assignment.Lhs {
					note(target)
				}
			}
		}
	}
	maps.DeleteFunc(assigned, func(name string, _ bool) bool { return !declared[name] || name == "_" })
	return assigned
}
