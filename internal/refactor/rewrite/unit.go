package rewrite

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"go/version"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/sys/toolchain"
)

// unit is one version of a package, with its own tests, indexed for the rules.
type unit struct {
	*code.Typed
	listed *toolchain.Package
	// plain holds the text that was parsed.
	plain map[string]string
	root  inspector.Cursor
	uses  map[types.Object][]inspector.Cursor
	defs  map[types.Object]inspector.Cursor
	// unbuilt holds the names in the package's files for other systems and build tags, which the types do not show.
	unbuilt map[string]bool
	// inertFuncs remembers which functions have no effects.
	inertFuncs map[*types.Func]bool
}

func (w *Workspace) unitOf(p *toolchain.Package) (*unit, error) {
	if w.units[p] != nil {
		return w.units[p], nil
	}
	u := &unit{
		listed: p, plain: map[string]string{}, inertFuncs: map[*types.Func]bool{},
		uses: map[types.Object][]inspector.Cursor{}, defs: map[types.Object]inspector.Cursor{},
	}
	for _, file := range p.Files() {
		u.plain[file] = edit.Plain(w.Current(file))
	}
	var err error
	if u.Typed, err = w.typer.Check(p, u.plain); err != nil {
		return nil, err
	}
	if u.unbuilt, err = u.scanUnbuiltFiles(); err != nil {
		return nil, err
	}
	u.root = inspector.New(u.Files).Root()
	for c := range u.root.Preorder() {
		if name, ok := c.Node().(*ast.Ident); ok {
			if used := origin(u.Info.Uses[name]); used != nil {
				u.uses[used] = append(u.uses[used], c)
			}
			if defined := u.Info.Defs[name]; defined != nil {
				u.defs[defined] = c
			}
		} else if clause, ok := c.Node().(*ast.CaseClause); ok && u.Info.Implicits[clause] != nil {
			u.defs[u.Info.Implicits[clause]] = c
		}
	}
	w.units[p] = u
	return u, nil
}

func (u *unit) scanUnbuiltFiles() (map[string]bool, error) {
	entries, err := os.ReadDir(u.listed.Dir)
	names := map[string]bool{}
	for _, entry := range entries {
		path := filepath.ToSlash(filepath.Join(u.listed.Dir, entry.Name()))
		if _, built := u.plain[path]; built || !strings.HasSuffix(path, ".go") || entry.IsDir() || strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(content)), content, nil, 0)
		_, _, _ = s.Scan() // the keyword "package"
		if _, _, name := s.Scan(); name != u.Types.Name() {
			continue
		}
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			names[text] = names[text] || kind == token.IDENT
		}
	}
	return names, err
}

// origin undoes the instantiation of a generic type's field or method.
func origin(object types.Object) types.Object {
	switch object := object.(type) {
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	}
	return object
}

// since reports whether the module's go line allows what came with a release.
func (u *unit) since(release string) bool {
	return version.Compare(version.Lang(u.GoVersion), release) >= 0
}

func (u *unit) line(pos token.Pos) int { return u.Fset.PositionFor(pos, false).Line }

func (u *unit) path(pos token.Pos) string { return u.Fset.File(pos).Name() }

func (u *unit) inTest(node ast.Node) bool { return strings.HasSuffix(u.path(node.Pos()), "_test.go") }

func (u *unit) between(from, to token.Pos) string {
	file := u.Fset.File(from)
	return u.plain[file.Name()][file.Offset(from):file.Offset(to)]
}

func (u *unit) text(node ast.Node) string { return u.between(node.Pos(), node.End()) }

// brief returns a node's text as it can stand in a sentence.
func (u *unit) brief(node ast.Node) string {
	const longest = 40
	text := []rune(strings.Join(strings.Fields(u.text(node)), " "))
	if len(text) > longest {
		return string(text[:longest-1]) + "…"
	}
	return string(text)
}

func (u *unit) cursor(node ast.Node) inspector.Cursor {
	c, _ := u.root.FindNode(node)
	return c
}

// typeOf is never nil: what cgo provides has an invalid type.
func (u *unit) typeOf(expr ast.Expr) types.Type {
	if t := u.Info.TypeOf(expr); t != nil {
		return types.Unalias(types.Default(t))
	}
	return types.Typ[types.Invalid]
}

func (u *unit) isConstant(expr ast.Expr) bool { return u.Info.Types[expr].Value != nil }

// varOf returns the variable that an expression names, or nil.
func (u *unit) varOf(expr ast.Expr) *types.Var {
	name, _ := ast.Unparen(expr).(*ast.Ident)
	v, _ := u.Info.ObjectOf(name).(*types.Var)
	return v
}

// funcOf returns the function or method, perhaps an interface's, that a call names, or nil.
func (u *unit) funcOf(call *ast.CallExpr) *types.Func {
	if fn, ok := typeutil.Callee(u.Info, call).(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}

// callOf returns node as a call, and what it calls: "len", "fmt.Sprint", "(*bytes.Buffer).Write", or "".
func (u *unit) callOf(node ast.Node) (*ast.CallExpr, string) {
	expr, _ := node.(ast.Expr)
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if !ok {
		return nil, ""
	}
	switch callee := typeutil.Callee(u.Info, call).(type) {
	case *types.Builtin:
		return call, callee.Name()
	case *types.Func:
		return call, callee.FullName()
	}
	return call, ""
}

// converted returns the operand of a conversion, or nil.
func (u *unit) converted(expr ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok && len(call.Args) == 1 && u.Info.Types[call.Fun].IsType() {
		return call.Args[0]
	}
	return nil
}

// declOf returns the declaration of one of the package's own functions, if it has a body.
func (u *unit) declOf(fn *types.Func) *ast.FuncDecl {
	if name, ok := u.defs[fn]; ok && !u.unbuilt[fn.Name()] {
		if decl, ok := name.Parent().Node().(*ast.FuncDecl); ok && decl.Body != nil {
			return decl
		}
	}
	return nil
}
