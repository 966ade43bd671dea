package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/fix"
	"github.com/hone/hone/internal/testenv"
)

// quickly settles a fix by its allocations, which do not vary, and leaves out the race detector.
func (u *user) quickly(status int, args ...string) outcome {
	u.Helper()
	return u.with("CGO_ENABLED=0").exits(status, append([]string{"fix", "--count=1", "-benchtime=200x", "--offers=none"}, args...)...)
}

// exampleFiles returns the names and contents of an example's files, as they would be in a folder.
func exampleFiles(t testing.TB, example, folder string, change *strings.Replacer) (files []string) {
	paths, _ := filepath.Glob(filepath.Join("..", "examples", example, "*.go"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, filepath.Join(folder, filepath.Base(path)), change.Replace(string(content)))
	}
	return files
}

func provedRules(report fix.Report) (rules []string) {
	for _, f := range report.Fixes {
		if f.Verdict == fix.Proved {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

func rowOf(t testing.TB, rows []compare.Row, unit string) compare.Row {
	t.Helper()
	i := slices.IndexFunc(rows, func(row compare.Row) bool { return row.Unit == unit })
	if i < 0 {
		t.Fatalf("there is no %s in %+v", unit, rows)
	}
	return rows[i]
}

func TestFixPrintsAPatchThatGitAppliesAndThenHasNoMore(t *testing.T) {
	testenv.Slow(t, "this builds and tests each fix of several")
	t.Parallel()
	root := inRepository(t, exampleFiles(t, "handler", "shop", strings.NewReplacer("\n", "\r\n"))...)
	u := in(t, filepath.Join(root.dir, "shop"))
	// -run=^$ comes with a pasted go test line, and must not switch off the tests.
	printed := u.quickly(0, "-run=^$", "-bench=Welcome$").says(
		"shop/handler.go:16 compile the pattern once (repeated-setup)", "The tests reach this line.", "together", "without the race detector")
	if changed := root.git("status", "--porcelain"); changed != "" {
		t.Fatalf("without --write, hone changed:\n%s", changed)
	}
	whole := rowOf(t, u.comparison("compare", "@last").Rows, "allocs/op")
	if *whole.Value > *whole.Base/2 {
		t.Errorf("allocations went from %v to %v", *whole.Base, *whole.Value)
	}
	root.stdin = printed.stdout
	root.git("apply")
	if source := u.read("handler.go"); !strings.Contains(source, "var welcomePattern = regexp.MustCompile(") || strings.Count(source, "\n") != strings.Count(source, "\r\n") {
		t.Errorf("after git apply:\n%q", source)
	}
	if again := decode[fix.Report](u.quickly(0, "-bench=Welcome$", "--json")); provedRules(again) != nil || again.Patch != "" || again.Tests.Ran == 0 {
		t.Errorf("a second run gives %+v", again)
	}
}

func TestFixWritesAwayTheLastAllocation(t *testing.T) {
	t.Parallel()
	// The first step of the example: Read is called on the reader itself, and falls short only at the end.
	direct := strings.NewReplacer("io.ReadFull(input, ", "input.Read(", "\t\"io\"\n", "", "err != nil {", "err != nil || filled+n < len(window) {")
	u := inModule(t, exampleFiles(t, "stream", "", direct)...)
	report := decode[fix.Report](u.quickly(0, "--write", "--json"))
	if rules := provedRules(report); !slices.Equal(rules, []string{"stack-buffer"}) || !slices.Equal(report.Written, []string{"redact.go"}) {
		t.Fatalf("%+v", report)
	}
	f, allocs := report.Fixes[0], rowOf(t, report.Rows, "allocs/op")
	if f.File != "redact.go" || f.Line != 15 || f.Tested == nil || !*f.Tested || f.Patch != report.Patch || *allocs.Base < 0.99 || *allocs.Value > 0.01 {
		t.Errorf("%+v\nwith allocations from %v to %v", f, *allocs.Base, *allocs.Value)
	}
	if source := u.read("redact.go"); !strings.Contains(source, "make([]byte, 64)[:size:size]") || !strings.Contains(source, "// The secret can next begin") {
		t.Errorf("redact.go is now:\n%s", source)
	}
}

func TestFixTakesTheStreamFromItsFirstStepToNoAllocation(t *testing.T) {
	testenv.Slow(t, "this builds and tests several fixes")
	t.Parallel()
	u := inModule(t, exampleFiles(t, "stream", "", strings.NewReplacer())...)
	report := decode[fix.Report](u.quickly(0, "--write", "--json"))
	if rules := provedRules(report); !slices.Equal(rules, []string{"direct", "stack-buffer"}) {
		t.Fatalf("%+v", report)
	}
	if allocs := rowOf(t, report.Rows, "allocs/op"); *allocs.Base < 1.99 || *allocs.Value > 0.01 {
		t.Errorf("allocations went from %v to %v", *allocs.Base, *allocs.Value)
	}
	u.tool("go", "test", ".")
}

func TestFixCountsTheTestsOfThePackageThatCallsTheLine(t *testing.T) {
	testenv.Slow(t, "this measures many rounds")
	t.Parallel()
	u := inModule(t, "lib/lib.go", "package lib\n\nimport \"regexp\"\n\nfunc IsWord(s string) bool { return regexp.MustCompile(`^\\w+$`).MatchString(s) }\n",
		"m.go", "package m\n\nimport \"example.com/m/lib\"\n\nfunc Valid() bool { return lib.IsWord(\"a\") }\n",
		"m_test.go", benchmarkOf("m", "Valid", "Valid()")+`func TestValid(t *testing.T) { if !Valid() { t.Fail() } }`)
	u.quickly(0).says("lib/lib.go:5", "The tests reach this line.").lacks("no tests")
}

func TestFixRefusesAPackageWhoseTestsFail(t *testing.T) {
	t.Parallel()
	const source = "package m\n\nimport \"fmt\"\n\nfunc Name(n int) string { return fmt.Sprint(n) }\n"
	u := inModule(t, "m.go", source, "m_test.go", benchmarkOf("m", "Name", "Name(1000)")+`func TestName(t *testing.T) { t.Error("not yet") }`)
	u.quickly(1, "--write").says("the tests of example.com/m already fail", "TestName fails", "not yet")
	if u.read("m.go") != source {
		t.Error("m.go was changed")
	}
	u.exits(2, "fix", "--budget", "1ms").says("--budget 1ms ended before anything could be tried")
	u.exits(2, "fix", "--offers", "lto").says("it takes gogc, pgo")
	u.exits(2, "fix", "--program", honeBinary).says("is an executable, and hone needs its source")
}

func TestFixMeasuresSettingsAndNeverAppliesThem(t *testing.T) {
	testenv.Slow(t, "a build with a profile recompiles the standard library")
	t.Parallel()
	const source = `package main

type node struct{ left, right *node }

var kept *node

func tree(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{tree(depth - 1), tree(depth - 1)}
}

func main() {}
`
	u := inRepository(t, "main.go", source, "main_test.go", benchmarkOf("main", "Tree", "kept = tree(16)"))
	report := decode[fix.Report](u.hone("fix", "--count=1", "--write", "--json", "--budget=20m"))
	var settings []string
	for _, offer := range report.Offers {
		settings = append(settings, offer.Setting)
		if row := rowOf(t, offer.Rows, "ns/op"); row.Label != offer.Setting || runtime.GOOS == "linux" && (offer.BasePeakBytes == nil || offer.PeakBytes == nil) {
			t.Errorf("%+v", offer)
		}
	}
	if changed := u.git("status", "--porcelain"); changed != "" || !slices.Equal(settings, []string{"GOGC=200", "GOGC=400", "default.pgo"}) {
		t.Errorf("hone measured %v, and changed %q", settings, changed)
	}
}

// BenchmarkFixHandler runs hone fix with its defaults. The goals are 3 times the speed, within two minutes.
func BenchmarkFixHandler(b *testing.B) {
	for b.Loop() {
		began := time.Now()
		report := decode[fix.Report](inModule(b, exampleFiles(b, "handler", "", strings.NewReplacer())...).hone("fix", "--json"))
		b.ReportMetric(time.Since(began).Seconds(), "s")
		b.ReportMetric(float64(len(provedRules(report))), "fixes")
		b.ReportMetric(1/(1+*rowOf(b, report.Rows, "ns/op").Change), "speedup")
	}
}
