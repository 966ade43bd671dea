package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/testenv"
)

const searchingCode = `
func find(ids []int, id int) int {
	for i := range ids {
		if ids[i] == id {
			return i
		}
	}
	return -1
}

func findAll(ids []int, n int) (sum int) {
	for i := range n {
		sum += find(ids, 7*(i%2+749))
	}
	return sum
}

func newIDs() (ids []int) {
	for i := range 1000 {
		ids = append(ids, 7*i)
	}
	return ids
}
`

func countsOn(o outcome, text string) view.LineCounts {
	for _, function := range decode[view.Listing](o).Functions {
		for _, line := range function.Lines {
			if strings.Contains(line.Text, text) && line.Counts != nil {
				return *line.Counts
			}
		}
	}
	return view.LineCounts{}
}

func TestCountsCoverOnlyTheTimedWorkAndTravelWithTheRun(t *testing.T) {
	t.Parallel()
	eachToolchain(t, func(t *testing.T, env ...string) {
		u := inModule(t, "m.go", "package m\n"+searchingCode, "m_test.go", `package m

import "testing"

var sink int

func BenchmarkFind(b *testing.B) {
	ids := newIDs()
	findAll(ids, 7)
	b.ResetTimer()
	for range b.N {
		sink += findAll(ids, 1000)
	}
	b.StopTimer()
	findAll(ids, 9)
}`).with(env...)
		u.hone("bench", "-count=1", "-benchtime=20ms").says("linear-search", "1,000 searches per op", "Gain")
		if got := countsOn(u.hone("list", "find", "--json"), "range ids"); got.Times != 1000 || got.Passes != 750_500 {
			t.Errorf("got %+v", got)
		}
		u.hone("list", "find").says("passes a call", "ns each", "100% end early")
		u.hone("runs", "export", "@1", "--source", "-o", "run.zip")
		other := u.with("HONE_DIR=" + t.TempDir())
		other.hone("runs", "import", "run.zip")
		other.hone("why").says("linear-search")

		stored, _ := filepath.Glob(filepath.Join(u.store, "runs", "1", "*-counts.json.gz"))
		if err := os.Truncate(stored[0], 40); err != nil {
			t.Fatal(err)
		}
		u.with("HONE_CACHE="+t.TempDir()).hone("why").says("counts of BenchmarkFind", "damaged", "hot-spot")
	})
}

func TestThePageShowsCounts(t *testing.T) {
	testenv.Slow(t, "this drives a browser")
	t.Parallel()
	u := inModule(t, "m.go", "package m\n"+searchingCode, "m_test.go", "package m\nimport \"testing\"\nfunc BenchmarkFind(b *testing.B) { ids := newIDs(); for b.Loop() { findAll(ids, 10) } }")
	u.hone("bench", "-count=1", "-benchtime=20ms")
	newWebPage(t).open(u.web()+"#view=source&fn=example.com/m.find").shows(".counts", "passes a call")
}

func TestARunStandsIfItsProbesFail(t *testing.T) {
	t.Parallel()
	// The probes' own name is taken here.
	u := inModule(t, "m.go", "package m\nvar _hone int\n"+searchingCode,
		"m_test.go", "package m\nimport \"testing\"\nfunc BenchmarkFind(b *testing.B) { ids := newIDs(); for b.Loop() { findAll(ids, 10) } }")
	u.hone("bench", "-count=1", "-benchtime=20ms").says("could not count", "_hone", "hot-spot", "Saved as @1")
	u.hone("bench", "-count=1", "-benchtime=20ms", "--probes=false").lacks("could not count")
}

func TestAProgramIsCountedOnlyIfAskedAndIfItCanRepeatItself(t *testing.T) {
	t.Parallel()
	u := inModule(t, "input", "600000", "main.go", "package main\nimport \"fmt\"\n"+searchingCode+`
func main() {
	var n int
	fmt.Scan(&n)
	fmt.Println("sum", findAll(newIDs(), n))
}`)
	run := func(input string, args ...string) outcome {
		cmd := u.command("sh", append([]string{"-c", input + ` "$0" run . "$@"`, honeBinary}, args...)...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return u.finish(cmd, 0)
	}
	run("<input").lacks("linear-search", "could not count")
	if o := run("<input", "--probes").says("linear-search", "600,000 searches"); strings.Count(o.stdout, "sum") != 1 {
		t.Errorf("it printed %q", o.stdout)
	}
	run("cat input |", "--probes").says("could not count", "cannot be read twice").lacks("linear-search")
}

func TestADownloadedModuleIsCounted(t *testing.T) {
	testenv.Slow(t, "this builds a module twice")
	t.Parallel()
	u := in(t, "..")
	u.hone("bench", "golang.org/x/mod/semver", "-count=1", "-benchtime=20ms").lacks("could not count")
	u.hone("list", "parseInt").says("passes")
}

func TestAnEarlierChoiceOfProbesDoesNotOutliveAnEdit(t *testing.T) {
	testenv.Slow(t, "this measures three times")
	t.Parallel()
	u := inModule(t, "m.go", "package m\n"+searchingCode,
		"m_test.go", "package m\nimport \"testing\"\nfunc BenchmarkFind(b *testing.B) { ids := newIDs(); for b.Loop() { findAll(ids, 10) } }")
	for _, above := range []string{"", "", "func unused(n int) int {\n\treturn n\n}\n"} {
		u.write("m.go", "package m\n"+above+searchingCode)
		u.hone("bench", "-count=1", "-benchtime=20ms").says("linear-search", "10 searches per op")
	}
}
