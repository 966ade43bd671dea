package store

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, s *Store, name, source, binary string) *Run {
	draft := must(s.Begin())
	defer draft.Discard()
	testenv.WriteFiles(t, draft.WorkDir(), "binary", binary)
	return must(draft.Commit(&run.Run{Variants: []run.Variant{{
		Env:      map[string]string{"GOFLAGS": "-tags=secret"},
		Sources:  map[string]string{"a.go": must(draft.AddObject([]byte(source)))},
		Binaries: map[string]string{"p": must(draft.AddBinary(filepath.Join(draft.WorkDir(), "binary")))},
	}}}, name))
}

func hasBinary(r *Run) bool {
	_, ok := r.Binary(r.Variants[0].Binaries["p"])
	return ok
}

func TestConcurrentRunsGetNumbersOfTheirOwnAndShareFiles(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { save(t, At(dir), "", "same", "same") })
	}
	group.Wait()
	if got := must(At(dir).Numbers()); !slices.Equal(got, []int{1, 2, 3, 4, 5, 6, 7, 8}) {
		t.Errorf("numbers = %v", got)
	}
	for folder, want := range map[string]int{objectsDir: 1, binariesDir: 1, draftsDir: 0} {
		if got := len(must(os.ReadDir(filepath.Join(dir, folder)))); got != want {
			t.Errorf("%s has %d entries, want %d", folder, got, want)
		}
	}
}

func TestRemoveKeepsWhatOthersUseAndNeverReusesANumber(t *testing.T) {
	s := At(t.TempDir())
	first, second := save(t, s, "", "shared", "one"), save(t, s, "gone", "shared", "two")
	if err := s.Remove(second.Number); err != nil {
		t.Fatal(err)
	}
	if content, _ := first.Source("a.go"); string(content) != "shared" || !hasBinary(first) || hasBinary(second) {
		t.Errorf("source %q, binaries %v and %v", content, hasBinary(first), hasBinary(second))
	}
	if _, err := s.Resolve("@gone"); err == nil {
		t.Error("the name outlived its run")
	}
	if third := save(t, s, "", "x", "y"); third.Number != 3 {
		t.Errorf("the next run is @%d", third.Number)
	}
}

func TestPastTheLimitOnlyOldBinariesOfUnnamedRunsGo(t *testing.T) {
	s := At(t.TempDir())
	s.BinaryLimit = 350_000
	var kept []bool
	var runs []*Run
	for i, name := range []string{"named", "", "", ""} {
		runs = append(runs, save(t, s, name, "source", strings.Repeat(string(rune('a'+i)), 100_000)))
	}
	for _, r := range runs {
		kept = append(kept, hasBinary(r))
	}
	if !slices.Equal(kept, []bool{true, false, true, true}) || len(must(s.Numbers())) != 4 {
		t.Errorf("binaries kept: %v", kept)
	}
}

func TestExportLeavesOutWhatIsPrivateUnlessAsked(t *testing.T) {
	original := save(t, At(t.TempDir()), "", "source", "binary")
	for _, all := range []bool{false, true} {
		var archive bytes.Buffer
		if err := original.Export(&archive, Extras{all, all, all}); err != nil {
			t.Fatal(err)
		}
		file := filepath.Join(testenv.WriteFiles(t, t.TempDir(), "run.zip", archive.String()), "run.zip")
		s := At(t.TempDir())
		imported, isNew, err := s.Import(file, 1<<20)
		if err != nil || !isNew || !imported.Imported || imported.ID != original.ID {
			t.Fatalf("import: %+v, %v, %v", imported, isNew, err)
		}
		_, hasSource := imported.Source("a.go")
		if hasEnv := imported.Variants[0].Env["GOFLAGS"] != ""; hasSource != all || hasBinary(imported) != all || hasEnv != all {
			t.Errorf("asked for all = %v, but source %v, binary %v, environment %v", all, hasSource, hasBinary(imported), hasEnv)
		}
		if _, isNew, _ := s.Import(file, 1<<20); isNew {
			t.Error("the same run was imported twice")
		}
	}
}

func TestImportRefusesBadArchivesWhole(t *testing.T) {
	const manifest = `{"format":1,"id":"x","variants":[{}]`
	for want, entries := range map[string][]string{
		"does not belong": {manifestFile, manifest + "}", "objects/" + Hash(nil), "not that"},
		"newer hone":      {manifestFile, `{"format":99}`},
		"../other":        {manifestFile, manifest + `,"targets":[{"profiles":[{"file":"../other","divisor":1}]}]}`},
		"is missing":      {manifestFile, manifest + `,"targets":[{"profiles":[{"file":"cpu.pb.gz","divisor":1}]}]}`},
		"damaged":         {manifestFile, manifest + "}", "../outside", "x"},
		"too large":       {manifestFile, manifest + "}", "big", strings.Repeat("x", 2000)},
		"has no manifest": {"readme", "x"},
	} {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for i := 0; i < len(entries); i += 2 {
			must(must(archive.Create(entries[i])).Write([]byte(entries[i+1])))
		}
		must(0, archive.Close())
		s := At(t.TempDir())
		_, _, err := s.Import(filepath.Join(testenv.WriteFiles(t, t.TempDir(), "run.zip", data.String()), "run.zip"), 1000)
		if err == nil || !strings.Contains(err.Error(), want) || len(must(s.Numbers())) != 0 {
			t.Errorf("want an error with %q and no run, got %v", want, err)
		}
	}
}

func TestCountsTravelWithTheirRunAndDamageIsNamed(t *testing.T) {
	s := At(t.TempDir())
	draft, targets := must(s.Begin()), []run.Target{{Name: "BenchmarkX"}}
	if err := draft.AddCounts(&targets[0], &count.Counts{Operations: 4, Sites: []*count.Site{{Times: 8}}}); err != nil {
		t.Fatal(err)
	}
	r := must(draft.Commit(&run.Run{Variants: []run.Variant{{}}, Targets: targets}, ""))
	if counts := must(r.Counts(&r.Targets[0])); counts.PerOperation(counts.Sites[0].Times) != 2 {
		t.Errorf("%+v", counts)
	}
	if err := os.Truncate(filepath.Join(r.dir(), targets[0].Counts), 30); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Counts(&r.Targets[0]); err == nil || !strings.Contains(err.Error(), "counts of BenchmarkX") {
		t.Errorf("a file that is cut short: %v", err)
	}
}

func FuzzCounts(f *testing.F) {
	f.Add(`{"operations":2,"sites":[{"kind":"loop","file":"a.go","line":3,"times":2,"passes":9,"each":{"n":2,"sum":9,"max":5,"steps":1},"operands":[{"position":-1}]}]}`)
	f.Add(`{"operations":1,"sites":[null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		must(w.Write([]byte(text)))
		_ = w.Close()
		counts, err := readCounts(zipped.Bytes())
		if err != nil {
			return
		}
		for _, site := range counts.Sites {
			if site.Each.Accumulates() && site.Each.Rises == 0 || counts.At(site.Place).Place != site.Place || math.IsNaN(counts.PerOperation(site.Times)+site.MeanPasses()+site.Inputs.Share()) {
				t.Errorf("%+v", site)
			}
		}
	})
}
