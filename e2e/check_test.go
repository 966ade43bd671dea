package e2e

import (
	"encoding/xml"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/testenv"
)

// withRaceDetector needs a C compiler.
func (u *user) withRaceDetector() *user {
	if _, err := exec.LookPath("gcc"); err != nil {
		testenv.Tool(u, "cc")
	}
	return u.with("CGO_ENABLED=1")
}

func (u *user) check(status int, args ...string) check.Report {
	u.Helper()
	return decode[check.Report](u.exits(status, append([]string{"check", "--json"}, args...)...))
}

const racyCode = `package m

import "bytes"

var (
	hits int
	page bytes.Buffer
)

func Hit() { hits++ }

func Write() { page.Reset() }

func Read() int { return page.Len() }
`

const racyTests = `package m

import (
	"sync"
	"testing"
)

func together(a, b func()) {
	var both sync.WaitGroup
	both.Go(a)
	both.Go(b)
	both.Wait()
}

func TestBuffer(t *testing.T)      { together(Write, func() { Read() }) }
func TestBufferAgain(t *testing.T) { together(func() { Read() }, func() { Write() }) }
func TestAlone(t *testing.T)       { Hit() }

func spread(b *testing.B, work func()) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work()
		}
	})
}

func BenchmarkHit(b *testing.B)    { spread(b, Hit) }
func BenchmarkSerial(b *testing.B) { b.Fatal("this one is not parallel") }
`

func TestCheckTellsEachRaceOnceInTheUsersLines(t *testing.T) {
	t.Parallel()
	u := inModule(t, "sub dir/go.mod", "module example.com/m\n\ngo 1.26\n", "sub dir/m.go", racyCode, "sub dir/m_test.go", racyTests).withRaceDetector()
	u.git("init", "-q")
	u.dir += "/sub dir"
	r := u.check(1, "-race", "-cover", "-count=2")
	var races []string
	for _, race := range r.Races {
		races = append(races, race.File+":"+strconv.Itoa(race.Line)+" "+race.Other.File+":"+strconv.Itoa(race.Other.Line)+" "+race.Inside)
	}
	if want := []string{"m.go:10 m.go:10 ", "m.go:12 m.go:14 bytes.(*Buffer).Reset"}; r.OK || !slices.Equal(races, want) || r.ParallelBenchmarks != 1 {
		t.Errorf("the races are %q, want %q, in %+v", races, want, r)
	}
	u.exits(1, "check", "--format=github", "--summary=summary.md").says("::error file=sub dir/m.go,line=10,title=Data race::").lacks("not parallel")
	if summary := u.read("summary.md"); !strings.Contains(summary, "| **FAIL** | Races | 2 races") {
		t.Errorf("the summary is:\n%s", summary)
	}
	u.hone("check", "-run=Alone", "--bench=Serial").says("no race observed in 1 test and 0 parallel benchmarks")
	u.with("CGO_ENABLED=0").hone("check").says("race detector cannot run here", "CGO_ENABLED=1").lacks("no race observed")
}

func TestCheckNamesEveryWayOfFailing(t *testing.T) {
	t.Parallel()
	test := func(body string) string {
		return "package p\n\nimport (\"os\"; \"testing\"; \"time\")\n\nvar _, _ = os.Exit, time.Sleep\n\n" + body
	}
	u := inModule(t,
		"plain/p_test.go", test("func TestSum(t *testing.T) {\n\tt.Run(\"odd\", func(t *testing.T) { t.Error(\"100% <wrong>\\n::stop-commands::x\") })\n}\nfunc TestFine(t *testing.T) {}"),
		"panics/p_test.go", test("func TestPanics(t *testing.T) { var m map[int]int; m[0] = 1 }"),
		"exits/p_test.go", test("func TestExits(t *testing.T) { os.Exit(3) }"),
		"hangs/p_test.go", test("func TestHangs(t *testing.T) { time.Sleep(time.Hour) }"),
		"setup/p_test.go", test("func TestMain(m *testing.M) { println(\"no database\"); os.Exit(1) }"),
	).with("CGO_ENABLED=0")
	r := u.check(1, "./...", "--timeout=1s")
	want := []string{"TestExits", "TestHangs", "TestPanics", "TestSum", "TestSum/odd", "example.com/m/setup"}
	if !slices.Equal(slices.Sorted(slices.Values(r.FailedTests)), want) || r.Coverage != nil {
		t.Errorf("the failed tests are %q, want %q; coverage is %v", r.FailedTests, want, r.Coverage)
	}
	annotations := u.exits(1, "check", "./plain", "./setup", "--format=github").says("::error file=plain/p_test.go,line=8,", "100%25 <wrong>%0A", "no database").stdout
	if regexp.MustCompile(`(?m)^\s*::stop`).MatchString(annotations) {
		t.Errorf("a test's output became a command:\n%s", annotations)
	}
	u.write("broken/p.go", "package p\n\nfunc f() { undefined() }\n")
	u.exits(2, "check", "./broken").says("does not build", "undefined")
	u.exits(2, "check", "./absent").says("absent")
	u.exits(2, "check", "./plain", "--against=").says("--against is empty")
}

const halfTested = `package m

func Sum(numbers []int) (sum int) {
	if len(numbers) > 100 {
		for _, n := range numbers {
			sum += n % 7 * n % 11 // <hot>
		}
		return sum
	}
	for _, n := range numbers {
		sum += n
	}
	return sum
}

func Cold() int {
	return 1
}
`

const halfTests = `package m

import "testing"

func TestSum(t *testing.T) { Sum([]int{1}) }

func BenchmarkSum(b *testing.B) {
	numbers := make([]int, 1000)
	for b.Loop() {
		Sum(numbers)
	}
}
`

func TestCheckAgreesWithGoOnCoverageAndFollowsHotLinesThroughEdits(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	t.Parallel()
	u := inModule(t, "m.go", halfTested, "m_test.go", halfTests).with("CGO_ENABLED=0")
	r := u.check(0)
	oracle := regexp.MustCompile(`coverage: ([\d.]+)%`).FindStringSubmatch(u.tool("go", "test", "-cover"))
	if got := strconv.FormatFloat(100**r.Coverage, 'f', 1, 64); got != oracle[1] || r.HotRun != nil || !r.OK {
		t.Errorf("coverage is %s, and go says %s, in %+v", got, oracle[1], r)
	}
	u.hone("bench", "-count=1")
	u.write("m.go", "// Two lines more.\n\n"+strings.ReplaceAll(halfTested, "\n", "\r\n"))
	var lines []int
	for _, line := range u.check(0).HotUntested {
		lines = append(lines, line.Line)
	}
	if !slices.Contains(lines, 8) || slices.ContainsFunc(lines, func(line int) bool { return line < 7 || line > 10 }) {
		t.Errorf("the hot, untested lines are %v", lines)
	}
	u.hone("check", "-o", "coverage.html").says("not safe to optimise", "m.go:8")
	page := xml.NewDecoder(strings.NewReader(u.read("coverage.html")))
	page.Strict = false
	text := ""
	for token, err := page.Token(); err == nil; token, err = page.Token() {
		if data, ok := token.(xml.CharData); ok {
			text += string(data)
		}
	}
	if !strings.Contains(text, "// <hot>hot and untested") || !strings.Contains(text, "func Cold() int {") {
		t.Errorf("the page says:\n%s", text)
	}
	u.write("m_test.go", strings.Replace(halfTests, "[]int{1}", "make([]int, 101)", 1))
	u.hone("check").says("tests reach all")
}

func TestCheckFailsOnlyOnAProvedRegression(t *testing.T) {
	testenv.Slow(t, "this measures many rounds")
	t.Parallel()
	const code = "package m\n\nvar kept *[64]byte\n\n//go:noinline\nfunc Work() {\n\tkept = new([64]byte)\n}\n"
	u := inRepository(t, "m.go", code, "m_test.go", "package m\n\nimport \"testing\"\n\nfunc BenchmarkWork(b *testing.B) {\n\tfor b.Loop() {\n\t\tWork()\n\t}\n}\n").with("CGO_ENABLED=0")
	// One round is too few to prove anything of time, and enough for allocations.
	quick := []string{"--against=HEAD", "--budget=1ms", "-benchtime=1000x"}
	u.write("m.go", strings.Replace(code, "\n}", "\n\tkept = new([64]byte) // again\n}", 1))
	r := u.check(1, quick...)
	if len(r.Regressions) != 2 || r.Regressions[1].Unit != "allocs/op" || len(r.FailedTests) != 0 {
		t.Errorf("got %+v", r)
	}
	u.exits(1, append([]string{"check", "--format=github"}, quick...)...).says("::error file=m.go,line=8,title=Regression in", "began to allocate")
	u.hone(append([]string{"check", "--threshold=150%"}, quick...)...).says("no regression proved beyond 150%", "inconclusive")
	u.exits(2, "check", "--against=nowhere").says("nowhere")
}
