package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/hone/hone/internal/testenv"
)

const hoarder = `package main
import ("os"; "strconv"; "strings"; "time")
var kept []string
func main() {
	count, _ := strconv.Atoi(os.Args[1])
	for range count { kept = append(kept, strings.Repeat("hush", 1<<18)) }
	if len(os.Args) > 2 { time.Sleep(time.Second); os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0o666); time.Sleep(time.Minute) }
}`

func TestNoDumpOutlivesCtrlCOrAKilledHone(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		u := inModule(t, "main.go", hoarder)
		cmd := u.start("run", "--holders", "--", "8", "wait")
		pid := u.awaitPID()
		// hone keeps an earlier dump open. Only its owner could have read it, and it has no name by now.
		await(t, "a dump", func() bool {
			files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", cmd.Process.Pid))
			for _, file := range files {
				name, _ := os.Readlink(file)
				if isDump, _ := filepath.Match("dump-* (deleted)", filepath.Base(name)); isDump {
					info, err := os.Stat(file)
					return err == nil && info.Mode().Perm() == 0o600
				}
			}
			return false
		})
		_ = cmd.Process.Signal(signal)
		if o := u.finish(cmd, status); signal == syscall.SIGINT {
			o.says("main.kept → [element]")
		}
		awaitGone(t, pid)
		u.hasNoDump()
	}
}

func TestADiskTooSmallForADumpCostsOnlyTheHolders(t *testing.T) {
	testenv.Slow(t, "this mounts a file system")
	t.Parallel()
	u := inModule(t, "main.go", hoarder)
	u.withMounts(`mkdir disk; mount -t tmpfs -o size=40m none disk; HONE_DIR=$PWD/disk/store "$0" run --holders -- 100`).
		says("A heap dump could not be written", "no space left on device", "retained", "Saved as @1")
}

// BenchmarkHoldersBesideTheDump reads a heap of 1 GiB. The last two shapes leave nothing near what it points to.
func BenchmarkHoldersBesideTheDump(b *testing.B) {
	u, dir := in(b, "testdata/bigheap"), b.TempDir()
	binary, dump := filepath.Join(dir, "bigheap"), filepath.Join(dir, "dump")
	u.tool("go", "build", "-o", binary)
	for _, shape := range []string{"map", "list", "shuffled", "graph"} {
		b.Run(shape, func(b *testing.B) {
			for b.Loop() {
				var live, objects, pause, pauseCPU float64
				if _, err := fmt.Sscan(u.tool(binary, shape, dump), &live, &objects, &pause, &pauseCPU); err != nil {
					b.Fatal(err)
				}
				cmd, began := u.start("top", "--json", dump, binary), time.Now()
				total, took := decode[struct{ Total float64 }](u.finish(cmd, 0)).Total, time.Since(began).Seconds()
				used := cmd.ProcessState.SysUsage().(*syscall.Rusage)
				for unit, figure := range map[string]float64{
					"ns/op": 0, "objects": objects, "pause-s": pause, "hone-s": took, "time-ratio": took / pause, "of-live": total / live,
					"cpu-ratio": float64(used.Utime.Nano()+used.Stime.Nano()) / 1e9 / pauseCPU, "memory-ratio": float64(used.Maxrss) * 1024 / live,
				} {
					b.ReportMetric(figure, unit)
				}
			}
		})
	}
}
