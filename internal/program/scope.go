package program

import (
	"go/ast"
	"go/types"
	"slices"
)

// FixedVariables returns the local variables that can be named at a node and that keep their first value, in the order of the source.
func (n Node) FixedVariables() (found []Variable) {
	for _, name := range n.Top().All().Where(Is[*ast.Ident]) {
		if v := name.Variable(); v.IsFixed() && v.Pos() == name.Pos() && n.file.LookUp(v.Name(), n.Pos()) == types.Object(v.Var) && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	return found
}

// Field returns a field of the struct that the variable is or points to.
func (v Variable) Field(field *types.Var) Variable { return Variable{field.Origin(), v.pkg} }
