package e2e

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

// The agents compile only inside the standard library, so no linter reaches them where they lie.
func TestAgentsAreFormattedAndPassVet(t *testing.T) {
	testenv.Slow(t, "this vets much of the standard library")
	t.Parallel()
	u := in(t, t.TempDir())
	src := filepath.Join(strings.TrimSpace(u.tool("go", "env", "GOROOT")), "src")
	root, _ := filepath.Abs("../internal/measure")
	if unformatted := u.tool("gofmt", "-l", root); unformatted != "" {
		t.Fatalf("not formatted: %s", unformatted)
	}
	// Each set shares a binary, and needs an edit for one field.
	for _, set := range []struct{ agents, vetted, file, before, after string }{
		{"bench launch probe", "testing runtime/pprof", "runtime/mprof.go", "active memRecordCycle", "active, honePeak memRecordCycle"},
		// Its testing imports the profilers, whose own tests then cannot be built.
		{"suite", "testing", "testing/testing.go", "type common struct {", "type common struct {\nhone *honeTest"},
	} {
		u.write("edited.go", strings.Replace(in(t, src).read(set.file), set.before, set.after, 1))
		replace := map[string]string{filepath.Join(src, set.file): filepath.Join(u.dir, "edited.go")}
		for agent := range strings.FieldsSeq(set.agents) {
			err := filepath.WalkDir(filepath.Join(root, agent, "_agent"), func(path string, _ fs.DirEntry, err error) error {
				if _, inside, _ := strings.Cut(filepath.ToSlash(path), "/_agent/"); strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "hone_stock.go") {
					replace[filepath.Join(src, inside)] = path
				}
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		overlay, _ := json.Marshal(map[string]any{"Replace": replace})
		u.write("overlay.json", string(overlay))
		for _, system := range []string{"linux", "darwin", "windows"} {
			u.with("GOOS="+system).tool("go", strings.Fields("vet -overlay=overlay.json "+set.vetted)...)
		}
	}
}
