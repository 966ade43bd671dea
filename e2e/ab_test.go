package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/testenv"
)

func (u *user) git(args ...string) string {
	u.Helper()
	return u.tool(testenv.Tool(u, "git"), append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}, args...)...)
}

func (u *user) commit() {
	u.git("add", "-A")
	u.git("commit", "-qm", "step")
}

func inRepository(t testing.TB, files ...string) *user {
	u := inModule(t, files...)
	u.git("init", "-q")
	u.commit()
	return u
}

func (u *user) comparison(args ...string) compare.Comparison {
	u.Helper()
	return decode[compare.Comparison](u.hone(append([]string{args[0], "--json"}, args[1:]...)...))
}

// allocations runs one round, which is enough for counts that do not vary, and lists them.
func (u *user) allocations(args ...string) string {
	u.Helper()
	var rows []string
	for _, row := range u.comparison(append([]string{"ab", "--count=1", "-benchtime=1000x", "--explain=false"}, args...)...).Rows {
		if row.Unit == "allocs/op" && row.Compared() {
			rows = append(rows, strings.TrimSpace(fmt.Sprintf("%s %s %s: %.0f→%.0f %s", row.Group, row.Name, row.Label, *row.Base, *row.Value, row.Verdict)))
		} else if row.Unit == "allocs/op" {
			rows = append(rows, row.Name+" "+row.Note)
		}
	}
	return strings.Join(rows, "; ")
}

func (u *user) wantAllocations(want string, args ...string) {
	u.Helper()
	if got := u.allocations(args...); got != want {
		u.Errorf("%v:\n got %s\nwant %s", args, got, want)
	}
}

// allocating is a package whose Work allocates as often as an expression says.
func allocating(pkg, imports, times string) string {
	return fmt.Sprintf("package %s\n%s\nvar sink *[4]int\nfunc Work() {\n\tfor range %s {\n\t\tsink = new([4]int)\n\t}\n}\n", pkg, imports, times)
}

func benchmarkOf(pkg, name, body string) string {
	return fmt.Sprintf("package %s\nimport \"testing\"\nfunc Benchmark%s(b *testing.B) { for b.Loop() { %s } }\n", pkg, name, body)
}

func TestABProvesAChangeAndSaysWhy(t *testing.T) {
	t.Parallel()
	const before = `package m
var sink *[4]int
var total int
func helper(n int) { for i := range 50 { total += i * n } }
func Work() {
	sink = new([4]int)
	helper(3)
}`
	u := inRepository(t, "m.go", before, "m_test.go", benchmarkOf("m", "Work", "Work()"))
	u.write("m.go", strings.NewReplacer("package m\n", "package m\n\n// Everything moves down.\nvar kept any\n", "func helper", "//go:noinline\nfunc helper",
		"range 50", "range 2000", "helper(3)", "helper(3)\n\tkept = total + 1000").Replace(before))
	measured := u.exits(1, "ab", "--fail-on=worse", "--budget=5m", "-benchtime=10ms")
	measured.says("Worse: working tree against HEAD", "m.helper: ", "`kept = total + 1000` began to allocate", "helper can no longer be inlined").lacks("sink = new")
	u.hone("compare", "@1").says(strings.Join(strings.Fields(strings.TrimSuffix(measured.stdout, "Saved as @1.\n")), " ")).lacks("not interleaved")

	archive := filepath.Join(t.TempDir(), "run.zip")
	u.hone("runs", "export", "-o", archive)
	elsewhere := in(t, t.TempDir())
	elsewhere.hone("runs", "import", archive)
	if c := elsewhere.comparison("compare", "@1"); !c.Interleaved || c.Rows[0].Verdict != compare.Worse {
		t.Errorf("after an import: %+v", c)
	}
	elsewhere.dir = u.dir
	elsewhere.exits(2, "ab", "--base=@1").says("does not run binaries from elsewhere")
}

func TestABSeesARevisionWholeAndLeavesTheCheckoutAlone(t *testing.T) {
	t.Parallel()
	library := inRepository(t, "go.mod", "module example.com/lib\ngo 1.26\n", "lib.go", "package lib\nconst N = 1\n")
	root := in(t, t.TempDir())
	root.git("init", "-q")
	root.git("submodule", "-q", "add", library.dir, "lib")
	root.write(".gitignore", "*.big\n", "app/input.big", "ignored",
		"app/go.mod", "module example.com/app\ngo 1.26\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ../lib\n",
		"app/app.go", allocating("app", "import (_ \"embed\"; \"example.com/lib\")\n//go:embed input.big\nvar input string", "lib.N + extra"),
		"app/old.go", "package app\nconst extra = 10\n", "app/app_test.go", benchmarkOf("app", "Edited", "Work(); Work()"))
	root.commit()
	if err := os.Remove(filepath.Join(root.dir, "app", "old.go")); err != nil {
		t.Fatal(err)
	}
	root.write("app/untracked.go", "package app\nconst extra = 0\n", "lib/lib.go", "package lib\nconst N = 2\n",
		"app/app_test.go", benchmarkOf("app", "Edited", "Work()"), "app/new_test.go", benchmarkOf("app", "New", "Work()"))
	state := func() string {
		return root.git("--no-optional-locks", "status", "--porcelain") + root.read(".git/index") + root.git("stash", "list")
	}
	before := state()
	u := in(t, filepath.Join(root.dir, "app"))
	u.wantAllocations("Edited working tree: 11→2 better; New working tree: 11→2 better")

	u.write("new_test.go", benchmarkOf("app", "New", "Fresh()"), "untracked.go", "package app\nconst extra = 0\nfunc Fresh() {}\n")
	u.wantAllocations("Edited working tree: 22→2 better; New not in HEAD")
	u.hone("compare", "@2").says("do not compile in HEAD")
	u.exits(2, "ab", "--bench=New").says("no benchmark in common")
	if state() != before {
		t.Error("the checkout, index or stash changed")
	}
}

func TestABVariants(t *testing.T) {
	testenv.Slow(t, "this builds many variants")
	t.Parallel()
	u := inRepository(t, "m.go", allocating("m", "", "5"), "m_test.go", benchmarkOf("m", "Work", "Work()"))
	u.write("m.go", allocating("m", `import "os"`, `1 + tagged + len(os.Getenv("PAD"))`),
		"on.go", "//go:build on\npackage m\nconst tagged = 10\n", "off.go", "//go:build !on\npackage m\nconst tagged = 0\n")
	u.commit()
	u.wantAllocations("Work HEAD: 5→1 better", "--rev=HEAD~1", "--rev=HEAD")
	u.wantAllocations("Work PAD=xx: 1→3 worse; Work PAD= #3: 1→1 same", "--env", "PAD=", "--env", "PAD=xx", "--env", "PAD= ")
	u.wantAllocations("Work -tags on: 1→11 worse", "--build-flags", "-tags on")
	u.bench("--save=step")
	u.write("m.go", allocating("m", "", "2"))
	u.hone("ab", "--base=@step", "--count=1", "-benchtime=1000x").says("working tree against @step", "went from 1 alloc, 32 B to 2 allocs, 64 B", "one fixed layout")
	if toolchain := os.Getenv("HONE_TEST_TOOLCHAIN"); toolchain != "" {
		u.wantAllocations("Work "+toolchain+": 2→2 same", "--go=local", "--go="+toolchain)
	}
}

func TestABUnderEmulation(t *testing.T) {
	testenv.Slow(t, "this compiles the standard library for another architecture")
	if runtime.GOARCH != "amd64" {
		t.Skip("this is written for amd64")
	}
	t.Parallel()
	u := inRepository(t, "m.go", allocating("m", "", "2"), "m_test.go", benchmarkOf("m", "Work", "Work()"))
	u.write("m.go", allocating("m", "", "1"))
	u.wantAllocations("goarch=amd64 Work working tree: 2→1 better; goarch=arm (emulated by qemu-arm) Work working tree: 2→1 better",
		"--arch=amd64,arm", "--exec", filepath.Base(testenv.Tool(t, "qemu-arm")))
}

func TestABNamesWhatStopsItAndLeavesNothing(t *testing.T) {
	t.Parallel()
	files := []string{"m.go", "package m\nfunc Work() { broken }\n", "m_test.go", benchmarkOf("m", "Work", "Work()")}
	u := inRepository(t, files...)
	u.write("m.go", allocating("m", "", "1"))
	u.exits(2, "ab").says("in HEAD, example.com/m does not build", "undefined: broken")
	u.exits(2, "ab", "--rev=nowhere").says(`no commit "nowhere"`)
	u.with("GOPROXY=off").exits(2, "ab", "--go=go1.99.1").says("cannot use the toolchain go1.99.1")
	u.exits(2, "ab", "--arch=s390x").says("--exec qemu-s390x")
	u.exits(2, "ab", "--threshold=3").says("percent sign")
	u.with("PATH="+t.TempDir()).exits(2, "ab").says("needs git")
	u.hasRuns(0)
	inModule(t, files...).exits(2, "ab").says("not in a git repository")
}

func TestABPrograms(t *testing.T) {
	testenv.Slow(t, "this links programs for many rounds")
	t.Parallel()
	const program = `package main
import ("fmt"; "io"; "os")
var kept [][]byte
func main() {
	input, _ := io.ReadAll(os.Stdin)
	if err := os.Remove("prepared"); err != nil || string(input) != "input" || os.Args[1] != "two words" { panic("not set up") }
	for range SIZE { kept = append(kept, []byte(fmt.Sprintf("%1000000d", 1))) }
	fmt.Println(len(kept))
}`
	u := inRepository(t, "main.go", strings.Replace(program, "SIZE", "80", 1), "in.txt", "input")
	u.write("main.go", strings.Replace(program, "SIZE", "20", 1))
	measured := u.hone("ab", "--json", "--count=12", "--program", ".", "--args", "'two words'", "--stdin=in.txt", "--prepare", "touch prepared")
	c := decode[compare.Comparison](measured.says("many times", "output of HEAD differs from that of working tree"))
	var units []string
	for _, row := range c.Rows {
		units = append(units, row.Unit)
	}
	if !slices.Equal(units, []string{"real_ns", "cpu_ns", "max_rss_bytes"}) || c.Rows[2].Verdict != compare.Better || len(c.Explanations) != 1 {
		t.Errorf("got %+v", c)
	}
	u.exits(1, "ab", "--program", ".").says("the program failed", "not set up")
	u.exits(2, "ab", "--program", "git").says("is an executable")
	u.hone("ab", "--count=2", "--program=git --version", "--program=go version").says("go version against git --version", "too few")
}

func TestABNeverCountsFailingFastAsAGain(t *testing.T) {
	testenv.Slow(t, "this loads servers for many rounds")
	t.Parallel()
	const server = `package main
import ("net/http"; "os"; "time")
func main() {
	time.AfterFunc(time.Minute, func() { os.Exit(0) })
	http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { HANDLE }))
}`
	u, address := inModule(t, "main.go", strings.Replace(server, "HANDLE", `if os.Args[2] == "slow" { time.Sleep(30 * time.Millisecond) } else { w.WriteHeader(500) }`, 1)), freeAddress(t)
	u.tool("go", "build", "-o", "server.exe")
	c := u.comparison("ab", "--count=14", "--program=./server.exe", "--args", address+" slow", "--args", address+" failing", "--load", address, "-d100ms", "-c2")
	if rate := c.Rows[0]; c.Verdict != compare.Worse || rate.Unit != "rps" || *rate.Change < 0.5 || slices.ContainsFunc(c.Rows, func(r compare.Row) bool { return r.Verdict == compare.Better }) {
		t.Errorf("got %+v", c)
	}
	if isOpen(address) {
		t.Error("a server outlived hone")
	}
}
