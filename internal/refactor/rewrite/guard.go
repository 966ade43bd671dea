package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/sys/source"
)

// realize turns a site's edits into files, and checks what every rule must keep.
func (w *Workspace) realize(s *site) (map[string]string, error) {
	if err := s.keepsPredeclaredNames(); err != nil {
		return nil, err
	}
	plain, saved := maps.Clone(s.plain), map[string]string{}
	for _, file := range s.Files {
		path, change := s.path(file.Pos()), s.changeTo(file)
		if len(change.Edits) == 0 {
			continue
		}
		if err := w.mayEdit(s.unit, file); err != nil {
			return nil, err
		}
		var err error
		if plain[path], err = edit.Apply(plain[path], change); err != nil {
			return nil, fmt.Errorf("the rewritten code would not parse: %w", err)
		}
		saved[path] = edit.Restore(w.Current(path), plain[path])
	}
	after, err := w.typer.Check(s.listed, plain)
	if failure, ok := errors.AsType[types.Error](err); ok {
		return nil, errors.New("the rewritten code would not compile: " + failure.Msg)
	} else if err != nil {
		return nil, err
	}
	for i, file := range s.Files {
		if _, changed := saved[s.path(file.Pos())]; changed && !keepsComments(file, after.Files[i]) {
			return nil, errors.New("a comment stands in the code that would be replaced")
		}
	}
	return saved, s.keepsInitOrder(after)
}

func (s *site) changeTo(file *ast.File) (change edit.Change) {
	tokens := s.Fset.File(file.Pos())
	for _, e := range s.edits {
		if s.Fset.File(e.from) == tokens {
			change.Edits = append(change.Edits, edit.Edit{Start: tokens.Offset(e.from), End: tokens.Offset(e.to), New: e.text})
		}
	}
	for _, need := range s.imports {
		if need.file == tokens.Name() {
			change.Needs = append(change.Needs, need.Import)
		}
	}
	for _, spec := range file.Imports {
		// Dropping any other package might drop what its init functions do.
		if name := s.Info.PkgNameOf(spec); name != nil && name.Name() != "_" && name.Name() != "." &&
			slices.Contains(strings.Fields("bytes errors fmt log regexp strconv strings sync unicode/utf8"), name.Imported().Path()) {
			change.Spare = append(change.Spare, edit.Import{Name: name.Name(), Path: name.Imported().Path()})
		}
	}
	return change
}

// mayEdit refuses files that are not the user's to edit, or in which hone cannot find its way.
func (w *Workspace) mayEdit(u *unit, file *ast.File) error {
	path := u.path(file.Pos())
	name := filepath.Base(path)
	if err := w.isOwn(path); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	switch {
	case ast.IsGenerated(file):
		return fmt.Errorf("%s is generated; change its generator instead", name)
	case u.inTest(file):
		return fmt.Errorf("it would change %s, and the tests are what judges a fix", name)
	case w.g.Replaces(path):
		return fmt.Errorf("%s is replaced by your -overlay", name)
	case slices.Contains(u.listed.CgoFiles, name):
		return fmt.Errorf("%s uses cgo, whose types hone cannot check", name)
	case strings.Contains(u.plain[path], "\n//line ") || strings.Contains(u.plain[path], "/*line "):
		return fmt.Errorf("%s has line directives, so the profile's lines are not its own", name)
	}
	return nil
}

// isOwn follows links, since a link in the module may lead anywhere.
func (w *Workspace) isOwn(path string) error {
	inside := func(dir string) (string, bool) {
		realDir, err := filepath.EvalSymlinks(dir)
		realPath, _ := filepath.EvalSymlinks(path)
		rest, ok := source.Inside(realDir, realPath)
		return rest, ok && dir != "" && err == nil
	}
	if _, ok := inside(w.g.Vars["GOROOT"]); ok {
		return errors.New("is part of Go itself")
	}
	if _, ok := inside(w.g.Vars["GOMODCACHE"]); ok {
		return errors.New("is in the module cache")
	}
	p := w.graph.PackageOf(path)
	home := p.Dir
	if p.Module != nil {
		home = p.Module.Dir
	}
	rest, ok := inside(home)
	switch {
	case strings.Contains("/"+rest, "/vendor/") || p.Module != nil && home == "":
		return errors.New("is vendored")
	case !ok || p.Module != nil && !p.Module.Main:
		return errors.New("is outside your module")
	}
	return nil
}

// keepsPredeclaredNames refuses edits that would say len, nil or the like where the user has given that name another meaning.
func (s *site) keepsPredeclaredNames() error {
	added := map[string]int{}
	count := func(text string, sign int) {
		var words scanner.Scanner
		words.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
		for _, kind, word := words.Scan(); kind != token.EOF; _, kind, word = words.Scan() {
			if kind == token.IDENT && types.Universe.Lookup(word) != nil {
				added[word] += sign
			}
		}
	}
	for _, e := range s.edits {
		count(e.text, 1)
		count(s.between(e.from, e.to), -1)
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		if added[name] > 0 && slices.ContainsFunc(s.edits, func(e textEdit) bool { return s.lookUp(name, e.from) != types.Universe.Lookup(name) }) {
			return fmt.Errorf("the rewrite needs Go's own %s, and that name means something else here", name)
		}
	}
	return nil
}

// keepsComments ignores the comments of imports, which go with them.
func keepsComments(before, after *ast.File) bool {
	words := func(comment *ast.Comment) string {
		return strings.Join(strings.Fields(strings.Trim(comment.Text, "/*#-+")), "")
	}
	var kept strings.Builder
	for _, group := range after.Comments {
		for _, comment := range group.List {
			kept.WriteString(words(comment))
		}
	}
	for _, group := range before.Comments {
		isOfImport := slices.ContainsFunc(before.Imports, func(spec *ast.ImportSpec) bool { return spec.Comment == group || spec.Doc == group })
		if !isOfImport && !all(group.List, func(comment *ast.Comment) bool { return strings.Contains(kept.String(), words(comment)) }) {
			return false
		}
	}
	return true
}

// keepsInitOrder refuses a new variable that would delay others: Go initialises a variable after all that its functions mention.
func (s *site) keepsInitOrder(after *code.Typed) error {
	if s.declared == "" {
		return nil
	}
	isEarly := s.runsDuringInit()
	order := func(u *unit) (names []string) {
		for _, initializer := range u.Info.InitOrder {
			readsVariable := has(initializer.Rhs, func(name *ast.Ident) bool {
				v, ok := u.Info.Uses[name].(*types.Var)
				return ok && v.Kind() == types.PackageVar
			})
			name := initializer.Lhs[0].Name()
			if !slices.Contains(s.names, name) && !u.inTest(initializer.Rhs) && (isEarly || readsVariable || u.calls(initializer.Rhs)) {
				names = append(names, name)
			}
		}
		return names
	}
	if !slices.Equal(order(s.unit), order(&unit{Typed: after})) {
		return errors.New("a new variable here would change the order in which the package's variables are initialised")
	}
	return nil
}
