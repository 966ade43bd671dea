// Package patch puts an agent into packages of the standard library, and calls of it into the user's files, through an overlay.
package patch

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hone/hone/internal/sys/toolchain"
)

// Edit replaces the regular expression Find in the declarations that start with In.
// It must add no line, so that profiles keep the line numbers of the real file.
type Edit struct {
	In, Find, Replace string
}

// Path returns where a file of a standard package is.
func Path(g *toolchain.Go, pkg, name string) string {
	return filepath.Join(g.Vars["GOROOT"], "src", pkg, name)
}

// Package returns the overlay for one package: the files in agent's folder _agent/pkg,
// and the package's own files with their edits.
func Package(g *toolchain.Go, agent fs.FS, pkg string, edits map[string][]Edit) (map[string][]byte, error) {
	files := map[string][]byte{}
	names, err := fs.Glob(agent, "_agent/"+pkg+"/*.go")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if files[Path(g, pkg, path.Base(name))], err = fs.ReadFile(agent, name); err != nil {
			return nil, err
		}
	}
	for name, fileEdits := range edits {
		content, err := g.ReadFile(Path(g, pkg, name))
		edited, ok := apply(string(content), fileEdits)
		if err != nil || !ok {
			return nil, fmt.Errorf("this hone does not know %s/%s of %s; upgrade hone, or pick an older Go with GOTOOLCHAIN", pkg, name, g.Vars["GOVERSION"])
		}
		files[Path(g, pkg, name)] = []byte(edited)
	}
	return files, nil
}

// apply returns false unless every edit finds a place.
func apply(text string, edits []Edit) (edited string, ok bool) {
	declarations := regexp.MustCompile(`(?ms)^(func|type) [^\n]*\{\r?\n.*?^\}`)
	for _, edit := range edits {
		pattern, found := regexp.MustCompile(edit.Find), false
		text = declarations.ReplaceAllStringFunc(text, func(declaration string) string {
			if !strings.HasPrefix(declaration, edit.In) {
				return declaration
			}
			found = found || pattern.MatchString(declaration)
			return pattern.ReplaceAllString(declaration, edit.Replace)
		})
		if !found {
			return "", false
		}
	}
	return text, true
}
