package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

// expectation is a "// want KIND [allocs=N] [bytes=N] [lines=N] "phrase"..." comment. With
// "not" in place of "want", there must be no such finding.
type expectation struct {
	file, function, text string
	line                 int
	forbids              bool
}

// isOn accepts any line of a function for a comment on its heading.
func (e expectation) isOn(f finding.Finding) bool {
	if e.function != "" {
		return strings.HasSuffix(f.Function, "."+e.function)
	}
	return slices.ContainsFunc(finding.ByLine([]finding.Finding{f}), func(line finding.Finding) bool {
		return strings.HasSuffix("/"+line.File, "/"+e.file) && line.Line == e.line
	})
}

func (e expectation) matches(f finding.Finding) bool {
	if !e.isOn(f) || string(f.Kind) != strings.Fields(e.text)[0] {
		return false
	}
	if lines := regexp.MustCompile(`lines=(\d+)`).FindStringSubmatch(e.text); lines != nil && lines[1] != strconv.Itoa(1+len(f.Related)) {
		return false
	}
	for _, figure := range regexp.MustCompile(`(allocs|bytes)=([\d.]+)`).FindAllStringSubmatch(e.text, -1) {
		want, _ := strconv.ParseFloat(figure[2], 64)
		// Tiny objects also bear the unused ends of the blocks that they share.
		if figure[1] == "allocs" && (!near(*f.Allocs, want, 0.011) || !f.AllocsExact) || figure[1] == "bytes" && !near(*f.Bytes, want, 0.15) {
			return false
		}
	}
	told := f.Cause + " " + f.Advice
	for _, step := range f.Evidence {
		told += fmt.Sprintf(" %s:%d %s", step.File, step.Line, step.Text)
	}
	return !slices.ContainsFunc(regexp.MustCompile(`"(\\.|[^"])*"`).FindAllString(e.text, -1), func(quoted string) bool {
		phrase, _ := strconv.Unquote(quoted)
		return !strings.Contains(told, phrase)
	})
}

func expectationsIn(t *testing.T, dir string) (all []expectation) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(os.DirFS(dir), path)
		for i, line := range strings.Split(string(content), "\n") {
			function := ""
			if heading := regexp.MustCompile(`^func (\w+)\(.*\{ // `).FindStringSubmatch(line); heading != nil {
				function = heading[1]
			}
			for _, comment := range strings.Split(line, " // ")[1:] {
				if verb, text, _ := strings.Cut(comment, " "); verb == "want" || verb == "not" {
					all = append(all, expectation{path, function, text, i + 1, verb == "not"})
				}
			}
		}
		return err
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("no expectations in %s: %v", dir, err)
	}
	return all
}

func checkExpectations(t *testing.T, expectations []expectation, findings []finding.Finding) {
	t.Helper()
	for _, e := range expectations {
		if slices.ContainsFunc(findings, e.matches) == e.forbids {
			var there []string
			for _, f := range findings {
				if e.isOn(f) {
					there = append(there, fmt.Sprintf("%s on %d lines: %s %v %s", f.Kind, 1+len(f.Related), f.Cause, f.Evidence, f.Advice))
				}
			}
			t.Errorf("%s:%d: forbidden: %v; %s\ngot %s", e.file, e.line, e.forbids, e.text, strings.Join(there, "\n    "))
		}
	}
}

func checkAddsUp(t *testing.T, target finding.Target) {
	t.Helper()
	var allocs, bytes, cpu float64
	keys := map[string]bool{}
	for _, f := range target.Findings {
		allocs, bytes, cpu = allocs+finding.Value(f.Allocs), bytes+finding.Value(f.Bytes), cpu+finding.Value(f.CPUShare)
		if keys[f.Key] {
			t.Errorf("%s: two findings have the key %s", target.Name, f.Key)
		}
		keys[f.Key] = true
	}
	// What goroutines and timers allocate differs from one run to the next.
	if want := target.Measured; finding.Value(want["allocs/op"]) >= 1 && finding.Value(target.WaitShare) < 0.5 && (!near(allocs, *want["allocs/op"], 0.02) || !near(bytes, *want["B/op"], 0.02)) {
		t.Errorf("%s: the lines add up to %v allocs and %v B, but the totals are %v and %v", target.Name, allocs, bytes, *want["allocs/op"], *want["B/op"])
	}
	if cpu != 0 && !near(cpu, 1, 0.002) {
		t.Errorf("%s: the CPU shares add up to %v", target.Name, cpu)
	}
}

// Each rule has a fixture beside it. It is a benchmark unless a "// fixture:" comment in its cases.go gives another command.
func TestRules(t *testing.T) {
	fixtures, _ := filepath.Glob("../internal/rules/*/*/testdata")
	folders, _ := filepath.Glob("../internal/rules/*/*/*.go")
	for _, file := range folders {
		if !slices.Contains(fixtures, filepath.Join(filepath.Dir(file), "testdata")) {
			t.Errorf("%s has no fixture beside it", file)
		}
	}
	eachToolchain(t, func(t *testing.T, env ...string) {
		for _, dir := range fixtures {
			t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) {
				u := in(t, dir).with(env...)
				cases, command := u.read("cases.go"), "bench -benchtime=200ms"
				if given := regexp.MustCompile(`(?m)^// fixture: ((?:bench|run|test).*)`).FindStringSubmatch(cases); given != nil {
					command = given[1]
				}
				// Those that rest on shares of time have the machine to themselves.
				isSampled := !strings.HasSuffix(command, "x")
				if !isSampled {
					t.Parallel()
				} else if flag.Lookup("test.run").Value.String() == "" {
					testenv.Slow(t, "this needs the machine to itself; it also runs when -run names it")
				}
				if strings.HasPrefix(command, "bench") {
					command += " -count=1 -cpu=2"
				}
				args := append(strings.Fields(command), ".", "--json")
				measured := u.hone(args...)
				findings, expectations := findingsOf(measured.report()), expectationsIn(t, dir)
				// Samples can leave a small cost under a threshold by chance, so a miss gets a second measurement. A false finding does not.
				unmet := slices.DeleteFunc(slices.Clone(expectations), func(e expectation) bool { return slices.ContainsFunc(findings, e.matches) != e.forbids })
				if isSampled && len(unmet) > 0 && !slices.ContainsFunc(unmet, func(e expectation) bool { return e.forbids }) {
					t.Logf("measuring again for %v", unmet)
					measured = u.hone(args...)
					findings = findingsOf(measured.report())
				}
				checkExpectations(t, expectations, findings)
				for _, target := range measured.report().Targets {
					checkAddsUp(t, target)
				}
				for _, f := range findings {
					if strings.Contains(cases, "// fixture: every allocation is marked") && *f.Allocs > 0.1 && f.File != "" &&
						!slices.ContainsFunc(expectations, func(e expectation) bool { return !e.forbids && e.matches(f) }) {
						t.Errorf("%s:%d: unexpected %s, %v allocs, %v B: %s", f.File, f.Line, f.Kind, *f.Allocs, *f.Bytes, f.Cause)
					}
				}
				// With another cache, the findings are worked out again from the stored run.
				if again := u.with("HONE_CACHE="+t.TempDir()).hone("why", "--json"); again.stdout != measured.stdout {
					t.Errorf("hone why does not repeat what was said:\n%s", udiff.Unified("measured", "why", measured.stdout, again.stdout))
				}
			})
		}
	})
}

func TestExampleHandlerLeadsWithItsPattern(t *testing.T) {
	t.Parallel()
	findings := in(t, "..").hone("bench", "./examples/handler", "-count=1", "--json").target("BenchmarkWelcome").Findings
	if first := findings[0]; first.Kind != finding.RepeatedSetup || !strings.Contains(first.Source, "regexp.MatchString") {
		t.Errorf("the first finding is %+v", first)
	}
	for _, kind := range []finding.Kind{finding.Harness, finding.StringBuild, finding.Formatting, finding.Boxing, finding.LibraryAlloc} {
		if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Kind == kind && *f.Allocs > 0.5 }) {
			t.Errorf("there is no %s finding", kind)
		}
	}
}

func TestExampleStreamShowsBothEscapesAndThenTheSize(t *testing.T) {
	t.Parallel()
	example := in(t, "../examples/stream")
	source := example.read("redact.go")
	u := inModule(t, "redact.go", source, "redact_test.go", example.read("redact_test.go"))
	allocating := func() (kinds []finding.Kind) {
		for _, f := range u.hone("bench", "-benchtime=1000x", "-count=1", "--json").target("BenchmarkRedact").Findings {
			if *f.Allocs > 0.5 {
				kinds = append(kinds, f.Kind)
			}
		}
		return kinds
	}
	if got := allocating(); !slices.Equal(got, []finding.Kind{finding.Escape, finding.Escape}) {
		t.Errorf("before the edit: %v", got)
	}
	u.hone("why").says("made in bytes.NewReader", "passed to io.ReadFull", "reaches r.Read")
	u.write("redact.go", strings.NewReplacer(
		"io.ReadFull(input, window[filled:])", "input.Read(window[filled:])", "err != nil", "err == io.EOF || filled+n < len(window)").Replace(source))
	if got := allocating(); !slices.Equal(got, []finding.Kind{finding.VariableSize}) {
		t.Errorf("after the edit: %v", got)
	}
	u.hone("why", "--base", "@1").says("Since the base", "`input := bytes.NewReader(text)` stopped allocating")
	u.hone("list", "Redact", "@1", "--metric", "alloc_objects").says("io.ReadFull(input").lacks("input.Read", "warning")
	u.hone("top", "--base", "@1", "--metric", "alloc_objects").says("2 → 1 (-50%) per op", "gone")
}
