package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

const waitingTests = `package waits

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

const pause = 400 * time.Millisecond

var mode string

func TestSleeps(t *testing.T) { // want serial-tests "t.Parallel()" "must stay serial"
	time.Sleep(2 * pause) // want sleep "TestSleeps" "synctest"
}

func TestPolls(t *testing.T) {
	var done atomic.Bool
	time.AfterFunc(pause, func() { done.Store(true) })
	for !done.Load() {
		time.Sleep(pause / 8) // want sleep "polls" "synctest"
	}
}

func TestDeadline(t *testing.T) {
	t.Setenv("MODE", "x")
	ctx, cancel := context.WithTimeout(t.Context(), pause)
	defer cancel()
	<-ctx.Done() // want sleep "synctest"
}

func TestServer(t *testing.T) {
	mode = "served"
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		time.Sleep(pause) // want sleep "TestServer" // not sleep "synctest"
	}))
	defer server.Close()
	reply, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
}

func TestFile(t *testing.T) {
	t.Chdir(t.TempDir())
	os.WriteFile("f", nil, 0o666)
	time.Sleep(pause) // want sleep // not sleep "synctest"
}

func TestParallel(t *testing.T) {
	for _, name := range []string{"a", "b"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			time.Sleep(pause) // want sleep "t.Parallel before it" // not serial-tests
		})
	}
}

func TestParent(t *testing.T) {
	mode = "parent"
	time.Sleep(pause) // want sleep // not sleep "synctest"
	t.Run("child", func(*testing.T) {})
}

func TestAsksForTime(t *testing.T) {
	mode = "asking"
	t.Deadline()
	time.Sleep(pause) // want sleep // not sleep "synctest"
}
`

const computingTests = `package computes

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func stretch(seed string) [32]byte {
	sum := sha256.Sum256([]byte(seed))
	for range 1_500_000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum
}

func newKey(t *testing.T) [32]byte {
	return stretch("key") // want repeated-setup "newKey" "sync.OnceValue"
}

func TestA(t *testing.T) { t.Log(newKey(t)) } // not serial-tests
func TestB(t *testing.T) { t.Log(newKey(t)) }
func TestC(t *testing.T) { t.Log(newKey(t)) }
func TestD(t *testing.T) { t.Log(newKey(t)) }

func TestSkipped(t *testing.T) { t.Skip() }

func FuzzSeeds(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(*testing.T, int) {})
}

func Example() {
	fmt.Println("hello")
	// Output: hello
}
`

func testNamed(t *testing.T, report finding.Report, name string) finding.Test {
	t.Helper()
	i := slices.IndexFunc(report.Tests, func(test finding.Test) bool { return test.Name == name })
	if i < 0 {
		t.Fatalf("there is no test %s in %+v", name, report.Tests)
	}
	return report.Tests[i]
}

func TestSuiteSaysWhereTheTimeGoes(t *testing.T) {
	t.Parallel()
	u := inModule(t, "computes/computes_test.go", computingTests, "waits/waits_test.go", waitingTests, "none/none.go", "package none\n")
	measured := u.hone("test", "./...", "--json", "-p=1")
	report := measured.report()
	checkExpectations(t, expectationsIn(t, u.dir), findingsOf(report))
	// On a busy machine, TestParallel too waits long enough to be named.
	mayBeParallel := regexp.MustCompile(`^Test(Sleeps|Polls)(, | and )Test(Sleeps|Polls)( and TestParallel)? run one after another`)
	for _, f := range findingsOf(report) {
		if f.Kind == finding.SerialTests && !mayBeParallel.MatchString(f.Cause) {
			t.Errorf("no other tests may be parallel: %s", f.Cause)
		}
	}
	if len(report.Targets) != 2 || report.Suite.Last.Package != "example.com/m/waits" {
		t.Errorf("the targets are %d, and the last is %+v", len(report.Targets), report.Suite.Last)
	}
	for _, target := range report.Targets {
		share := 0.0
		for _, f := range target.Findings {
			share += finding.Value(f.LatencyShare)
		}
		if m := target.Measured; *m["compile_ns"] <= 0 || *m["link_ns"] <= 0 || *m["real_ns"] <= 0 || share > 1.001 {
			t.Errorf("%s has the shares %v, and a time that is missing:\n%s", target.Name, share, measured.stdout)
		}
	}
	if sleeps, computes := testNamed(t, report, "TestSleeps"), testNamed(t, report, "TestA"); sleeps.WallNS < 800e6 || *sleeps.CPUNS > sleeps.WallNS/5 || *computes.CPUNS < 20e6 {
		t.Errorf("wrong times: %d of %d, and %d", *sleeps.CPUNS, sleeps.WallNS, *computes.CPUNS)
	}
	// go's own figure for a test leaves out its parallel subtests.
	if parent, child := testNamed(t, report, "TestParallel"), testNamed(t, report, "TestParallel/a"); parent.WallNS < 400e6 || parent.Parallel || !child.Parallel {
		t.Errorf("%+v, %+v", parent, child)
	}
	for name, status := range map[string]string{"TestSkipped": "skipped", "FuzzSeeds": "ok", "Example": "ok"} {
		if test := testNamed(t, report, name); test.Status != status || test.CPUNS == nil {
			t.Errorf("%+v", test)
		}
	}

	u.hone("why").says("compile link vet run", "example.com/m/waits ends last", "TestSleeps", "of waits.test", "Next: hone list")
	u.hone("top").says("sha256")
	u.hone("top", "--metric", "wall", "--tag", "test=TestServer").says("time.Sleep").lacks("TestSleeps")
	u.hone("list", "TestSleeps", "--bench", "waits.test", "--metric", "wall").says("time.Sleep(2 * pause)")
	u.hone("disasm", "stretch", "--bench", "computes").says("CALL")
	u.hone("top", "--metric", "alloc_space")
	u.hone("flame", "-o", "flame.svg")
	u.hone("web", "-o", "page.html")
	u.hone("runs").says("test")
}

func TestSuiteNamesNoSynctestUnderAnOldGoLine(t *testing.T) {
	t.Parallel()
	u := inModule(t, "go.mod", "module example.com/m\n\ngo 1.22\n", "m_test.go", `package m

import ("testing"; "time")

func TestSleeps(t *testing.T) { time.Sleep(300 * time.Millisecond) }
`)
	u.hone("test").says("sleep", "It holds up TestSleeps").lacks("synctest", "t.Parallel")
	u.hone("test", "--wall=false").says("TestSleeps").lacks("It holds up")
}

func TestSuiteKeepsTheOutcomeOfGoTest(t *testing.T) {
	t.Parallel()
	test := func(pkg, body string) string {
		return "package " + pkg + "\n\nimport (\"fmt\"; \"testing\"; \"time\")\n\nvar _, _ = time.Now, fmt.Sprint\n\nfunc TestFirst(t *testing.T) {}\n\nfunc TestIt(t *testing.T) {\n" + body + "\n}\n"
	}
	u := inModule(t,
		"fails/m_test.go", test("fails", `if !testing.Short() { t.Error("not as hoped") }`), "fails/m.go", "package fails\n\nfunc F() { F() }\n",
		"panics/m_test.go", test("panics", `panic("gone wrong")`),
		"hangs/m_test.go", test("hangs", `time.Sleep(time.Hour)`),
		"unbuilt/m_test.go", test("unbuilt", `missing()`),
		"unvetted/m_test.go", test("unvetted", `fmt.Printf("%d", "text")`),
		"none/none.go", "package none\n")
	u.exits(1, "test", "./fails", "./panics", "./unbuilt", "./unvetted").says(
		"of which 2 failed", "--- FAIL: TestIt", "not as hoped", "gone wrong", "undefined: missing", "wrong type string")
	report := u.exits(1, "test", "./hangs", "-timeout=2s", "--json").report()
	if hung := testNamed(t, report, "TestIt"); hung.Status != "timeout" || hung.WallNS < 1e9 || report.Targets[0].Findings[0].Kind != finding.Sleep {
		t.Errorf("%+v\n%+v", hung, report.Targets[0])
	}
	report = u.hone("test", "./fails", "-short", "-run", "It", "-count=3", "-coverprofile=c.out", "-cpuprofile=cpu.pprof", "-trace=trace.out", "--json").report()
	if len(report.Tests) != 1 || report.Tests[0].Runs != 3 || report.Targets[0].Measured["coverage"] == nil || !strings.HasPrefix(u.read("c.out"), "mode:") ||
		u.read("cpu.pprof") == "" || !strings.HasPrefix(u.read("trace.out"), "go 1.") {
		t.Errorf("%+v", report)
	}
	u.hone("test", "./none").says("no test files")
	u.exits(1, "test", "./nowhere").says("nowhere")
	u.exits(2, "test", "-c").says("no use for -c")
	u.exits(2, "test", "-count=many", "./fails").says("many")
}

const waryTests = `package m

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"testing"
)

func TestSeesNoAgent(t *testing.T) {
	stacks := make([]byte, 1<<20)
	if all := string(stacks[:runtime.Stack(stacks, true)]); strings.Count(all, "\n\ngoroutine ") != 1 || trace.IsEnabled() {
		t.Error(all)
	}
	if env := strings.Join(os.Environ(), " "); strings.Contains(env, "HONE_TESTS") || strings.HasPrefix(t.TempDir(), os.Getenv("HONE_DIR")) {
		t.Error(env)
	}
}

func TestRunsItself(t *testing.T) {
	if out, err := exec.Command(os.Args[0], "-test.run=NoAgent").CombinedOutput(); err != nil {
		t.Errorf("%s", out)
	}
}

func TestProfilesItself(t *testing.T) {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Error(err)
	}
	pprof.StopCPUProfile()
	if err := trace.Start(io.Discard); err != nil {
		t.Error(err)
	}
	trace.Stop()
}
`

func TestSuiteLeavesWaryTestsPassing(t *testing.T) {
	t.Parallel()
	eachToolchain(t, func(t *testing.T, env ...string) {
		inModule(t, "m_test.go", waryTests).with(env...).hone("test").says("3 tests", "a CPU profile of its own", "an execution trace of its own")
	})
}

func TestSuiteCountsWithProbes(t *testing.T) {
	testenv.Slow(t, "it builds and runs the tests twice")
	u := inModule(t, "m.go", `package m

func Missing(known []int, n int) (missing int) {
	for wanted := range n {
		if !has(known, wanted) {
			missing++
		}
	}
	return missing
}

func has(list []int, wanted int) bool {
	for _, v := range list {
		if v == wanted {
			return true
		}
	}
	return false
}
`, "m_test.go", "package m\n\nimport \"testing\"\n\nfunc TestMissing(t *testing.T) { t.Log(Missing(make([]int, 20_000), 150_000)) }\n")
	u.hone("test", "--probes").says("linear-search", "20,000")
}

func TestSuiteKeepsWhatItHadAtCtrlC(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", `package m

import ("testing"; "time")

func TestFirst(t *testing.T) {}

func TestHangs(t *testing.T) {
	time.Sleep(3 * time.Minute)
}
`)
	cmd := u.command(honeBinary, "test", "--json", "-v")
	echoed, err := os.Create(filepath.Join(t.TempDir(), "echoed"))
	if cmd.Stderr = echoed; err != nil || cmd.Start() != nil {
		t.Fatal(err)
	}
	defer echoed.Close()
	await(t, "the second test", func() bool { text, _ := os.ReadFile(echoed.Name()); return strings.Contains(string(text), "TestHangs") })
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Skip(err)
	}
	if report := u.finish(cmd, 130).report(); !report.Incomplete || testNamed(t, report, "TestFirst").Status != "ok" || testNamed(t, report, "TestHangs").Status != "interrupted" {
		t.Errorf("%+v", report)
	}
}
