package refactor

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

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/refactor/patch"
	"github.com/hone/hone/internal/sys/source"
)

// realize turns the edits that a rule made at a node into files, and checks what every rule must keep.
func (w *Workspace) realize(p *patch.Patch, at program.Node) (map[string]string, error) {
	if err := keepsPredeclaredNames(p); err != nil {
		return nil, err
	}
	before, saved := at.File().Package(), map[string]string{}
	for _, root := range before.Roots() {
		file, change := root.File(), changeTo(root, p)
		if len(change.Edits) == 0 {
			continue
		}
		if err := w.mayEdit(root); err != nil {
			return nil, err
		}
		plain, err := edit.Apply(edit.Plain(w.Current(file.Name)), change)
		if err != nil {
			return nil, fmt.Errorf("the rewritten code would not parse: %w", err)
		}
		saved[file.Name] = edit.Restore(w.Current(file.Name), plain)
	}
	all := w.Edited()
	maps.Copy(all, saved)
	w.trial.become(all)
	after := w.trial.model.File(at.File().Name).Package()
	if failure, ok := errors.AsType[types.Error](after.Err); ok {
		return nil, errors.New("the rewritten code would not compile: " + failure.Msg)
	} else if after.Err != nil {
		return nil, after.Err
	}
	for name := range saved {
		if !keepsComments(program.As[*ast.File](p.Model.File(name).Root()), program.As[*ast.File](w.trial.model.File(name).Root())) {
			return nil, errors.New("a comment stands in the code that would be replaced")
		}
	}
	if p.Declares && !keepsInitOrder(p, at, after) {
		return nil, errors.New("a new variable here would change the order in which the package's variables are initialised")
	}
	return saved, nil
}

func changeTo(root program.Node, p *patch.Patch) edit.Change {
	file := root.File()
	change := edit.Change{Needs: p.Imports[file]}
	for _, e := range p.Edits {
		if e.In.File() == file {
			change.Edits = append(change.Edits, edit.Edit{Start: file.Offset(e.From), End: file.Offset(e.To), New: e.Text})
		}
	}
	for _, spec := range program.As[*ast.File](root).Imports {
		// Dropping any other package might drop what its init functions do.
		if name := file.Package().Info.PkgNameOf(spec); name != nil && name.Name() != "_" && name.Name() != "." &&
			slices.Contains(strings.Fields("bytes errors fmt io log regexp slices strconv strings sync unicode/utf8"), name.Imported().Path()) {
			change.Spare = append(change.Spare, edit.Import{Name: name.Name(), Path: name.Imported().Path()})
		}
	}
	return change
}

// mayEdit refuses files that are not the user's to edit, or in which hone cannot find its way.
func (w *Workspace) mayEdit(root program.Node) error {
	file := root.File().Name
	name := filepath.Base(file)
	if err := w.isOwn(file); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	switch text := w.Current(file); {
	case ast.IsGenerated(program.As[*ast.File](root)):
		return fmt.Errorf("%s is generated; change its generator instead", name)
	case program.IsTest(file):
		return fmt.Errorf("it would change %s, and the tests are what judges a fix", name)
	case w.g.Replaces(file):
		return fmt.Errorf("%s is replaced by your -overlay", name)
	case root.File().UsesCgo():
		return fmt.Errorf("%s uses cgo, whose types hone cannot check", name)
	case source.HasDirectives([]byte(text)):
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
func keepsPredeclaredNames(p *patch.Patch) error {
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
	for _, e := range p.Edits {
		count(e.Text, 1)
		count(e.In.File().Between(e.From, e.To), -1)
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		if added[name] > 0 && slices.ContainsFunc(p.Edits, func(e patch.Edit) bool {
			return e.In.File().LookUp(name, e.From) != types.Universe.Lookup(name) || e.In.File().Package().IsUnbuiltGlobal(name)
		}) {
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
		if !isOfImport && slices.ContainsFunc(group.List, func(comment *ast.Comment) bool { return !strings.Contains(kept.String(), words(comment)) }) {
			return false
		}
	}
	return true
}

// keepsInitOrder is false if a new variable would delay others: Go initialises a variable after all that its functions mention.
func keepsInitOrder(p *patch.Patch, at program.Node, after *program.Package) bool {
	isEarly := !at.Func().RunsAfterInit().IsYes()
	order := func(pkg *program.Package) (names []string) {
		for _, initializer := range pkg.Initializers() {
			if !slices.Contains(p.Names, initializer.Name) && (isEarly || initializer.MindsOrder) {
				names = append(names, initializer.Name)
			}
		}
		return names
	}
	return slices.Equal(order(at.File().Package()), order(after))
}
