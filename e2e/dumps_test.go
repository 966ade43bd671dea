package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
)

const programThatLeaks = `package main

import ("fmt"; "os"; "runtime"; "runtime/pprof"; "strings"; "sync"; "time")

func main() {
	out, in, lock := make(chan int), make(chan int), new(sync.Mutex)
	lock.Lock()
	for range 300 { go func() { out <- 1 }() }
	for range 200 { go func() { <-in }() }
	for range 150 { go func() { select { case out <- 1: case <-in: } }() }
	for range 120 { go func() { lock.Lock() }() }
	for all := make([]byte, 1<<22); strings.Count(string(all[:runtime.Stack(all, true)]), "[run") > 1; { time.Sleep(time.Millisecond) }
	for debug := range 3 {
		file, _ := os.Create(fmt.Sprint("debug", debug))
		pprof.Lookup("goroutine").WriteTo(file, debug)
	}
	panic("the end")
}
`

func TestTextDumpsGiveThePileupsOfProtobuf(t *testing.T) {
	t.Parallel()
	u := inModule(t, "main.go", programThatLeaks).with("GOTRACEBACK=all")
	u.write("crash", u.finish(u.started("go", "run", "."), 1).stderr)
	u.write("log", "web-1 | "+strings.ReplaceAll(strings.ReplaceAll(u.read("debug2"), "[chan send]", "[chan send, 42 minutes]"), "\n", "\nweb-1 | "))
	for _, file := range []string{"debug0", "debug1", "debug2", "crash", "log"} {
		got := map[int]float64{}
		for _, f := range u.hone("why", "--json", file).target(file).Findings {
			if f.Kind == finding.GoroutinePileup {
				got[f.Line] = *f.Goroutines
			}
		}
		if !maps.Equal(got, map[int]float64{8: 300, 9: 200, 10: 150, 11: 120}) {
			t.Errorf("%s: got %v", file, got)
		}
	}
	u.hone("why", "log").says("sending on a channel", "42 minutes")
}
