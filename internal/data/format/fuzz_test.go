package format_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules"
)

// checkUsable holds whatever a reader accepts to the promise that every view can show it.
func checkUsable(t *testing.T, data []byte) {
	if sparse, err := pprof.ReadSparse(bytes.NewReader(data), 0, ""); err == nil {
		_, _ = view.NewTop(sparse, nil, profile.Query{})
	}
	p, err := format.Read(bytes.NewReader(data), 1<<20)
	if err != nil {
		return
	}
	check := func(what string, err error) {
		if err != nil {
			t.Fatalf("it was accepted, but %s fails: %v", what, err)
		}
	}
	_, err = view.NewTop(p, nil, profile.Query{By: "line"})
	check("top", err)
	_, err = view.NewTags(p, nil, profile.Query{})
	check("tags", err)
	_, err = view.NewPicture(p, nil, profile.Query{})
	check("graph", err)
	_, err = view.NewFlame(p, nil, profile.Query{}, false)
	check("flame", err)
	stacks, err := view.NewStacks(p, nil, profile.Query{})
	check("export", err)
	check("folded", render.Folded(io.Discard, stacks))
	_, err = profile.Merge(p, p)
	check("merge", err)
	_, err = pprof.Read(bytes.NewReader(pprof.Encode(p)), 0)
	check("reading back what hone wrote", err)

	given := attribute.Subject{Model: program.New(nil), HeapRate: 1, Owns: func(function, _ string) bool { return !symbol.IsRuntime(function) }}
	switch {
	case p.CPUMetric() >= 0:
		given.CPU = p
	case p.HasAllocations():
		given.Heap = p
	case p.HasGoroutines():
		given.Goroutines = map[string]*profile.Profile{run.RoleEnd: p}
	case p.HasWaits():
		given.Waits = []*profile.Profile{p}
	}
	if p.HasMemoryInUse() {
		given.InUse = map[string]*profile.Profile{run.RoleEnd: p}
	}
	var report strings.Builder
	check("why", render.JSON(&report, engine.Run(attribute.Charge(given), rules.All, strings.TrimSpace)))
	if strings.Contains(report.String(), "Please report this") {
		t.Fatal(report.String())
	}
}

func fuzzFrom(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkUsable)
}

func FuzzProtobuf(f *testing.F) {
	var seeds []string
	for _, text := range []string{samples["raw"].text, samples["counts"].text, samples["heap"].text, samples["dump"].text, contention} {
		p, err := format.Read(strings.NewReader(text), format.DefaultLimit)
		if err != nil {
			f.Fatal(err)
		}
		var zipped strings.Builder
		_ = pprof.Write(&zipped, p)
		seeds = append(seeds, string(pprof.Encode(p)), zipped.String())
	}
	fuzzFrom(f, seeds...)
}

const contention = "--- mutex:\ncycles/second=1000\nsampling period=1\n90 2 @ 0x11 0x21\n#\t0x10\tsync.(*Mutex).Unlock+0x1\t/m.go:3\n#\t0x20\tmain.f+0x1\t/f.go:3\n"

func FuzzFolded(f *testing.F)     { fuzzFrom(f, samples["folded"].text, "# c\na;b 1 2\na -3 4\n") }
func FuzzPerfScript(f *testing.F) { fuzzFrom(f, samples["perf"].text) }
func FuzzRaw(f *testing.F)        { fuzzFrom(f, samples["raw"].text) }

// FuzzGoText covers the text that Go's runtime writes: dumps, and profiles at debug=1.
func FuzzGoText(f *testing.F) {
	fuzzFrom(f, samples["dump"].text, samples["counts"].text, samples["heap"].text, contention)
}
