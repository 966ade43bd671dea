package e2e

import (
	"runtime"
	"testing"
)

func TestLiveAtThePeakIsWithinThePeakMemory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no peak memory")
	}
	t.Parallel()
	u := inModule(t, "main.go", "package main\nvar kept [8][]byte\nfunc main() { for i := range 9 { kept[i%8] = make([]byte, 32<<20) } }\n")
	measured := u.hone("run", ".", "--json").says("never written to").target("m").Measured
	if live, peak := *measured["peak_heap_bytes"], *measured["max_rss_bytes"]; live > peak {
		t.Errorf("%v bytes were live, in %v", live, peak)
	}
}
