package program

import (
	"go/ast"
	"go/types"
)

// Spell writes a type with the names that are in scope at a node. It is false if those do not give the same type.
func (n Node) Spell(t types.Type) (string, bool) {
	pkg := n.file.Package()
	text := types.TypeString(t, func(other *types.Package) string {
		for _, spec := range As[*ast.File](n.file.Root()).Imports {
			if name := pkg.Info.PkgNameOf(spec); name != nil && name.Imported() == other {
				return name.Name()
			}
		}
		return ""
	})
	meant, err := types.Eval(pkg.model.fset, pkg.Types, n.Pos(), text)
	return text, err == nil && meant.IsType() && types.Identical(meant.Type, t)
}

// IsType reports whether the node is a type, and no value.
func (n Node) IsType() bool { return n.value().IsType() }
