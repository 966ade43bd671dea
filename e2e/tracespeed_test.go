//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// traceInto copies a server's trace until it has so many bytes, or stop is called.
func traceInto(b *testing.B, to io.Writer, address string, size int64) (done <-chan struct{}, stop func()) {
	response, err := http.Get("http://" + address + "/debug/pprof/trace?seconds=600")
	if err != nil {
		b.Fatal(err)
	}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.CopyN(to, response.Body, size)
		_ = response.Body.Close()
	}()
	return copied, func() {
		_ = response.Body.Close()
		<-copied
	}
}

// The trace is of a server that does nothing but answer, so that it has as many requests to follow as can be.
func BenchmarkTraceBesideBareReader(b *testing.B) {
	u, address, dir := in(b, "."), startShop(b), b.TempDir()
	bare, whole := filepath.Join(dir, "bare"), filepath.Join(dir, "trace")
	u.tool("go", "build", "-o", bare, "./testdata/baretrace")
	file, err := os.Create(whole)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	traffic := u.start("load", address+"/ping", "-d600s", "-c64")
	done, _ := traceInto(b, file, address, 500e6)
	<-done
	_, _ = traffic.Process.Kill(), traffic.Wait()
	for _, size := range []int64{500e6, 50e6} {
		b.Run(fmt.Sprint(size/1e6, "MB"), func(b *testing.B) {
			_ = file.Truncate(size)
			memory, cpu := map[string]float64{}, map[string]float64{}
			elapsed := func(program string, args ...string) float64 {
				cmd, began := u.command(program, args...), time.Now()
				// The bare reader objects to the cut at the end.
				if err := cmd.Run(); err != nil && program == honeBinary {
					b.Fatal(err, cmd.Stderr)
				}
				memory[program] = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
				cpu[program] += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
				return time.Since(began).Seconds()
			}
			ratio, ours, theirs := inTurn(b, func() float64 { return elapsed(honeBinary, "top", whole) }, func() float64 { return elapsed(bare, whole) })
			for unit, value := range map[string]float64{
				"time-ratio": ratio, "cpu-ratio": cpu[honeBinary] / cpu[bare], "hone-s": ours, "bare-s": theirs, "hone-MiB": memory[honeBinary], "bare-MiB": memory[bare],
			} {
				b.ReportMetric(value, unit)
			}
		})
	}
}

func BenchmarkTracingCost(b *testing.B) {
	u, address := in(b, "."), startShop(b)
	rate := func() float64 { return u.load("http://"+address+"/ping", "-d2s", "-c64").RPS }
	ratio, traced, untraced := inTurn(b, func() float64 {
		_, stop := traceInto(b, io.Discard, address, 1<<40)
		defer stop()
		return rate()
	}, rate)
	b.ReportMetric(traced, "traced-rps")
	b.ReportMetric(untraced, "untraced-rps")
	b.ReportMetric(ratio, "of-untraced")
}
