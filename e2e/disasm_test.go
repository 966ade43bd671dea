package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv"
)

const boxingCode = `package main

var sink any

func box(n int) { sink = n }

//go:noinline
func Work(numbers []int, at int) {
	box(numbers[at] + 1000)
	box(at + 2000)
}
`

const boxingMain = `package main

import ("os"; "runtime"; "runtime/pprof")

func main() {
	runtime.MemProfileRate = 1
	for i := range 4000 { Work([]int{1, 2}, i%2); Work2() }
	runtime.GC()
	file, _ := os.Create(os.Args[1])
	pprof.Lookup("allocs").WriteTo(file, 0)
}

var kept *[64]byte

//go:noinline
func Work2() { kept = new([64]byte) }
`

// withoutNames returns a profile with only its addresses and mappings.
func (u *user) withoutNames(file string) string {
	p, err := format.ReadFile(filepath.Join(u.dir, file), format.DefaultLimit)
	if err != nil {
		u.Fatal(err)
	}
	p.Functions, p.Frames = nil, profile.Rows[profile.Frame]{Ends: make([]uint32, len(p.Locations))}
	var encoded bytes.Buffer
	if err := pprof.Write(&encoded, p); err != nil {
		u.Fatal(err)
	}
	return encoded.String()
}

func TestDisasmAndSymbolsOfRealPrograms(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	t.Parallel()
	eachToolchain(t, func(t *testing.T, env ...string) {
		u := inModule(t, "work.go", boxingCode, "main.go", boxingMain).with(env...)
		for name, flags := range map[string][]string{"plain": nil, "pie": {"-buildmode=pie"}, "stripped": {"-buildmode=pie", "-ldflags=-s -w"}} {
			binary, file := name+".exe", name+".prof"
			u.tool("go", append(append([]string{"build", "-o", binary}, flags...), ".")...)
			u.tool(filepath.Join(u.dir, binary), file)
			u.hone("disasm", "main.Work", file).says("work.go:9 box(numbers[at] + 1000)", "(inlined main.box)", "runtime.convT64(SB) ; boxes a value", "bounds check").lacks("warning")
			u.hone("disasm", "Work2", file, "--metric=alloc_objects", "--base", file).says("4,000 4,000 0% 4,000 4,000 0%", "allocates on the heap")

			u.write("bare.prof", u.withoutNames(file))
			u.hone("top", "bare.prof").says("--binary supplies them")
			stacks := func(args ...string) string {
				return u.hone(append([]string{"export", "--format=folded", "--by=line", "--focus=main.Work"}, args...)...).stdout
			}
			sameLines(t, name, stacks(binary, "bare.prof"), stacks(file))
			u.hone("pprof", "-top", binary, "bare.prof").says("File: "+binary, "main.Work2")
		}
		u.hone("disasm", "box", "plain.prof").says("was inlined", "main.Work")
		if runtime.GOOS == "linux" {
			u.exits(2, "disasm", "Work", "plain.prof", "--binary=pie.exe").says("not the build that was profiled")
		}
		in(t, t.TempDir()).exits(2, "disasm", "Work", filepath.Join(u.dir, "plain.prof")).says("give it with --binary")
		u.exits(2, "disasm", "Work", "plain.prof", "--binary=main.go").says("not an ELF, Mach-O or PE")
		u.write("cut.exe", u.read("plain.exe")[:100_000])
		u.exits(2, "top", "plain.prof", "--binary=cut.exe").says("cannot read the binary cut.exe")

		if len(env) == 0 {
			u.printsAsPprof(testenv.Pprof(t), "-list=main.Work|box", "plain.exe", "plain.prof")
			// pprof cannot decode a function's last instruction, nor name some variables, so rows with no cost are left out.
			costly := func(text string) string { return regexp.MustCompile(`(?m)^ +\. +\. .*\n`).ReplaceAllString(text, "") }
			sameLines(t, "-disasm", costly(u.hone("pprof", "-disasm=main.Work", "plain.exe", "plain.prof").stdout),
				costly(u.tool(testenv.Pprof(t), "-disasm=main.Work", "plain.exe", "plain.prof")))
			u.hone("pprof", "-weblist=box", "-output=list.html", "plain.exe", "plain.prof")
			outcome{TB: t, stdout: u.read("list.html")}.says("sink = n }", "boxes a value")
		}
	})
}

func TestStoredRunDisassemblesComparesAndGuidesTheCompiler(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	t.Parallel()
	u := inModule(t, "work.go", boxingCode, "main.go", boxingMain, "work_test.go", `package main
import "testing"
func BenchmarkWork(b *testing.B) { for b.Loop() { Work2() } }`)
	// A position-independent benchmark runs at addresses that its profile does not explain.
	u.hone("bench", "-buildmode=pie", "-benchtime=2000x", "-count=1")
	u.hone("bench", "-benchtime=200ms", "-count=1")
	u.hone("disasm", "Work2", "@1", "--metric=alloc_objects").says("flat 1 (100.0%)", "allocates on the heap").lacks("warning")
	u.hone("peek", "Work2", "@2", "--base=@1", "--metric=alloc_space").says("64 B → 64 B (0%)")

	u.hone("export", "@2", "-o", "default.pgo").lacks("warning")
	work := t.TempDir()
	u.tool("go", "tool", "preprofile", "-i", "default.pgo", "-o", filepath.Join(work, "edges"))
	if edges, _ := os.ReadFile(filepath.Join(work, "edges")); !strings.Contains(string(edges), "m.BenchmarkWork\nexample.com/m.Work2\n0 ") {
		t.Errorf("the compiler would see these calls:\n%s", edges)
	}
}
