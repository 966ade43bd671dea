package reach

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/sys/toolchain"
)

// declarations is what one package declares, as texts that are equal if they mean the same.
type declarations struct {
	pkg string
	// texts has all that belongs to a name, and fixed only constants and types.
	texts, fixed map[string][]string
	// setup has the variables, init functions and directives for the linker, in order.
	setup []string
	uses  map[name]map[name]bool
}

// changedSince returns the names that were edited, added or removed. An error is a change that may reach anything.
func (d *declarations) changedSince(old *declarations) (changed []name, err error) {
	if !slices.Equal(d.setup, old.setup) {
		return nil, fmt.Errorf("a variable, an init function or a directive of %s has changed", d.pkg)
	}
	same := func(a, b []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	}
	for _, local := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(d.texts)), maps.Keys(old.texts))))) {
		if old.fixed[local] != nil && d.fixed[local] != nil && !same(old.fixed[local], d.fixed[local]) {
			return nil, fmt.Errorf("the constant or type %s has changed", name{d.pkg, local})
		}
		if !same(old.texts[local], d.texts[local]) {
			changed = append(changed, name{d.pkg, local})
		}
	}
	return changed, nil
}

// file is a source file that is being added to its package's declarations.
type file struct {
	*declarations
	*ast.File
	content []byte
	// imports maps a package's name here to its path, and dotted lists those whose names need none.
	imports map[string]string
	dotted  []string
	// types are those of the whole package.
	types map[string]*ast.TypeSpec
	// assigned are the package's variables that some code may assign to.
	assigned map[string]bool
}

func (b *binary) declarations(p *toolchain.Package) (*declarations, error) {
	d := &declarations{pkg: p.Path(), texts: map[string][]string{}, fixed: map[string][]string{}, uses: map[name]map[name]bool{}}
	var files []*file
	types := map[string]*ast.TypeSpec{}
	for _, path := range p.Files() {
		content, err := b.Go.ReadFile(path)
		if err != nil {
			return nil, err
		}
		// Positions would be wrong after a raw string, whose carriage returns the parser drops.
		content = bytes.ReplaceAll(content, []byte("\r"), nil)
		f := &file{declarations: d, content: content, imports: map[string]string{}, types: types}
		if f.File, err = parser.ParseFile(token.NewFileSet(), path, content, parser.ParseComments|parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		for _, spec := range f.Imports {
			written, _ := strconv.Unquote(spec.Path.Value)
			switch imported := b.packages[pathOf(cmp.Or(p.ImportMap[written], written))]; {
			case written == "C":
			case imported == nil:
				return nil, fmt.Errorf("go does not list %s", written)
			case spec.Name == nil:
				f.imports[imported.Name] = imported.Path()
			case spec.Name.Name == ".":
				f.dotted = append(f.dotted, imported.Path())
			default:
				f.imports[spec.Name.Name] = imported.Path()
			}
		}
		for _, decl := range f.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				for _, spec := range group.Specs {
					types[spec.(*ast.TypeSpec).Name.Name] = spec.(*ast.TypeSpec)
				}
			}
		}
		files = append(files, f)
	}
	assigned := assignedVariables(files)
	for _, f := range files {
		f.assigned = assigned
		f.declare()
	}
	return d, nil
}

func (f *file) declare() {
	for _, group := range f.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:debug") || strings.HasPrefix(comment.Text, "//go:linkname") || strings.HasPrefix(comment.Text, "//go:cgo") {
				f.setup = append(f.setup, comment.Text)
			}
		}
	}
	// A declaration's directives may stand anywhere after the one before it.
	from := f.Name.End()
	for _, decl := range f.Decls {
		text := f.text(decl, from, decl.End())
		from = decl.End()
		if fn, ok := decl.(*ast.FuncDecl); ok {
			f.declareFunc(fn, text)
			continue
		}
		for _, spec := range decl.(*ast.GenDecl).Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				f.define(spec.Name.Name, text, spec)
				f.fixed[spec.Name.Name] = append(f.fixed[spec.Name.Name], text)
			case *ast.ValueSpec:
				f.declareValues(decl.(*ast.GenDecl), spec, text)
			}
		}
	}
}

func (f *file) declareValues(group *ast.GenDecl, spec *ast.ValueSpec, text string) {
	for _, id := range spec.Names {
		if group.Tok == token.CONST {
			// A constant may repeat the type and the expression of one before it.
			f.define(id.Name, text, group)
			f.fixed[id.Name] = append(f.fixed[id.Name], text)
		} else {
			f.define(id.Name, text, spec)
		}
	}
	if group.Tok == token.VAR {
		if f.setup = append(f.setup, text); slices.ContainsFunc(spec.Values, f.actsAtStartup) {
			f.use(startup, spec)
		}
	}
}

func (f *file) declareFunc(fn *ast.FuncDecl, text string) {
	if fn.Recv == nil && fn.Name.Name == "init" {
		f.setup = append(f.setup, text)
		f.use(startup, fn)
		return
	} else if fn.Recv == nil {
		f.define(fn.Name.Name, text, fn)
		return
	}
	receiver := ""
	for n := range ast.Preorder(fn.Recv.List[0].Type) {
		if id, ok := n.(*ast.Ident); ok && receiver == "" {
			receiver = id.Name
		}
	}
	if fn.Name.IsExported() {
		f.define(receiver, text, fn)
	} else {
		f.define("."+fn.Name.Name, text, fn)
		// That the type has the method decides which interfaces it satisfies.
		f.define(receiver, f.text(fn.Type, fn.Pos(), fn.Type.End()), fn.Type)
	}
	// The method is really one of the type behind the alias.
	if declared := f.types[receiver]; declared == nil || declared.Assign.IsValid() {
		f.use(startup, fn)
	}
}

func (f *file) define(local, text string, syntax ast.Node) {
	f.texts[local] = append(f.texts[local], text)
	f.use(name{f.pkg, local}, syntax)
}

// use notes every name that the syntax could mean.
func (f *file) use(user name, syntax ast.Node) {
	if f.uses[user] == nil {
		f.uses[user] = map[name]bool{}
	}
	uses, selected := f.uses[user], map[*ast.Ident]bool{}
	for n := range ast.Preorder(syntax) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			selected[n.Name] = true
		case *ast.SelectorExpr:
			selected[n.Sel], uses[name{f.pkg, "." + n.Sel.Name}] = true, true
			if path := f.importedBy(n); path != "" {
				uses[name{path, n.Sel.Name}] = true
			}
		case *ast.Ident:
			if !selected[n] && n.Name != "_" {
				uses[name{f.pkg, n.Name}] = true
				for _, path := range f.dotted {
					uses[name{path, n.Name}] = true
				}
			}
		}
	}
}

func (f *file) importedBy(selector *ast.SelectorExpr) string {
	if id, ok := selector.X.(*ast.Ident); ok {
		return f.imports[id.Name]
	}
	return ""
}

// text returns the tokens and directives between two places, with what the rest of the file adds to the meaning of their syntax.
func (f *file) text(syntax ast.Node, from, to token.Pos) string {
	parts := append([]string{f.GoVersion}, f.dotted...)
	for n := range ast.Preorder(syntax) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			parts = append(parts, f.importedBy(selector))
		}
	}
	content := f.content[from-f.FileStart : to-f.FileStart]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(content)), content, nil, scanner.ScanComments)
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		if kind == token.SEMICOLON {
			literal = ""
		}
		if kind != token.COMMENT || strings.HasPrefix(literal, "//go:") {
			parts = append(parts, kind.String()+literal)
		}
	}
	return strings.Join(parts, "\x00")
}
