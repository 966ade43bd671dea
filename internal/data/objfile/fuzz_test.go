package objfile

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv"
)

// FuzzFunctionTable damages a real binary where hone's own code reads it: the table's header, and main's entries.
func FuzzFunctionTable(f *testing.F) {
	build := exec.Command("go", "build", "-ldflags=-s", "-o", "app")
	build.Dir, build.Env = testenv.WriteFiles(f, f.TempDir(), "go.mod", "module example.com/m\n\ngo 1.26\n", "main.go", program), append(os.Environ(), "GOOS=linux", "GOARCH=amd64")
	if out, err := build.CombinedOutput(); err != nil {
		f.Fatalf("%v\n%s", err, out)
	}
	content, _ := os.ReadFile(filepath.Join(build.Dir, "app"))
	whole, err := parse("app", content)
	if err != nil {
		f.Fatal(err)
	}
	entry := whole.table.LookupFunc("main.main").Entry
	start := func(part []byte) int { return bytes.Index(content, part[:64]) }
	record := whole.table.record(whole.functionAt(entry))
	indexes, tree, _ := inlining(record)
	places := []int{start(whole.table.data), start(record), start(whole.table.after(whole.table.header(headerValues) + indexes)), start(whole.table.inlineTrees[tree:])}
	f.Add([]byte{1, 3, 0xff, 2, 0, 0x80})
	f.Fuzz(func(t *testing.T, edits []byte) {
		damaged := slices.Clone(content)
		for ; len(edits) >= 3; edits = edits[3:] {
			damaged[places[int(edits[0])%len(places)]+int(edits[1])%96] = edits[2]
		}
		b, err := parse("app", damaged)
		if err != nil {
			return
		}
		builder := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "cpu"})
		for offset := range uint64(32) {
			builder.Add([]uint32{builder.Location(profile.Location{Address: entry + offset, Mapping: profile.NoMapping}, nil)}, nil, 1)
		}
		if p, err := b.Symbolize(builder.Profile(), false); err == nil {
			if len(p.Frames.Items) > len(damaged)/callSize {
				t.Fatalf("32 addresses have %d frames", len(p.Frames.Items))
			}
			if pc, ok := b.Locate(p, 0); ok {
				_, _ = b.Disassemble(b.FunctionAt(pc), false)
			}
		}
	})
}
