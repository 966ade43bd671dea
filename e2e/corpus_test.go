package e2e

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

type topJSON struct {
	Metric, Unit string
	Total        float64
	CutShare     float64 `json:"cut_share"`
	Rows         []struct {
		Name      string
		Flat, Cum float64
	}
}

// pprofTop returns the flat and cum of each function as the real pprof prints them.
func (u *user) pprofTop(unit string, args ...string) map[string][2]float64 {
	flags := []string{"-top", "-symbolize=none", "-nodefraction=0", "-edgefraction=0", "-nodecount=1000000", "-unit=" + unit}
	rows := map[string][2]float64{}
	row := regexp.MustCompile(`(?m)^ *(-?[\d.]+)\S* +\S+% +\S+% +(-?[\d.]+)\S* +\S+%  (.*?)( \((partial-)?inline\))?$`)
	for _, match := range row.FindAllStringSubmatch(u.tool(testenv.Pprof(u), append(flags, args...)...), -1) {
		flat, _ := strconv.ParseFloat(match[1], 64)
		cum, _ := strconv.ParseFloat(match[2], 64)
		rows[match[3]] = [2]float64{rows[match[3]][0] + flat, rows[match[3]][1] + cum}
	}
	return rows
}

func (u *user) agreesWithPprof(honeArgs, pprofArgs []string) {
	u.Helper()
	top := decode[topJSON](u.hone(append([]string{"top", "--json", "--limit=0"}, honeArgs...)...))
	// hone gives a name to a sample type that has none, which pprof knows only by its number.
	if strings.Contains(pprofArgs[0], "empty-sample-type") {
		top.Metric = "0"
	}
	want := u.pprofTop(top.Unit, append([]string{"-sample_index=" + top.Metric}, pprofArgs...)...)
	got := map[string][2]float64{}
	for _, row := range top.Rows {
		got[row.Name] = [2]float64{row.Flat, row.Cum}
	}
	if len(got) == 0 {
		u.Errorf("%v: no rows", honeArgs)
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[name] != want[name] {
			u.Fatalf("%v: %s has %v, but pprof says %v", honeArgs, name, got[name], want[name])
		}
	}
}

func TestTopEqualsPprofOnEveryProtobufFile(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus", "pprof"))
	files, _ := filepath.Glob(filepath.Join(u.dir, "*.pb*"))
	if len(files) == 0 {
		t.Fatal("the corpus is empty")
	}
	for _, file := range files {
		if !strings.Contains(file, "function-id-0") {
			u.agreesWithPprof([]string{file}, []string{file})
		}
		// Findings must never fail in any other way than by saying what they need.
		cmd := u.command(honeBinary, "why", file)
		if err := cmd.Run(); err != nil {
			u.finish(cmd, 2).says("hone top shows it")
		} else {
			u.finish(cmd, 0).says("Fix:")
		}
	}
	u.hone("top", "pyroscope-dotnet-function-id-0.pb").says("flat%")
	u.hone("top", "pyroscope-dotnet-labels.pb").says("lock_time, is all zero")
}

func TestFiltersAndMergingEqualPprof(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus", "pprof"))
	const heap = "parca-go-allocs.pb.gz"
	for _, flags := range [][]string{{"-focus=compress"}, {"-ignore=compress", "-hide=^net/"}, {"-focus=http", "-hide=prometheus"}} {
		u.agreesWithPprof(append(flags, heap), append(flags, heap))
	}
	u.agreesWithPprof([]string{"--tag=bytes=1kb:64kb", "--metric=alloc_objects", heap}, []string{"-tagfocus=bytes=1kb:64kb", heap})
	parts := []string{"parca-go-cpu-conprof-1.pb.gz", "parca-go-cpu-conprof-2.pb.gz"}
	u.agreesWithPprof(parts, parts)
}
