package e2e

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
)

func TestLiveAtThePeakIsWithinThePeakMemory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no peak memory")
	}
	t.Parallel()
	u := inModule(t, "main.go", "package main\nvar kept [8][]byte\nfunc main() { for i := range 9 { kept[i%8] = make([]byte, 32<<20) } }\n")
	target := u.hone("run", ".", "--json").says("never written to").target("m")
	if !slices.ContainsFunc(target.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.Retained && strings.Contains(f.Cause, "more than the process's peak memory")
	}) {
		t.Errorf("no finding says why it holds more than the process did: %+v", target.Findings)
	}
	measured := target.Measured
	if live, peak := *measured["peak_heap_bytes"], *measured["max_rss_bytes"]; live > peak {
		t.Errorf("%v bytes were live, in %v", live, peak)
	}
}
