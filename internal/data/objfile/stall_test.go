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

// Each case falls through, so only the jump table says that it can be reached in another way.
const stalling = `package main

import "sync/atomic"

var hits atomic.Int64
var kind, total int
var from, to [1 << 12]int

func main() {
	for i := range kind {
		hits.Add(1)
		total ^= i
		println()
		to = from
	}
	switch kind {
	case 0: total += 10; fallthrough
	case 1: total += 11; fallthrough
	case 2: total += 12; fallthrough
	case 3: total += 13; fallthrough
	case 4: total += 14; fallthrough
	case 5: total += 15; fallthrough
	case 6: total += 16; fallthrough
	case 7: total += 17; fallthrough
	case 8: total += 18
	}
}
`

func TestSamplesMoveOnlyToWhatSurelyRanBefore(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "go.mod", "module example.com/m\n\ngo 1.26\n", "main.go", stalling)
	for _, system := range []string{"linux", "darwin", "windows"} {
		t.Run(system, func(t *testing.T) {
			build := exec.Command("go", "build", "-ldflags=-s", "-o", "app")
			build.Dir, build.Env = dir, append(os.Environ(), "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=0")
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			checkStalls(t, filepath.Join(dir, "app"))
		})
	}
}

func checkStalls(t *testing.T, path string) {
	b, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	function := b.FunctionAt(b.table.LookupFunc("main.main").Entry)
	code, _ := b.Disassemble(function, false)
	builder := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "cpu"})
	for _, in := range code {
		builder.Add([]uint32{builder.Location(profile.Location{Address: in.Address, Mapping: profile.NoMapping}, nil)}, nil, 1)
	}
	p, err := b.Symbolize(builder.Profile(), false)
	if err != nil {
		t.Fatal(err)
	}
	moved, before, seen := b.AtStalls(p), b.predecessors(function), map[string]bool{}
	for i, in := range code {
		above, why := code[max(i-1, 0)], ""
		switch mnemonic, _, _ := strings.Cut(above.Text, " "); {
		case i == 0:
			why = "entry"
		case mnemonic == "CALL" || mnemonic == "JMP" || mnemonic == "RET":
			why = mnemonic
		case strings.HasPrefix(in.Text, "REP"):
			why = "REP"
		case in.Line == above.Line+1 && above.Line >= 17 && in.Line <= 25:
			why = "case"
		case strings.HasPrefix(above.Text, "LOCK"):
			seen["LOCK"] = true
			if got := moved.AppendCalls(nil, i); !slices.Equal(got, above.Stack) || got[0].Function != "sync/atomic.(*Int64).Add" {
				t.Errorf("the sample after the atomic add is at %+v", got)
			}
		}
		_, moves := before[in.Address]
		if seen[why] = true; why != "" && (moves || !slices.Equal(moved.AppendCalls(nil, i), in.Stack)) {
			t.Errorf("%s: the sample at %q moved to %q", why, in.Text, above.Text)
		}
	}
	for _, want := range []string{"LOCK", "CALL", "JMP", "REP", "case"} {
		if !seen[want] {
			t.Errorf("the code has no %s", want)
		}
	}
}
