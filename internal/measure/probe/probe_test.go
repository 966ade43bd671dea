package probe

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/evidence"
	"github.com/hone/hone/internal/sys/toolchain"
	"github.com/hone/hone/internal/testenv"
)

// probed builds a package with probes on every line of the user's, and returns its binary.
func probed(t *testing.T, dir, pattern string, test bool, flags ...string) (*Set, string) {
	t.Helper()
	g, err := toolchain.Find(t.Context(), toolchain.Settings{Dir: dir, WorkDir: t.TempDir(), Flags: flags})
	if err == nil {
		g, err = g.WithEditableRoot()
	}
	if err != nil {
		t.Fatal(err)
	}
	graph, err := g.List(t.Context(), test, pattern)
	if err != nil {
		t.Fatal(err)
	}
	compiler := toolchain.NewCompiler(g, graph)
	set := NewSet(program.New(evidence.NewBuild(t.Context(), compiler)))
	for _, name := range slices.DeleteFunc(graph.EditableFiles(), func(name string) bool { return strings.HasSuffix(name, "report.go") }) {
		file := set.model.File(name)
		set.chosen = append(set.chosen, file.Funcs()...)
		for line := range file.Root().LastLine() {
			set.hotLines[program.Place{File: name, Line: line + 1}] = true
		}
	}
	binary := filepath.Join(t.TempDir(), "probed")
	if g, err = set.Place(compiler); err == nil {
		err = compiler.BuildWith(t.Context(), g, graph.Roots[0], test, binary)
	}
	if err != nil {
		t.Fatal(err)
	}
	return set, binary
}

const reporter = `package main

import (
	"os"
	_ "unsafe"
)

//go:linkname control honeprobe.control
var control func(string) []byte

func main() {
	os.Stdout.WriteString(run())
	if control != nil {
		os.WriteFile(os.Args[1], control("report"), 0o600)
	}
}
`

// counted runs a module's function run with and without probes, which have to print alike.
func counted(t *testing.T, flags []string, files ...string) *count.Counts {
	t.Helper()
	dir := testenv.WriteFiles(t, t.TempDir(), append(files, "report.go", reporter)...)
	plain := exec.Command("go", "run", ".")
	plain.Dir = dir
	want, err := plain.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, want)
	}
	set, binary := probed(t, dir, ".", false, flags...)
	if got, err := exec.Command(binary, filepath.Join(dir, "seen")).CombinedOutput(); err != nil || string(got) != string(want) {
		t.Fatalf("with probes it printed\n%s\nand without\n%s\n%v", got, want, err)
	}
	report, _ := os.ReadFile(filepath.Join(dir, "seen"))
	counts, err := set.Read(report, 1)
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func siteOn(counts *count.Counts, kind count.Kind, file string, line int) *count.Site {
	for _, site := range counts.Sites {
		if site.Kind == kind && site.Line == line && filepath.Base(site.File) == file && (site.IsBranch || kind != count.Block) {
			return site
		}
	}
	return &count.Site{Times: -1}
}

func checkTricky(t *testing.T, flags ...string) {
	source, _ := os.ReadFile("testdata/tricky/tricky.go")
	counts := counted(t, flags, "go.mod", "module m\n\ngo 1.25\n", "tricky/tricky.go", string(source),
		"run.go", "package main\n\nimport \"m/tricky\"\n\nfunc run() string { return tricky.All() }\n")
	for i, line := range strings.Split(string(source), "\n") {
		mark := regexp.MustCompile(` // (loop|block|call) ([\d ]+)$`).FindStringSubmatch(line)
		if mark == nil {
			continue
		}
		site := siteOn(counts, count.Kind(mark[1]), "tricky.go", i+1)
		got := fmt.Sprint(site.Times)
		if site.Kind == count.Loop {
			got = fmt.Sprint(site.Times, site.Passes, site.Early)
		}
		if got != mark[2] {
			t.Errorf("line %d: counted %s: %s", i+1, got, line)
		}
	}
}

func TestProbesCountExactlyAndChangeNothing(t *testing.T) {
	t.Parallel()
	checkTricky(t)
}

func TestProbesDoNotRace(t *testing.T) {
	testenv.Slow(t, "it builds the standard library for the race detector")
	testenv.Tool(t, "gcc")
	t.Setenv("CGO_ENABLED", "1")
	checkTricky(t, "-race")
}

func TestOldModulesKeepTheirLinesAndTheirLoopVariables(t *testing.T) {
	t.Parallel()
	const code = `package main

import (
	"fmt"
	"runtime"
)

func %s() string {
	var later []func() int
	for i := 0; i < 3; i++ {
		later = append(later, func() int { return i })
	}
	_, _, line, _ := runtime.Caller(0)
	return fmt.Sprint(later[0](), line)
}
`
	counts := counted(t, nil, "go.mod", "module m\n",
		"plain.go", fmt.Sprintf(code, "plain"),
		"saved.go", "\uFEFF"+strings.ReplaceAll(fmt.Sprintf(code, "saved"), "\n", "\r\n"),
		"tagged.go", "//go:build !never\n// +build !never\n\n"+fmt.Sprintf(code, "tagged"),
		"run.go", "package main\n\nfunc run() string { return plain() + saved() + tagged() }")
	for file, line := range map[string]int{"plain.go": 10, "saved.go": 10, "tagged.go": 13} {
		if site := siteOn(counts, count.Loop, file, line); site.Passes != 3 {
			t.Errorf("%s: %+v", file, site)
		}
	}
}

// gofmt would take these out of a file in testdata.
func TestEmptyStatementsLeaveAFunctionItsEnd(t *testing.T) {
	t.Parallel()
	counts := counted(t, nil, "go.mod", "module m\n\ngo 1.25\n", "run.go", "package main\n\nfunc run() string { for { return \"\";; };; }\n")
	if site := siteOn(counts, count.Loop, "run.go", 3); site.Passes != 1 {
		t.Errorf("%+v", site)
	}
}

func TestValuesAreSummarisedAndNeverKept(t *testing.T) {
	t.Parallel()
	counts := counted(t, nil, "go.mod", "module m\n\ngo 1.25\n", "run.go", `package main

import "strconv"

func few(text string, n int) int { return len(text) }
func many(n int) int             { return n }
func growing(list []int)         {}

func run() string {
	var list []int
	for i := range 60_000 {
		few("secret "+strconv.Itoa(i%10), 987654321)
		many(i * 7919 % 20_000)
		if i < 500 {
			list = append(list, i)
			growing(list)
		}
	}
	return ""
}
`)
	few, many, growing := siteOn(counts, count.Function, "run.go", 5), siteOn(counts, count.Function, "run.go", 6), siteOn(counts, count.Function, "run.go", 7)
	if text := few.Operand(0); few.Inputs.Distinct != 10 || few.Confirmed != 60_000-10 || few.Contradicted != 0 || text.Size.Mean() != 8 || text.ASCII != text.Examined {
		t.Errorf("few: %+v", few)
	}
	if size := few.Operand(1).Size; size.Min != 1<<29 || size.Max != 1<<30 || size.Sum != 0 {
		t.Errorf("a large number should be known only roughly: %+v", size)
	}
	if math.Abs(float64(many.Inputs.Distinct)/20_000-1) > 0.1 || many.Operand(0).Size.Accumulates() {
		t.Errorf("many: %+v", many)
	}
	if list := growing.Operand(0); !list.Size.Accumulates() || list.SameStart < 490 {
		t.Errorf("growing: %+v", list)
	}
}

// These have gotos, generics, reflection, unsafe and goroutines that nobody wrote with probes in mind.
func TestStandardPackagesPassTheirTestsWithProbesEverywhere(t *testing.T) {
	testenv.Slow(t, "it builds and tests several packages")
	for _, pkg := range []string{"text/template/parse", "regexp/syntax", "encoding/xml", "go/scanner", "container/heap", "archive/tar"} {
		t.Run(pkg, func(t *testing.T) {
			set, binary := probed(t, t.TempDir(), pkg, true)
			// Probes may allocate.
			test := exec.Command(binary, "-test.short", "-test.skip=Alloc")
			test.Dir = filepath.Dir(set.sites[0].File)
			if out, err := test.CombinedOutput(); err != nil || len(set.sites) < 100 {
				t.Errorf("with %d probes: %v\n%s", len(set.sites), err, out)
			}
		})
	}
}
