package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

func heldBy(t testing.TB, target finding.Target, holder string) finding.Finding {
	t.Helper()
	i := slices.IndexFunc(target.Findings, func(f finding.Finding) bool { return f.Holder == holder })
	if i < 0 {
		t.Fatalf("nothing is held by %s in %+v", holder, target)
	}
	return target.Findings[i]
}

// hasNoDump also looks for a secret that the program had in its heap. It is put together as it runs, so the source and the binary lack it.
func (u *user) hasNoDump() {
	u.Helper()
	_ = filepath.WalkDir(u.store, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); heapdump.Is(content) || bytes.Contains(content, []byte("hushhushhush")) {
			u.Errorf("%s is a heap dump, or has a secret from one", path)
		}
		return nil
	})
}

func TestHoldersNameEachUsualCause(t *testing.T) {
	eachToolchain(t, func(t *testing.T, env ...string) {
		t.Parallel()
		const dir = "testdata/holders"
		u := in(t, dir).with(env...)
		target := u.hone("run", "--holders", "--json", "--limit=0").says("stopped the program for").lacks("The collection just before").target("holders")
		checkExpectations(t, expectationsIn(t, dir), target.Findings)
		if f := heldBy(t, target, "main.sessions → [value] → Session.Avatar"); !near(*f.RetainedBytes, 200*40<<10, 0.01) || f.RetainedError != nil {
			t.Errorf("got %+v", f)
		}
		u.hone("top", "--metric=held_space").says("Session.Avatar", "Record.header")
		u.hone("flame", "--metric=held_objects").says("main.store")
		u.hone("list", "Session.Avatar", "--metric=held_space").says("Avatar []byte", "7.81 MiB")
		u.hasNoDump()
	})
}

const loggingServer = `package main
import ("net/http"; "os"; "strings"; "time")
var fixed = make([]byte, 8<<20)
var visits = make(chan string, 1<<16)
var log []string
func main() {
	go func() { for visit := range visits { log = append(log, visit) } }()
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(2 * time.Millisecond)
		visits <- strings.Repeat("hush", 4096+int(fixed[0]))
	})
	http.ListenAndServe(os.Args[1], nil)
}`

func TestHoldersTellALeakFromAFixedTableUnderLoad(t *testing.T) {
	t.Parallel()
	u, address := inModule(t, "main.go", loggingServer), freeAddress(t)
	target := u.hone("run", "--holders", "--wall=false", "--load", address, "--duration=500ms", "--connections=2", "--json", "--", address).target("m")
	leak, fixed := heldBy(t, target, "main.log → [element]"), heldBy(t, target, "main.fixed")
	if leak.Growth == nil || leak.Line != 7 || !strings.Contains(leak.Cause, "only grows") || fixed.Growth != nil || fixed.Line != 3 || target.Memory == nil {
		t.Errorf("got %+v\nand %+v", leak, fixed)
	}
	u.hone("top", "--metric=held_space", "--base=@1:start", "--sort=cum").says("main.log").lacks("main.fixed")
	u.hasNoDump()
}

func TestHoldersSeeWhatMainLetsGoOfBeforeTheEnd(t *testing.T) {
	t.Parallel()
	u := inModule(t, "main.go", `package main
import "time"
func main() {
	var rows [][]byte
	for range 512 { rows = append(rows, make([]byte, 32<<10)) }
	pages, counts := map[int]*[256]byte{}, map[int]int{}
	for i := range 100_000 { pages[i] = new([256]byte) }
	for i := range 400_000 { counts[i]++ }
	for range 50 { time.Sleep(20 * time.Millisecond) }
	println(len(rows[time.Now().Second()]), len(pages), len(counts))
}`)
	target := u.hone("run", "--holders", "--json").target("m")
	// The maps do not escape, so the binary does not describe them.
	for holder, line := range map[string]int{"rows (in main.main) → [element]": 5, "pages (in main.main) → [value]": 7, "counts (in main.main)": 8} {
		if f := heldBy(t, target, "main.main → "+holder); f.Line != line || *f.RetainedBytes < 2<<20 {
			t.Errorf("got %+v", f)
		}
	}
}

func TestHoldersAndElapsedTimeAreComparedAndTravel(t *testing.T) {
	testenv.Slow(t, "this dumps two large heaps")
	t.Parallel()
	u := inModule(t, "main.go", `package main
import ("os"; "time")
type node struct{ next *node; _ [6]int }
var kept *node
func main() {
	for range 500_000 * len(os.Args) { kept = &node{next: kept} }
	time.Sleep(300 * time.Millisecond)
}`)
	u.hone("run", "--holders", "--wall")
	target := u.hone("run", "--holders", "--wall", "--json", "--", "twice").target("m")
	if heldBy(t, target, "main.kept → node.next"); target.Latency == nil || *target.HeldBytes < 64e6 {
		t.Fatalf("got %+v", target)
	}
	u.hone("why", "@2", "--base", "@1").says("What `main.kept", "went from 30.5 MiB to 61 MiB")
	u.hone("why", "@2", "--base", "@2").lacks("went from")

	u.hone("runs", "export", "@2", "--source", "-o", "run.zip")
	other := u.with("HONE_DIR=" + t.TempDir())
	other.hone("runs", "import", "run.zip")
	other.hone("why").says("main.kept", "time.Sleep is called once")
	for metric, want := range map[string]string{"held_space": "main.kept", "wall": "time.Sleep is called once"} {
		other.hone("export", "--metric", metric, "-o", "exported.pb.gz")
		other.hone("why", "exported.pb.gz").says(want)
	}
}

func TestADumpsPauseIsNoWaitOfTheProgram(t *testing.T) {
	testenv.Slow(t, "this dumps a heap of millions of objects")
	t.Parallel()
	u := inModule(t, "main.go", `package main
import ("fmt"; "os"; "time")
type node struct{ next *node }
var kept *node
func main() {
	began := time.Now()
	for range 2_000_000 { kept = &node{kept} }
	for range 200 { time.Sleep(5 * time.Millisecond) }
	os.WriteFile("clock", fmt.Append(nil, int64(time.Since(began))), 0o666)
}`)
	traced := u.hone("run", "--holders", "--wall", "--json").says("The trace leaves that out").target("m").Latency.MeanNS
	if clock, _ := strconv.ParseFloat(u.read("clock"), 64); traced >= clock || traced < 0.5e9 {
		t.Errorf("the program's clock, which runs during a dump, says %v ns, and the trace %v", clock, traced)
	}
}

func TestHoldersOfABenchmark(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m.go", "package m\nvar memo = map[int][]byte{}\nfunc Get() []byte {\n\tmemo[len(memo)] = make([]byte, 8<<10)\n\treturn memo[0]\n}\n",
		"m_test.go", "package m\nimport \"testing\"\nfunc BenchmarkN(b *testing.B) { for range b.N { Get() } }\nfunc BenchmarkLoop(b *testing.B) { for b.Loop() { Get() } }\n")
	o := u.hone("bench", "--holders", "--probes=false", "-benchtime=400x", "-count=1", "--json")
	for _, name := range []string{"BenchmarkN", "BenchmarkLoop"} {
		if f := heldBy(t, o.target(name), "example.com/m.memo → [value]"); f.Line != 4 || !near(finding.Value(f.Growth), *f.RetainedBytes/2, 0.05) {
			t.Errorf("%s: got %+v", name, f)
		}
	}
	u.hasNoDump()
}

const selfDumping = `package main
import ("os"; "runtime/debug"; "example.com/m/cache")
func main() {
	for i := range 100 { cache.Put(i) }
	file, _ := os.Create("heap.dump")
	debug.WriteHeapDump(file.Fd())
}`

func TestADumpThatAProgramWroteIsASource(t *testing.T) {
	t.Parallel()
	u := inModule(t, "main.go", selfDumping, "cache/cache.go", "package cache\nvar pages = map[int][]byte{}\n//go:noinline\nfunc Put(i int) { pages[i] = make([]byte, 64<<10) }\n")
	u.tool("go", "build", "-o", "m.exe")
	u.tool(filepath.Join(u.dir, "m.exe"))
	u.hone("why", "heap.dump", "--binary=m.exe").says("cache/cache.go:4", "cache.pages → [value]", "only grows").lacks("not the version")
	u.hone("top", "m.exe", "heap.dump").says("held_space", "6.25 MiB")
	u.exits(2, "top", "heap.dump").says("heap dump", "--binary")
	u.write("half.dump", u.read("heap.dump")[:1<<20])
	u.exits(2, "top", "half.dump", "m.exe").says("half.dump", "cut short")
	u.exits(2, "attach", "localhost:1", "--holders").says("debug.WriteHeapDump", "hone why DUMP --binary")
}

func TestAStrippedBinaryCostsOnlyTheHolders(t *testing.T) {
	t.Parallel()
	u := in(t, "../internal/rules/held/retained/testdata")
	u.hone("run", "--holders", "-ldflags=-s -w").says("no debug information", "It is kept in archive", "Saved as @1")
	u.hasNoDump()
}

const sizeable = `package main
import ("os"; "runtime/debug"; "syscall"; "time")
var kept [][]byte
var last []byte
var table [100 << 20]byte
func touch(b []byte) []byte { for i := 0; i < len(b); i += 4096 { b[i] = 1 }; return b }
func deep(n int) byte { var a [1000]byte; a[n%1000] = 1; if n == 0 { select {} }; return deep(n-1) + a[len(os.Args)] }
func keep(mib int) { for range mib * 16 { kept = append(kept, touch(make([]byte, 64<<10))) } }
func main() {
	switch os.Args[1] {
	case "live": keep(100)
	case "binary": touch(table[:])
	case "stacks": for range 800 { go deep(115) }; time.Sleep(time.Second / 2)
	case "garbage": debug.SetGCPercent(500); keep(20); for range 6000 { last = touch(make([]byte, 64<<10)) }
	case "outside":
		keep(8)
		b, _ := syscall.Mmap(-1, 0, 100<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		touch(b)
	}
}`

func TestThePeakIsDividedAmongWhatTakesIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says what is in memory")
	}
	t.Parallel()
	// A collector that runs beside the program falls behind on a busy machine, and counts new garbage as live.
	u := inModule(t, "main.go", sizeable).with("GODEBUG=gcstoptheworld=1")
	for _, c := range []struct {
		name, verdict string
		part          func(*finding.Memory) float64
	}{
		{"live", "", func(m *finding.Memory) float64 { return m.Live }},
		{"outside", "The Go heap is the small part", func(m *finding.Memory) float64 { return *m.Outside }},
		{"garbage", "GOGC=250 or GOMEMLIMIT=", func(m *finding.Memory) float64 { return m.Garbage }},
		{"binary", "is the binary", func(m *finding.Memory) float64 { return *m.Binary }},
		{"stacks", "goroutines' stacks", func(m *finding.Memory) float64 { return m.Stacks }},
	} {
		if c.name == "binary" && os.Getenv("HONE_TEST_STRICT") == "" {
			break
		}
		m := u.hone("run", "--json", "--profiles=none", "--", c.name).target("m").Memory
		sum := m.Live + m.Garbage + m.Freed + m.Stacks + m.Runtime + *m.Binary + *m.Outside + m.Unseen
		if part := c.part(m); !near(part, 100<<20, 0.25) || !near(sum, m.Peak, 1e-6) || !strings.Contains(m.Verdict, c.verdict) || (m.Verdict == "") != (c.verdict == "") {
			t.Errorf("%s: %v MiB in %+v", c.name, c.part(m)/(1<<20), *m)
		}
		if c.name == "outside" {
			if lines := strings.Split(u.hone("why").says("The peak memory of", "outside Go").stdout, "\n\n"); !strings.HasPrefix(lines[1], c.verdict) {
				t.Errorf("the report begins %q", lines[:2])
			}
		}
	}
}
