package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/sys/source"
)

// needs gathers the declarations that some code depends on. It goes by names alone, and so keeps a few too many.
type needs struct {
	model    *Model
	packages map[*Unit]declarations
	kept     map[ast.Node]bool
}

// declarations holds a package's by their names. A type's name also leads to the methods that could be called or asked of it from outside.
type declarations map[string][]declared

type declared struct {
	ast.Node
	file *File
}

// partsOf yields what can be kept of a file, piece by piece, with the keyword that each needs. Constants may count on those before them, so they stay together.
func partsOf(f *File) iter.Seq2[ast.Node, string] {
	return func(yield func(ast.Node, string) bool) {
		for _, decl := range f.syntax.Decls {
			group, ok := decl.(*ast.GenDecl)
			if (!ok || group.Tok == token.CONST) && !yield(decl, "") {
				return
			}
			for i := 0; ok && group.Tok != token.CONST && i < len(group.Specs); i++ {
				if !yield(group.Specs[i], group.Tok.String()+" ") {
					return
				}
			}
		}
	}
}

func (n *needs) declarationsOf(u *Unit) declarations {
	if n.packages[u] != nil {
		return n.packages[u]
	}
	byName, required := declarations{}, map[string]bool{}
	var methods []declared
	for _, f := range n.model.load(u) {
		for part := range partsOf(f) {
			ast.Inspect(part, func(node ast.Node) bool {
				var names []*ast.Ident
				switch node := node.(type) {
				case *ast.FuncDecl:
					if names = append(names, node.Name); node.Recv != nil {
						names, methods = nil, append(methods, declared{part, f})
					}
				case *ast.ValueSpec:
					names = node.Names
				case *ast.TypeSpec:
					names = append(names, node.Name)
					if abstract, ok := node.Type.(*ast.InterfaceType); ok {
						for _, method := range abstract.Methods.List {
							for _, name := range method.Names {
								required[name.Name] = true
							}
						}
					}
				}
				for _, name := range names {
					byName[name.Name] = append(byName[name.Name], declared{part, f})
				}
				_, isGroup := node.(*ast.GenDecl)
				return isGroup
			})
		}
	}
	for _, method := range methods {
		fn := method.Node.(*ast.FuncDecl)
		if receiver, _, _ := strings.Cut(source.DeclaredName(fn), "."); fn.Name.IsExported() || required[fn.Name.Name] {
			byName[receiver] = append(byName[receiver], method)
		}
	}
	n.packages[u] = byName
	return byName
}

func (n *needs) need(u *Unit, name string) {
	if u == nil {
		return
	}
	for _, decl := range n.declarationsOf(u)[name] {
		if !n.kept[decl.Node] {
			n.kept[decl.Node] = true
			n.walk(u, decl)
		}
	}
}

// walk keeps what a declaration depends on or, for a whole file, what its functions' bodies do too.
func (n *needs) walk(u *Unit, root declared) {
	withBodies := root.Node == root.file.syntax
	imports := map[string][]*Unit{}
	for _, spec := range root.file.syntax.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if target := n.model.units[u.Imports[path]]; spec.Name != nil {
			imports[spec.Name.Name] = append(imports[spec.Name.Name], target)
		} else if target != nil {
			imports[target.Name] = append(imports[target.Name], target)
		}
		if withBodies {
			n.need(n.model.units[u.Imports[path]], "")
		}
	}
	var visit func(node ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			ast.Inspect(node.Type, visit)
			return false
		case *ast.SelectorExpr:
			if qualifier, ok := node.X.(*ast.Ident); ok && imports[qualifier.Name] != nil {
				n.need(imports[qualifier.Name][0], node.Sel.Name)
			}
			ast.Inspect(node.X, visit)
			return false
		case *ast.Ident:
			for _, scope := range append(imports["."], u) {
				n.need(scope, node.Name)
			}
		case *ast.CompositeLit:
			if from, _ := omitted(node); from.IsValid() && !withBodies {
				ast.Inspect(node.Type, visit)
				return false
			}
		case *ast.BlockStmt:
			return withBodies
		}
		return true
	}
	ast.Inspect(root.Node, visit)
}

// omitted returns the part of a node that no declaration's type depends on: the inside of a body or of a literal.
func omitted(node ast.Node) (from, to token.Pos) {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.Lbrace + 1, node.Rbrace
	case *ast.CompositeLit:
		// The elements of [...]T decide its length.
		if array, ok := node.Type.(*ast.ArrayType); node.Type != nil && (!ok || array.Len == nil || types.ExprString(array.Len) != "...") {
			return node.Lbrace + 1, node.Rbrace
		}
	}
	return token.NoPos, token.NoPos
}

// textOf returns a file of the declarations that are kept from one, or "" if there are none.
func (n *needs) textOf(f *File) string {
	if f.syntax == nil {
		return ""
	}
	var text strings.Builder
	for part, keyword := range partsOf(f) {
		if !n.kept[part] {
			continue
		}
		text.WriteString(keyword)
		done := part.Pos()
		ast.Inspect(part, func(node ast.Node) bool {
			from, to := omitted(node)
			if from.IsValid() {
				text.WriteString(f.Between(done, from))
				done = to
			}
			return !from.IsValid()
		})
		text.WriteString(f.Between(done, part.End()) + "\n")
	}
	// A package of which nothing is needed may still be imported.
	if u := n.model.unitOf[f.Name]; text.Len() == 0 && (n.packages[u] == nil || u.Files[0] != f.Name) {
		return ""
	}
	head := f.buildLine() + "\npackage " + f.syntax.Name.Name + "\n"
	for _, spec := range f.syntax.Imports {
		head += "import " + f.Between(spec.Pos(), spec.End()) + "\n"
	}
	return head + text.String()
}
