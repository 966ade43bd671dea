package e2e

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
)

// cpuProfile encodes samples that each have one function, under main.main.
func cpuProfile(t testing.TB, costs map[string]int64) string {
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "cpu", Unit: "nanoseconds"})
	for function, cost := range costs {
		b.Add(b.Stack(profile.Call{Function: function, File: "f.go", Line: 1}, profile.Call{Function: "main.main"}), nil, cost)
	}
	var encoded bytes.Buffer
	if err := pprof.Write(&encoded, b.Profile()); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

func TestNames(t *testing.T) {
	t.Parallel()
	generic := "main.Sum[go.shape.struct { " + strings.Repeat("Field []int; ", 100) + "}]"
	u := inModule(t, "cpu.pb.gz", cpuProfile(t, map[string]int64{"main.(*T).M": 10, generic: 20, "=evil\x1b[2J\nname": 5}))
	u.hone("top", "cpu.pb.gz").says("main.Sum[...]", `evil\x1b[2J\nname`).lacks("go.shape", "\x1b")
	u.hone("top", "cpu.pb.gz", "--json").says(generic)
	u.hone("top", "cpu.pb.gz", "--format=csv").says("'=evil")
	u.hone("cpu.pb.gz").lacks("go.shape", "\x1b")
	for _, name := range []string{"(*T).M", "main.(*T).M"} {
		u.hone("list", name, "cpu.pb.gz").says("10 ns flat", "cannot find f.go")
		u.hone("top", "cpu.pb.gz", "-focus", name).says("leave 10 ns")
		u.hone("top", "-ignore="+name, "cpu.pb.gz").says("leave 25 ns")
	}
	u.hone("list", "main.Sum[...]", "cpu.pb.gz").says("20 ns flat")
	u.exits(2, "list", "cpu.pb.gz", "Sum").says("hone list Sum cpu.pb.gz")
	u.exits(2, "list", "Absent", "cpu.pb.gz").says("no function")
	u.exits(2, "top", "cpu.pb.gz", "--metric=mutex").says("choose one of: cpu")
}

func TestOutputsAndDifferences(t *testing.T) {
	t.Parallel()
	u := inModule(t, "old.prof", cpuProfile(t, map[string]int64{"main.grew": 10, "main.left": 5}),
		"new.prof", cpuProfile(t, map[string]int64{"main.grew": 20, "main.came": 1}))
	u.hone("top", "new.prof", "--base", "old.prof").says("10 ns 20 ns +100% main.grew", "gone main.left", "new main.came")
	u.hone("top", "old.prof", "new.prof", "--by=package", "-o", "top.json").lacks("main")
	if top := decode[topJSON](outcome{TB: t, stdout: u.read("top.json")}); len(top.Rows) != 1 || top.Rows[0].Flat != 36 {
		t.Errorf("got %+v", top)
	}
	u.stdin = u.read("old.prof")
	u.hone("top", "-", "--limit", "1").says("main.grew", "2 more")
	u.exits(2, "top", "old.prof", "-o", "top.png").says("cannot write png")
}

func TestDamagedFilesAreRefusedByName(t *testing.T) {
	t.Parallel()
	good := cpuProfile(t, map[string]int64{"main.f": 1})
	u := inModule(t, "empty.prof", "", "cut.prof", good[:len(good)-9], "flipped.prof", good[:len(good)-6]+"\xff\xff"+good[len(good)-4:],
		"login.prof", "<!DOCTYPE html><title>Sign in</title>", "noise.prof", "\x07\x00\x01\x02", "good.prof", good)
	for file, cause := range map[string]string{
		"empty.prof": "it is empty", "cut.prof": "cut short", "flipped.prof": "damaged", "login.prof": "a web page",
		"noise.prof": "damaged", "absent.prof": "there is no file", honeBinary: "an executable", ".": "a folder",
	} {
		u.exits(2, "top", file).says(file, cause)
	}
	u.exits(2, "top", "good.prof", "--max-input=10").says("--max-input raises")
}

const profiledPackage = `package m

import "bytes"

var Kept *[8]int

//go:noinline
func Work(parts []string) (all []int) {
	Kept = new([8]int)
	for _, part := range parts {
		all = append(all, len(bytes.Repeat([]byte{1}, len(part))))
	}
	return all
}
`

func TestProfileFromElsewhere(t *testing.T) {
	t.Parallel()
	files := []string{"m.go", profiledPackage, "m_test.go", `package m
import ("slices"; "testing")
func BenchmarkWork(b *testing.B) { parts := slices.Repeat([]string{"a rather long part of some text"}, 50); for b.Loop() { Work(parts) } }`}
	built := inModule(t, files...)
	built.tool("go", "test", "-trimpath", "-bench=.", "-benchtime=500x", "-memprofilerate=1", "-memprofile=trimmed.prof")
	built.tool("go", "test", "-bench=.", "-benchtime=500x", "-memprofilerate=1", "-memprofile=absolute.prof")
	built.bench("-trimpath").says("m.go:9 Kept = new([8]int)", "stored in Kept")

	u := inModule(t, files...)
	for _, name := range []string{"trimmed.prof", "absolute.prof"} {
		path := filepath.Join(built.dir, name)
		u.write("m.go", profiledPackage)
		u.hone("list", "Work", path, "--metric=alloc_objects").says("500 500 9 Kept = new([8]int)").lacks("warning")
		u.hone("list", "bytes.Repeat", path, "--metric=alloc_objects").says("func Repeat(").lacks("warning")
		findings := u.hone("why", path, "--json").report().Targets[0].Findings
		for kind, line := range map[finding.Kind]int{finding.Escape: 9, finding.SliceGrowth: 11, finding.LibraryAlloc: 11} {
			if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Kind == kind && f.File == "m.go" && f.Line == line }) {
				t.Errorf("%s: no %s on line %d in %+v", name, kind, line, findings)
			}
		}
		in(t, t.TempDir()).with("PATH=").hone("why", path).says("bytes.Repeat allocates inside", "does not say what for", "source is missing")

		u.write("m.go", "// A new first line.\n"+profiledPackage)
		u.hone("list", "Work", path, "--metric=alloc_space").says("not the version that was profiled")
		u.hone("why", path).says("not the version that was profiled").lacks("Kept")
	}
}

func TestRunsCanBeNamedMovedAndRemoved(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", benchmarkFile("m", "Work"))
	u.bench("--save", "before").says("Saved as @1 and @before")
	u.bench()
	u.hone("runs", "name", "@last", "after")
	u.hone("runs").says("@1 before", "@2 after", "BenchmarkWork")
	archive := filepath.Join(u.dir, "run.zip")
	u.hone("runs", "export", "@before", "-o", archive)

	elsewhere := in(t, t.TempDir())
	elsewhere.hone("runs", "import", archive, "--save", "theirs").says("as @1")
	elsewhere.hone("why", "@theirs").says("m_test.go:6", "1 alloc per op").lacks("sinkWork")
	elsewhere.dir = u.dir
	elsewhere.hone("why", "@theirs").says("stored in sinkWork")

	u.exits(2, "runs", "rm", "@1", "@9").says("no run @9")
	u.hone("runs", "rm", "@before")
	u.hone("runs", "prune", "--keep=0").says("removed 0 runs")
	u.hasRuns(1)
	u.exits(2, "top", "@1").says("no run @1")
}
