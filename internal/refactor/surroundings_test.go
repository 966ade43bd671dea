package refactor

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

// Each folder of testdata/surroundings is a module in which the hazard lies outside the line: in another package, another
// build or an import of unsafe. A comment is "// rule: text", and the refusal or the new file must hold that text.
func TestRewritesMindOtherPackagesAndBuilds(t *testing.T) {
	t.Parallel()
	modules, _ := filepath.Glob(filepath.Join("testdata", "surroundings", "*"))
	for _, module := range modules {
		t.Run(filepath.Base(module), func(t *testing.T) {
			t.Parallel()
			dir := testenv.WriteFiles(t, t.TempDir(), "go.mod", "module example.com/m\n\ngo 1.26\n")
			if err := os.CopyFS(dir, os.DirFS(module)); err != nil {
				t.Fatal(err)
			}
			w := open(t, dir, "./...")
			files, _ := fs.Glob(os.DirFS(dir), "*/cases.go")
			for _, name := range files {
				file := filepath.ToSlash(filepath.Join(dir, name))
				for line := range strings.Lines(w.Original(file)) {
					code, mark, _ := strings.Cut(strings.TrimSpace(line), " // ")
					if rule, want, ok := strings.Cut(mark, ": "); ok {
						if got := outcomeAt(t, w, rule, file, line); !strings.Contains(regexp.MustCompile(`//.*`).ReplaceAllString(got, ""), want) {
							t.Errorf("%s: %s: want %q in %.300s", name, code, want, got)
						}
					}
				}
			}
		})
	}
}
