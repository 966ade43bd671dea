package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

func (u *user) glob(pattern string) []string {
	u.Helper()
	files, _ := filepath.Glob(filepath.Join(u.dir, pattern))
	if len(files) == 0 {
		u.Fatalf("nothing matches %s", pattern)
	}
	for i := range files {
		files[i], _ = filepath.Rel(u.dir, files[i])
	}
	return files
}

func sumFolded(text string) map[string]float64 {
	sums := map[string]float64{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if i := strings.LastIndexByte(line, ' '); i > 0 && line[0] != '#' {
			if count, err := strconv.ParseFloat(line[i+1:], 64); err == nil {
				sums[line[:i]] += count
			}
		}
	}
	return sums
}

func TestEveryProfileInTheCorpusOpensAndDraws(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus"))
	for _, file := range u.glob("*/*") {
		switch {
		case strings.Contains(file, ".expected.") || strings.HasPrefix(file, "bench"):
		case strings.Contains(file, "jemalloc"):
			u.exits(2, "top", file).says("jemalloc")
		default:
			if flame := checkSVG(t, u.hone("flame", file).stdout); !strings.Contains(flame, "all: ") {
				t.Errorf("the flame graph of %s is empty", file)
			}
			checkSVG(t, u.hone("graph", file).stdout)
		}
	}
}

func TestRawAndLegacyFilesEqualTheirAnswers(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus"))
	for _, answer := range u.glob("legacy/*.expected.txt") {
		if file := strings.TrimSuffix(answer, ".expected.txt"); strings.Contains(file, "java") {
			sameLines(t, file, u.hone("traces", "--json", file).stdout, strings.Replace(u.hone("traces", "--json", answer).stdout, answer, file, 1))
		} else {
			sameLines(t, file, u.hone("pprof", "-raw", "-symbolize=none", file).stdout, u.read(answer))
			sameLines(t, answer, u.hone("pprof", "-raw", "-symbolize=none", answer).stdout, regexp.MustCompile(`Duration: .*\n`).ReplaceAllString(u.read(answer), ""))
		}
	}
	for _, file := range u.glob("legacy/*") {
		if !strings.Contains(file, ".expected.") && !strings.Contains(file, "jemalloc") {
			u.agreesWithPprof([]string{file}, []string{file})
		}
	}
	byLine := func(u *user, file string) string {
		return u.hone("export", "--format=folded", "--by=line", file).stdout
	}
	sameLines(t, "an older layout", byLine(u, "pprof/pprofutils-go-cpu-small.raw.txt"), byLine(u, "pprof/pprofutils-go-cpu-small.pb.gz"))
	for _, file := range []string{"pprof/parca-ebpf-threads.pb.gz", "pprof/pyroscope-python-pyspy.pb", "pprof/pyroscope-rust-cpu.pb.gz"} {
		piped := *u
		piped.stdin = u.hone("pprof", "-raw", file).stdout
		sameLines(t, file, byLine(&piped, "-"), byLine(u, file))
	}
}

func TestPerfAndFoldedFilesEqualTheirAnswers(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus"))
	for _, answer := range u.glob("perf/*.expected.folded") {
		file := strings.Replace(answer, ".expected.folded", ".perf.txt", 1)
		surplus := sumFolded(u.hone("export", "--format=folded", file).lacks("warning").stdout)
		// One answer has a blank for a frame with no symbol, which hone names after its library.
		for stack, count := range sumFolded(strings.ReplaceAll(u.read(answer), ";  ", ";[libc-2.15.so] ")) {
			surplus[stack] -= count
		}
		maps.DeleteFunc(surplus, func(_ string, count float64) bool { return count == 0 })
		// The answers lose the last event of a file that does not end in a blank line.
		var want []float64
		if strings.Contains(file, "vertx") || strings.Contains(file, "iperf") {
			want = []float64{1}
		}
		if !slices.Equal(slices.Collect(maps.Values(surplus)), want) {
			t.Errorf("%s differs from its answer by %.600v", file, fmt.Sprint(surplus))
		}
	}
	u.hone("top", "perf/flamegraph-two-events.perf.txt", "--metric=cycles").says("cycles 111")
	u.hone("top", "perf/speedscope-with-header.perf.txt").says("cpu-clock 136 ms")
	for _, file := range u.glob("folded/*") {
		want := sumFolded(u.read(strings.Replace(file, "utf16-le", "crlf", 1)))
		if got := sumFolded(u.hone("export", "--format=folded", file).stdout); !maps.Equal(got, want) {
			t.Errorf("%s: got %.300v", file, fmt.Sprint(got))
		}
	}
	u.hone("top", "folded/speedscope-stray-lines.folded").says("skipped 3 lines")
	u.hone("top", "folded/inferno-differential.folded").says("333 → 513 (+54%)")
}

type tracesJSON struct {
	Traces []struct {
		Value  float64
		Labels []struct {
			Key, Text string
			Number    int64
		}
		Frames []struct {
			Name, File string
			Line       int
		}
	}
}

func TestGoroutineFilesEqualTheirAnswers(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus", "goroutines"))
	for _, answer := range u.glob("*.expected.json") {
		var want struct {
			Goroutines []struct {
				State string
				Stack []struct {
					Func, File string
					Line       int
				}
			}
		}
		if err := json.Unmarshal([]byte(u.read(answer)), &want); err != nil {
			t.Fatal(err)
		}
		counts := map[string]float64{}
		for _, g := range want.Goroutines {
			counts[fmt.Sprint(g.State, g.Stack)]++
		}
		file := strings.Replace(answer, ".expected.json", ".txt", 1)
		for _, trace := range decode[tracesJSON](u.hone("traces", "--json", "--by=line", "--limit=0", file).lacks("warning:")).Traces {
			counts[fmt.Sprint(trace.Labels[len(trace.Labels)-1].Text, trace.Frames)] -= trace.Value
		}
		for stack, count := range counts {
			if count != 0 {
				t.Errorf("%s lacks %v of %s", file, count, stack)
			}
		}
	}
	u.hone("tags", "gostackparse-wait-minutes.txt").says("wait", "60 s", "IO wait")
	u.hone("tags", "gostackparse-go1.21-created-by.txt").says("created_by", "main.main").lacks("in goroutine")
	u.hone("top", "--by=line", "gostackparse-windows.txt").says("C:/Users/felixge/pprof.go:693")
	u.hone("traces", "profilernotes-debug1.txt").says("goroutine 9", "test_label=test_value time.Sleep main.shortSleepLoop").lacks("unknown", "warning")
}

const programWithTextProfiles = `package main

import ("context"; "os"; "runtime"; "runtime/pprof"; "sync"; "time")

var kept []byte

//go:noinline
func descend(depth int, ready *sync.WaitGroup) {
	if depth == 0 { ready.Done(); select {} }
	descend(depth-1, ready)
}

//go:noinline
func keep() { kept = make([]byte, 8<<20) }

func main() {
	runtime.MemProfileRate = 1
	runtime.SetBlockProfileRate(1)
	var ready sync.WaitGroup
	ready.Add(3)
	pprof.Do(context.Background(), pprof.Labels("job", "a \"b\", c"), func(context.Context) { for range 3 { go descend(200, &ready) } })
	ready.Wait()
	keep()
	<-time.After(10 * time.Millisecond)
	runtime.GC()
	for name, debug := range map[string]int{"goroutine1": 1, "goroutine2": 2, "heap1": 1, "block1": 1} {
		file, _ := os.Create(name)
		pprof.Lookup(name[:len(name)-1]).WriteTo(file, debug)
	}
	panic("the end")
}
`

func TestTextProfilesOfTheRealRuntime(t *testing.T) {
	t.Parallel()
	eachToolchain(t, func(t *testing.T, env ...string) {
		u := inModule(t, "main.go", programWithTextProfiles).with(env...).with("GOTRACEBACK=system", "GODEBUG=tracebacklabels=1")
		u.write("panic", u.finish(u.started("go", "run", "."), 1).stderr)
		for _, file := range []string{"goroutine1", "goroutine2", "panic"} {
			u.hone("peek", "descend", file).says("cum 3 (", "(recursion)")
			u.hone("tags", file, "--focus=descend").says(`3 `, `a "b", c`)
		}
		u.hone("top", "goroutine2").lacks("warning")
		u.hone("top", "panic").says("skipped", "panic: the end")
		u.hone("list", "main.keep", "heap1").says("8 MiB 8 MiB 14 func keep()")
		u.hone("top", "block1").says("delay", "runtime.chanrecv1", "main.main").lacks("unknown")
	})
}

func (u *user) started(program string, args ...string) *exec.Cmd {
	u.Helper()
	cmd := u.command(program, args...)
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	return cmd
}

func TestExports(t *testing.T) {
	t.Parallel()
	u := inModule(t, "a.folded", "main;x;leaf 3\nmain;y 1.5\n", "b.folded", "main;x;leaf 4\nmain;z 2\n", "signed.folded", "main;x -2\nmain;y 5\n")
	u.hone("export", "a.folded", "b.folded", "--format=folded").says("main;x;leaf 7 main;y 1.5 main;z 2")
	u.hone("export", "b.folded", "--base=a.folded", "-o", "diff.folded")
	u.hone("top", "diff.folded").says("3 4 +33% leaf", "gone y", "new z")
	u.hone("export", "a.folded", "-o", "a.pb.gz").says("is rounded")
	u.hone("export", "b.folded", "--ignore=z", "-o", "b.pb.gz").lacks("warning")
	if rows := u.pprofTop("count", "b.pb.gz"); len(rows) != 3 || rows["x"] != [2]float64{0, 4} {
		t.Errorf("pprof reads %v", rows)
	}

	u.hone("export", "a.folded", "-o", "a.speedscope.json")
	scope := decode[struct {
		Shared   struct{ Frames []struct{ Name string } }
		Profiles []struct {
			EndValue float64
			Samples  [][]int
			Weights  []float64
		}
	}](outcome{TB: t, stdout: u.read("a.speedscope.json")})
	if p := scope.Profiles[0]; p.EndValue != 4.5 || !slices.Equal(p.Weights, []float64{3, 1.5}) || scope.Shared.Frames[p.Samples[0][2]].Name != "leaf" {
		t.Errorf("got %+v", scope)
	}
	u.exits(2, "export", "signed.folded", "--format=speedscope").says("negative")
	u.exits(2, "export", "a.folded", "--format=svg").says("pprof, folded, speedscope or callgrind")

	u.hone("export", "b.folded", "--format=callgrind").says("totals: 6")
	u.hone("export", "b.folded", "-o", "callgrind.out")
	if !regexp.MustCompile(`fn=\(\d\) main\n0x0 0 0\ncfl=\ncfn=\(\d\) x\ncalls=1 0x0 0\n\* \* 4\n`).MatchString(u.read("callgrind.out")) {
		t.Errorf("got\n%s", u.read("callgrind.out"))
	}
}
