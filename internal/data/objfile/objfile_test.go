package objfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv"
)

const program = `package main

var sink any

func box(n int) { sink = n }

func main() {
	box(len(sink.(string)))
}
`

// The binaries cannot run here, so the profile is made up: one address, in the mapping that each system would report.
func TestEachContainerStrippedOrNot(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "go.mod", "module example.com/m\n\ngo 1.26\n", "main.go", program)
	for _, target := range []string{"linux/amd64", "darwin/arm64", "windows/amd64"} {
		for _, flags := range []string{"-w", "-s"} {
			system, arch, _ := strings.Cut(target, "/")
			build := exec.Command("go", "build", "-ldflags="+flags, "-o", "app")
			build.Dir, build.Env = dir, append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0")
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			t.Run(target+flags, func(t *testing.T) { checkBinary(t, filepath.Join(dir, "app")) })
		}
	}
}

func checkBinary(t *testing.T, path string) {
	b, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	instructions, err := b.Disassemble(b.FunctionAt(b.table.LookupFunc("main.main").Entry), false)
	i := slices.IndexFunc(instructions, func(in Instruction) bool { return strings.HasPrefix(Purpose(in.Calls), "boxes") })
	if err != nil || i < 0 || instructions[i].Function != "main.box" || instructions[i].Line != 5 {
		t.Fatalf("err = %v, and the instructions are %+v", err, instructions)
	}

	start := uint64(0x7ff612340000)
	if b.fixed {
		start = b.linked(0)
	}
	builder := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "cpu"})
	mapping := builder.Mapping(profile.Mapping{File: "app", Start: start, Limit: start + 1<<24})
	builder.Add([]uint32{builder.Location(profile.Location{Address: instructions[i].Address - b.linked(0) + start, Mapping: mapping}, nil)}, nil, 1)
	p, err := b.Symbolize(builder.Profile(), false)
	if err != nil {
		t.Fatal(err)
	}
	calls := p.AppendCalls(nil, 0)
	if len(calls) != 2 || calls[0].Function != "main.box" || !calls[0].Inlined || calls[1].Function != "main.main" || calls[1].Line != 8 || p.Functions[1].StartLine != 7 {
		t.Errorf("the stack is %+v, of %+v", calls, p.Functions)
	}
	p.Mappings[0].Start = 0
	if pc, ok := b.Locate(p, 0); !ok || pc != instructions[i].Address {
		t.Errorf("with no start for its mapping, the address is found at %#x, %v", pc, ok)
	}
}
