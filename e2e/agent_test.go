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
	replace := map[string]string{}
	root, _ := filepath.Abs("../internal/measure")
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if _, inside, ok := strings.Cut(filepath.ToSlash(path), "/_agent/"); ok && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "hone_stock.go") {
			replace[filepath.Join(src, inside)] = path
		}
		return err
	})
	if unformatted := u.tool("gofmt", "-l", root); err != nil || len(replace) == 0 || unformatted != "" {
		t.Fatalf("%d files, %v; not formatted: %s", len(replace), err, unformatted)
	}
	// The one field that the agent needs an edit for.
	records := filepath.Join(src, "runtime", "mprof.go")
	u.write("mprof.go", strings.Replace(in(t, src).read("runtime/mprof.go"), "active memRecordCycle", "active, honePeak memRecordCycle", 1))
	replace[records] = filepath.Join(u.dir, "mprof.go")
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	u.write("overlay.json", string(overlay))
	for _, system := range []string{"linux", "darwin", "windows"} {
		u.with("GOOS="+system).tool("go", "vet", "-overlay=overlay.json", "testing", "runtime/pprof")
	}
}
