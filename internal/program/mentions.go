package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// Declarations returns a package's functions, and the specifications of its variables, constants and types, apart from those of its tests.
func (p *Package) Declarations() (all Nodes) {
	for _, root := range p.Roots().Where(func(root Node) bool { return !IsTest(root.file.Name) }) {
		for _, decl := range root.Children(edge.File_Decls) {
			if Is[*ast.FuncDecl](decl) {
				all = append(all, decl)
			} else if As[*ast.GenDecl](decl).Tok != token.IMPORT {
				all = append(all, decl.Children(edge.GenDecl_Specs)...)
			}
		}
	}
	return all
}

// declaring returns the one of a package's Declarations that an object comes from. For a field that is its struct's.
func (m *Model) declaring(object types.Object) Node {
	return m.nodeAt(object.Pos()).Around().First(func(n Node) bool {
		return Is[*ast.FuncDecl](n) || n.IsIn(edge.GenDecl_Specs) && n.Parent().IsIn(edge.File_Decls)
	})
}

// Mentioned returns the user's other Declarations that one of them names.
func (n Node) Mentioned() (all Nodes) {
	for _, name := range n.All().Where(Is[*ast.Ident]) {
		if object := name.Object(); object != nil && !isStandard(object) && !n.spans(object.Pos()) {
			if decl := n.file.model.declaring(object); decl.IsOwn() && !Is[*ast.ImportSpec](decl) && !slices.Contains(all, decl) {
				all = append(all, decl)
			}
		}
	}
	return all
}

// Filled returns those of the user's package variables that a declaration assigns to, or hands to code that may.
func (n Node) Filled() (all Nodes) {
	for _, name := range n.All().Where(func(name Node) bool { return Is[*ast.Ident](name) && name.Variable().Is(types.PackageVar) }) {
		if decl := n.file.model.declaring(name.Object()); decl.IsOwn() && decl != n && !slices.Contains(all, decl) && name.mayBeFilled() {
			all = append(all, decl)
		}
	}
	return all
}

func (n Node) mayBeFilled() bool {
	for n.IsIn(edge.SelectorExpr_Sel, edge.IndexExpr_X, edge.StarExpr_X, edge.ParenExpr_X) || n.IsIn(edge.SelectorExpr_X) && n.Parent().IsField() {
		n = n.Parent()
	}
	// What these hold is no part of any result.
	if n.Type() == nil || IsNamed(n.Type(), "sync.Mutex", "sync.RWMutex", "sync.Pool", "sync.WaitGroup") {
		return false
	} else if n.IsWritten() || n.IsAddressed() {
		return true
	}
	call := n.Parent().Call()
	if n.Parent().IsMethod() {
		call = n.Parent().Parent().Call()
	}
	isReference := IsPointer(n.Type()) || IsMap(n.Type()) || IsSlice(n.Type())
	return isReference && call.Exists() && (call.changesFirst() || call.Callee != nil && !isStandard(call.Callee))
}

// IsCalledUnnamed reports whether a method may be found through an interface of the user's, or one that the library asks for.
func (f Func) IsCalledUnnamed() bool {
	if !f.Child(edge.FuncDecl_Recv).Exists() {
		return false
	}
	name := f.Child(edge.FuncDecl_Name).Text()
	isWanted := func(n Node) bool {
		if !Is[*ast.InterfaceType](n) || n.Type() == nil {
			return false
		}
		method, _, _ := types.LookupFieldOrMethod(n.Type(), false, f.file.Package().Types, name)
		return method != nil
	}
	return slices.Contains(strings.Fields(library.Hooks), name) || slices.ContainsFunc(f.file.model.OwnPackages(), func(p *Package) bool {
		return p.Declarations().Any(func(decl Node) bool { return decl.All().Any(isWanted) })
	})
}

// OwnPackages returns the user's packages, in a fixed order.
func (m *Model) OwnPackages() (all []*Package) {
	m.unit("")
	for _, file := range slices.Sorted(maps.Keys(m.unitOf)) {
		if m.Owns(file) && !IsTest(file) && !slices.Contains(all, m.open(file).Package()) {
			all = append(all, m.open(file).Package())
		}
	}
	return all
}

// NameOf is what a profile would call a function.
func NameOf(fn *types.Func) string { return nameOf(fn) }

// EachPart visits a type, and those of all that a value of it holds or refers to.
func EachPart(t types.Type, visit func(types.Type)) {
	anyPart(t, true, func(part types.Type) bool { visit(part); return false })
}
