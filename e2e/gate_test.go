package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/testenv"
)

const twoFunctions = `package m
const times = 1
var sink *[4]int
func Edited() { sink = new([4]int) }
func Left() { for range times { sink = new([4]int) } }`

const twoBenchmarks = `package m
import "testing"
func BenchmarkEdited(b *testing.B) { for b.Loop() { Edited() } }
func BenchmarkLeft(b *testing.B) { b.Run("sub", func(b *testing.B) { for range b.N { Left() } }) }`

var oneFunctionEdited = strings.Replace(twoFunctions, "Edited() {", "Edited() { sink = new([4]int);", 1)

func allocationVerdicts(c compare.Comparison) (verdicts string) {
	for _, row := range c.Rows {
		if row.Unit == "allocs/op" {
			verdicts += strings.TrimSpace(fmt.Sprintf("%s %.0f→%.0f %s %s", row.Name, *row.Base, *row.Value, row.Verdict, row.Note)) + "; "
		}
	}
	return verdicts
}

func TestABSkipsOnlyWhatAChangeCannotReach(t *testing.T) {
	t.Parallel()
	u := inRepository(t, "m.go", twoFunctions, "m_test.go", twoBenchmarks)
	ab := func(want string, args ...string) compare.Comparison {
		t.Helper()
		c := u.comparison(append([]string{"ab", "--budget=1ms", "-benchtime=1000x", "--explain=false"}, args...)...)
		if got := allocationVerdicts(c); got != want {
			t.Errorf("%v:\n got %s\nwant %s", args, got, want)
		}
		return c
	}
	u.write("m.go", oneFunctionEdited, "stray.txt", "not an input")
	const skipped = "Edited 1→2 worse; Left/sub 1→1 same the change cannot reach it; "
	for _, row := range ab(skipped).Rows {
		if row.Name == "Left/sub" && (!row.Unreached || row.Verdict != compare.Same || *row.Base <= 0 || *row.Value != *row.Base || *row.Change != 0 || row.N != 1) {
			t.Errorf("got %+v", row)
		}
	}
	if got := allocationVerdicts(u.comparison("compare", "@last")); got != skipped {
		t.Errorf("the stored run gives %s", got)
	}
	ab("Edited 1→2 worse; Left/sub 1→1 same; ", "--all")
	ab("Edited 2→2 same; Left/sub 1→1 same; ", "--env=GOGC=400")
	u.write("m.go", strings.Replace(twoFunctions, "times = 1", "times = 3", 1))
	ab("Edited 1→1 same; Left/sub 1→3 worse; ")
}

func TestStretchesAreTimedOnlyWhereTheyStandForTheBenchmark(t *testing.T) {
	testenv.Slow(t, "it measures many rounds")
	eachToolchain(t, func(t *testing.T, env ...string) {
		t.Parallel()
		u := inRepository(t, "m_test.go", `package m
import "testing"
var sum int
func work() { for i := range 100 { sum += i } }
func BenchmarkLoop(b *testing.B) {
	count := 0
	for b.Loop() { work(); count++ }
	if count != b.N { b.Fatal(count, b.N) }
}
func BenchmarkN(b *testing.B) { for range b.N { work() } }
func BenchmarkParallel(b *testing.B) { b.RunParallel(func(pb *testing.PB) { for pb.Next() {} }) }
func BenchmarkReports(b *testing.B) { for range b.N { work() }; b.ReportMetric(5, "ns/op") }`).with(env...)
		u.hone("ab", "--count=8", "--explain=false")
		var stored run.Run
		if err := json.Unmarshal([]byte(in(t, u.store).read("runs/1/manifest.json")), &stored); err != nil {
			t.Fatal(err)
		}
		timed := map[string]bool{}
		for _, target := range stored.Targets {
			for _, sample := range target.Samples {
				if q := sample.Quiet; q != nil && q.Fastest > q.Own/5 && q.Fastest < q.Own*5 {
					timed[target.Name] = true
				}
			}
		}
		if len(timed) != 2 || !timed["BenchmarkLoop"] || !timed["BenchmarkN"] {
			t.Errorf("stretches were timed for %v", timed)
		}
	})
}

// actionStep runs the action's one step as a runner would, with the defaults and variables that action.yml gives it.
func (u *user) actionStep(status int, values map[string]string) (o outcome, summary string) {
	u.Helper()
	root, _ := filepath.Abs("..")
	action := in(u, root).read("action.yml")
	for _, input := range regexp.MustCompile(`(?m)^  ([\w-]+):\n.*\n    default: "?(.*?)"?$`).FindAllStringSubmatch(action, -1) {
		if _, given := values["inputs."+input[1]]; !given {
			values["inputs."+input[1]] = input[2]
		}
	}
	runner := filepath.Join(u.store, "runner")
	testenv.WriteFiles(u, runner, "summary", "")
	step := u.with("GITHUB_ACTION_PATH="+root, "RUNNER_TEMP="+runner, "GITHUB_PATH="+filepath.Join(runner, "path"), "GITHUB_STEP_SUMMARY="+filepath.Join(runner, "summary"))
	for _, variable := range regexp.MustCompile(`(?m)^        ([A-Z_]+): \$\{\{ (\S+)`).FindAllStringSubmatch(action, -1) {
		step = step.with(variable[1] + "=" + values[variable[2]])
	}
	_, script, _ := strings.Cut(action, " run: ")
	cmd := step.command(testenv.Tool(u, "bash"), "-e", "-c", script)
	if err := cmd.Start(); err != nil || strings.Contains(script, "${{") {
		u.Fatalf("%s: %v", script, err)
	}
	return step.finish(cmd, status), in(u, runner).read("summary")
}

func TestTheActionGatesAShallowCheckout(t *testing.T) {
	t.Parallel()
	testenv.Slow(t, "it builds hone")
	origin := inRepository(t, "m.go", twoFunctions, "m_test.go", twoBenchmarks)
	origin.git("branch", "base")
	origin.write("m.go", oneFunctionEdited)
	origin.commit()
	u := in(t, t.TempDir())
	u.git("clone", "-q", "--depth=1", "file://"+origin.dir, ".")
	u = u.with("CGO_ENABLED=0", "GITHUB_SHA="+strings.TrimSpace(u.git("rev-parse", "HEAD")))

	o, summary := u.with("GITHUB_EVENT_NAME=pull_request").actionStep(1, map[string]string{"inputs.budget": "1ms", "inputs.args": "--benchtime\n1000x\n"})
	o.says("title=Regression in Edited::")
	if !strings.Contains(summary, "| **worse** | Edited | 1 | 2 |") || !strings.Contains(summary, "the change cannot reach it") {
		t.Errorf("the summary is:\n%s", summary)
	}
	u = u.with("GITHUB_EVENT_NAME=push")
	_, summary = u.actionStep(0, map[string]string{
		"inputs.against": "origin/base", "inputs.bench": "Left|$(touch expanded)", "inputs.all": "true", "inputs.budget": "1ms", "inputs.args": "--benchtime=1000x",
	})
	if _, err := os.Stat(filepath.Join(u.dir, "expanded")); err == nil || !strings.Contains(summary, "| same | Left/sub | 1 | 1 |") || strings.Contains(summary, "cannot reach") {
		t.Errorf("%v; the summary is:\n%s", err, summary)
	}
	o, _ = u.actionStep(0, map[string]string{"github.event.pull_request.base.sha": strings.Repeat("0", 40)})
	o.says("speed is not compared")
	o, _ = u.actionStep(2, map[string]string{"inputs.against": "nowhere"})
	o.says("cannot be fetched")
}

// BenchmarkGateBesideAll changes one function in a module of 200 benchmarks. Measuring them all takes over half
// an hour, so it is interrupted once it has taken ten times as long as the gate: "all-finished" should be 0.
func BenchmarkGateBesideAll(b *testing.B) {
	const packages, each = 4, 50
	var files []string
	for p := range packages {
		code, benchmarks := "package p\nvar Sink int\n", "package p\nimport \"testing\"\n"
		for i := range each {
			code += fmt.Sprintf("func F%d() { for i := range %d { Sink += i * i } }\n", i, 100+i)
			benchmarks += fmt.Sprintf("func BenchmarkF%d(b *testing.B) { for b.Loop() { F%[1]d() } }\n", i)
		}
		files = append(files, fmt.Sprintf("p%d/p.go", p), code, fmt.Sprintf("p%d/p_test.go", p), benchmarks)
	}
	u := inRepository(b, files...)
	u.write(files[0], strings.Replace(files[1], "range 100 ", "range 200 ", 1))
	args := []string{"check", "./...", "--against=HEAD", "--json"}
	for b.Loop() {
		began := time.Now()
		report := decode[check.Report](u.exits(1, args...))
		gate, measured := time.Since(began), 0.0
		for _, row := range report.Comparison.Rows {
			if row.Unit == "ns/op" && !row.Unreached {
				measured++
			}
		}
		all := u.start(append(args, "--all")...)
		limit := time.AfterFunc(10*gate, func() { _ = all.Process.Signal(os.Interrupt) })
		_ = all.Wait()
		finished := 0.0
		if limit.Stop() {
			finished = 1
		}
		b.ReportMetric(gate.Seconds(), "gate-s")
		b.ReportMetric(measured, "measured")
		b.ReportMetric(finished, "all-finished")
	}
}
