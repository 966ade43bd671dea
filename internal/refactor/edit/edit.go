// Package edit changes the text of Go files, and leaves the rest of each as its author saved it.
package edit

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/ast/astutil"
)

// Edit replaces the bytes from Start to End.
type Edit = udiff.Edit

// Import is a package that a file imports. Name is what the file calls it.
type Import struct{ Name, Path string }

// Change is what happens to one file.
type Change struct {
	Edits []Edit
	// Needs are imported unless they are already. Spare imports go, if nothing uses them any longer.
	Needs, Spare []Import
}

// Apply makes a change to plain text. What it touches comes out as gofmt would have it.
func Apply(plain string, change Change) (string, error) {
	edited, err := udiff.Apply(plain, change.Edits)
	if err != nil {
		return "", err
	}
	formatted, err := withImports(edited, change)
	if err != nil {
		return "", err
	}
	if clean, err := format.Source([]byte(plain)); err == nil && string(clean) == plain {
		return formatted, nil
	}
	return formatChangedParts(plain, edited, formatted)
}

func parse(text string) (*token.FileSet, *ast.File, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", text, parser.ParseComments|parser.SkipObjectResolution)
	return fset, file, err
}

func withImports(text string, change Change) (string, error) {
	fset, file, err := parse(text)
	if err != nil {
		return "", err
	}
	qualifiers := map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				qualifiers[name.Name] = true
			}
		}
	}
	for _, need := range change.Needs {
		if !qualifiers[need.Name] {
			continue
		}
		if strings.HasSuffix("/"+need.Path, "/"+need.Name) {
			need.Name = ""
		}
		astutil.AddNamedImport(fset, file, need.Name, need.Path)
	}
	for _, spec := range slices.Clone(file.Imports) {
		path, _ := strconv.Unquote(spec.Path.Value)
		written := ""
		if spec.Name != nil {
			written = spec.Name.Name
		}
		if slices.ContainsFunc(change.Spare, func(spare Import) bool {
			return spare.Path == path && (written == "" || written == spare.Name) && !qualifiers[spare.Name]
		}) {
			astutil.DeleteNamedImport(fset, file, written, path)
		}
	}
	var out strings.Builder
	if err := format.Node(&out, fset, file); err != nil {
		return "", err
	}
	// Printing a tree whose imports have moved does not always reach gofmt's fixed point.
	formatted, err := format.Source([]byte(out.String()))
	return string(formatted), err
}

// part is a stretch of a file.
type part struct{ start, end int }

// partsOf cuts a file into its imports, which may be none, and then each other declaration.
func partsOf(text string) (parts []part, imports []string, err error) {
	fset, file, err := parse(text)
	if err != nil {
		return nil, nil, err
	}
	offset := fset.File(file.Pos()).Offset
	// A comment that ends the line of an import moves with it.
	withComment := func(pos token.Pos) int {
		rest, _, _ := strings.Cut(text[offset(pos):], "\n")
		if strings.HasPrefix(strings.TrimSpace(rest), "//") {
			return offset(pos) + len(rest)
		}
		return offset(pos)
	}
	parts = []part{{withComment(file.Name.End()), withComment(file.Name.End())}}
	for _, decl := range file.Decls {
		if gen, ok := decl.(*ast.GenDecl); ok && gen.Tok == token.IMPORT {
			parts[0].end = withComment(decl.End())
		} else {
			parts = append(parts, part{offset(decl.Pos()), offset(decl.End())})
		}
	}
	for _, spec := range file.Imports {
		imports = append(imports, spec.Path.Value)
	}
	slices.Sort(imports)
	return parts, imports, nil
}

// formatChangedParts is for a file that gofmt would change anyway: formatting all of it would bury the fix.
func formatChangedParts(original, edited, formatted string) (string, error) {
	rough, importsBefore, err := partsOf(edited)
	if err != nil {
		return "", err
	}
	neat, importsAfter, err := partsOf(formatted)
	if err != nil {
		return "", err
	}
	if len(rough) != len(neat) {
		return "", fmt.Errorf("formatting turned %d declarations into %d", len(rough), len(neat))
	}
	var edits []Edit
	for i, p := range rough {
		if i == 0 && !slices.Equal(importsBefore, importsAfter) || i > 0 && !strings.Contains(original, edited[p.start:p.end]) {
			edits = append(edits, Edit{Start: p.start, End: p.end, New: formatted[neat[i].start:neat[i].end]})
		}
	}
	return udiff.Apply(edited, edits)
}
