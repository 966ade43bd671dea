package program

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"go/types"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/model/symbol"
)

func (f *File) buildLine() (text string) {
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < f.syntax.Package && (constraint.IsGoBuild(comment.Text) || constraint.IsPlusBuild(comment.Text)) {
				text += comment.Text + "\n"
			}
		}
	}
	return text
}

// constraint tells the builds that have the file from the others. It is "" if all do.
func (f *File) constraint() string {
	text := f.buildLine()
	if f.UsesCgo() {
		text += "cgo"
	}
	// Only a name with no system and no architecture in it suits a build for none.
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	name := filepath.Base(f.Name)
	if matches, _ := nowhere.MatchFile("", name); !matches {
		text += name[strings.Index(name, "_")+1:]
	}
	return text
}

// isBuiltWith reports whether a file is in every build that has another.
func (f *File) isBuiltWith(other *File) bool {
	return f == other || f.constraint() == "" || f.constraint() == other.constraint()
}

// unbuilt is what syntax shows of a package's files for other systems and build tags, which have no types.
type unbuilt struct {
	// declared holds what they declare in the package, with a method as "T.M".
	mentioned, declared map[string]bool
	// hasCode leaves out tests. callsEarly is set if the initialiser of a variable makes a call.
	hasCode, callsEarly bool
}

func (p *Package) otherBuilds() *unbuilt {
	if p.unbuilt != nil {
		return p.unbuilt
	}
	u := &unbuilt{mentioned: map[string]bool{}, declared: map[string]bool{}}
	for _, name := range p.Unbuilt {
		root := p.model.open(name).Root()
		if root.Child(edge.File_Name).Text() != p.Name {
			continue
		}
		u.hasCode = u.hasCode || !IsTest(name)
		for _, n := range root.All() {
			switch {
			case Is[*ast.FuncDecl](n):
				u.declared[Func{n}.Name()] = true
			case Is[*ast.CallExpr](n):
				u.callsEarly = u.callsEarly || !n.Func().Exists()
			case Is[*ast.Ident](n):
				if u.mentioned[n.Text()] = true; n.IsIn(edge.ValueSpec_Names, edge.TypeSpec_Name) && !n.Func().Exists() {
					u.declared[n.Text()] = true
				}
			}
		}
	}
	p.unbuilt = u
	return u
}

// IsUnbuiltName reports whether a name stands anywhere in the package's files for other systems and build tags.
func (p *Package) IsUnbuiltName(name string) bool { return p.otherBuilds().mentioned[name] }

// IsUnbuiltGlobal reports whether such a file declares a name for the whole package.
func (p *Package) IsUnbuiltGlobal(name string) bool { return p.otherBuilds().declared[name] }

// isRedeclared reports whether another build of the user's code declares a type, or one of some methods of it.
func (m *Model) isRedeclared(t *types.TypeName, methods []string) bool {
	file := m.fset.PositionFor(t.Pos(), false).Filename
	if !m.Owns(file) || len(m.unit(file).Unbuilt) == 0 {
		return false
	}
	p := m.open(file).Package()
	return p.IsUnbuiltGlobal(t.Name()) || slices.ContainsFunc(methods, func(name string) bool { return p.IsUnbuiltGlobal(t.Name() + "." + name) })
}

func (m *Model) isSameInEveryBuild(body *ssa.Function, call Node) Answer {
	if decl := m.nodeAt(body.Pos()); decl.Exists() && call.Exists() && !decl.file.isBuiltWith(call.file) {
		return call.unsure("%s may do something else on another system", body.Name())
	}
	return yes
}

// IsPortable asks whether an expression has the same type in every build of its file and, if it is a constant, the same value.
func (n Node) IsPortable() Answer { return n.isPortableIn(n.file, map[Node]bool{}) }

func (n Node) isPortableIn(home *File, seen map[Node]bool) Answer {
	if !n.Exists() || seen[n] {
		return yes
	}
	seen[n] = true
	each := func(nodes ...Node) Answer {
		return Each(nodes, func(part Node) Answer { return part.isPortableIn(home, seen) })
	}
	isWord := IsKind(n.Type().Underlying(), types.Uint) || IsKind(n.Type().Underlying(), types.Uintptr)
	switch call := n.Call(); {
	case n.IsConstant() && (call.Is("unsafe.Sizeof", "unsafe.Alignof", "unsafe.Offsetof") || n.Op() == token.XOR && isWord):
		return n.unsure("%s depends on the size of a word", n)
	case n.Converted().Exists() && !n.IsConstant():
		return each(n.Child(edge.CallExpr_Fun))
	case call.Callee != nil && call.Callee.Signature().TypeParams() == nil, call.Is("len", "cap") && !n.IsConstant():
		return each(call.Fun())
	case Is[*ast.StructType](n), Is[*ast.InterfaceType](n):
		return yes
	case Is[*ast.FuncLit](n):
		return each(n.Child(edge.FuncLit_Type).Child(edge.FuncType_Results))
	case Is[*ast.IndexExpr](n) && !n.value().IsType(), Is[*ast.SliceExpr](n):
		return each(n.X())
	case !Is[*ast.Ident](n) && !Is[*ast.SelectorExpr](n):
		return each(n.Children()...)
	}
	// Another type may have a field or a method of the same name.
	if n.selection() != nil && !each(n.X()).IsYes() {
		return n.unsure("%s may be something else on another system", n)
	}
	object := n.Object()
	_, isConstant := object.(*types.Const)
	// Go's promise of compatibility fixes the types of the standard library, apart from package syscall.
	if object == nil || object.Pkg() == nil || !isConstant && isStandard(object) && object.Pkg().Path() != "syscall" {
		return yes
	}
	name := n.Definition()
	if !name.Exists() || !name.file.isBuiltWith(home) {
		return n.unsure("%s may be something else on another system", n)
	}
	from := name.Parent()
	// A constant with no value of its own repeats the one before.
	for isConstant && len(from.Values()) == 0 && Is[*ast.ValueSpec](from) && from.Index() > 0 {
		from = from.Parent().Children(edge.GenDecl_Specs)[from.Index()-1]
	}
	parts := from.Children(edge.ValueSpec_Type, edge.Field_Type, edge.TypeSpec_Type, edge.RangeStmt_X)
	if from.IsIn(edge.TypeSwitchStmt_Assign) {
		parts = n.Around().First(func(clause Node) bool { return clause.Parent().Parent() == from.Parent() }).Children(edge.CaseClause_List)
	}
	if isConstant || len(parts) == 0 {
		parts = append(parts, from.Values()...)
	}
	if answer := each(append(parts, from.Child(edge.FuncDecl_Type).Child(edge.FuncType_Results))...); !answer.IsYes() {
		return n.unsure("%s may be something else on another system", n)
	}
	return yes
}

// HasOwnBytes asks whether a string's bytes cannot be those of a slice too, so that they could change. It takes package unsafe
// to make such a string, and hone looks for it in the user's code and in the modules that the string's package imports.
func (n Node) HasOwnBytes() Answer {
	p := n.file.Package()
	if n = n.Unparen(); n.IsConstant() || n.IsCopy() {
		return yes
	}
	if p.IsUnbuiltName("unsafe") {
		return n.unsure("%s may share its bytes with a slice, since another build uses unsafe", n)
	}
	for _, u := range p.model.listing.Units {
		_, isImported := p.Imports[u.Path]
		if _, usesUnsafe := u.Imports["unsafe"]; usesUnsafe && (u.Own || isImported && !symbol.IsStandard(u.Path)) {
			return n.unsure("%s may share its bytes with a slice, since %s uses unsafe", n, u.Name)
		}
	}
	return yes
}
