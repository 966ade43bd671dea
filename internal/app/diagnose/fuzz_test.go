package diagnose_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/finding"
)

// FuzzManifest damages the manifest of a real stored run, as an import could.
func FuzzManifest(f *testing.F) {
	dir := f.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../e2e/testdata/format2")); err != nil {
		f.Fatal(err)
	}
	path := filepath.Join(dir, "runs", "1", "manifest.json")
	manifest, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(bytes.Join(bytes.Fields(manifest), nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		r, err := store.At(dir).Load(1)
		if err != nil {
			return
		}
		set := results.NewSet()
		set.AddRun(r, "old")
		_, _ = set.Arrange(results.Layout{})
		for i := range r.Targets {
			if target, _, err := diagnose.Target(r, &r.Targets[i]); err == nil {
				(&render.Printer{Out: io.Discard, Width: 80}).Report(&finding.Report{Targets: []finding.Target{target}}, 0)
			}
		}
	})
}
