package e2e

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/finding"
)

const stalling = `package main

import "sync/atomic"

var hits atomic.Int64
var plain int64

func method(n int) (sum int) {
	for i := range n {
		hits.Add(1)
		sum ^= i
	}
	return sum
}

func function(n int) (sum int) {
	for i := range n {
		atomic.AddInt64(&plain, 1)
		sum ^= i
	}
	return sum
}

func chase(next []uint32, n int) (at, sum uint32) {
	for range n {
		at = next[at]
		sum ^= at
	}
	return at, sum
}

func main() {
	next := make([]uint32, 1<<24)
	for i := range next {
		next[i] = (uint32(i)*1664525 + 1013904223) % (1 << 24)
	}
	_, sum := chase(next, 4e6)
	println(method(6e7), function(6e7), sum)
}
`

func TestFindingsChargeTheInstructionThatStalled(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("samples are moved only on x86")
	}
	t.Parallel()
	u := inModule(t, "main.go", stalling)
	measured := u.hone("run", "-trimpath", ".", "--json")
	lines := map[int]finding.Finding{}
	for _, f := range finding.ByLine(findingsOf(measured.report())) {
		if f.File == "main.go" && finding.Value(f.CPUShare) > finding.Value(lines[f.Line].CPUShare) {
			lines[f.Line] = f
		}
	}
	for _, slow := range []int{10, 18, 26} {
		if own, next := finding.Value(lines[slow].CPUShare), finding.Value(lines[slow+1].CPUShare); own <= next {
			t.Errorf("line %d has %v of the CPU, and the cheap line after it %v", slow, own, next)
		}
	}
	for _, add := range []int{10, 18} {
		if !strings.Contains(lines[add].Advice, "let each keep its own") {
			t.Errorf("the advice for line %d is %q", add, lines[add].Advice)
		}
	}

	listed := decode[view.Listing](u.hone("list", "main.chase", "--json")).Functions[0].Lines
	if load, after := listed[2], listed[3]; load.Line != 26 || load.Flat >= after.Flat {
		t.Errorf("list does not have the samples where they were taken: %+v", listed)
	}

	archive := filepath.Join(t.TempDir(), "run.zip")
	u.hone("runs", "export", "@1", "--source", "-o", archive)
	other := in(t, u.dir).with("HONE_CACHE=" + t.TempDir())
	other.hone("runs", "import", archive)
	if again := other.hone("why", "--json"); again.stdout != measured.stdout {
		t.Errorf("without the binary, the findings are\n%s\nand were\n%s", again.stdout, measured.stdout)
	}
}
