//go:build unix

package e2e

import (
	"io"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/hone/hone/internal/testenv"
)

// usage is what a series of runs of one command took.
type usage struct{ seconds, memory []float64 }

func (s *usage) add(u *user, program string, args ...string) {
	cmd := u.command(program, args...)
	cmd.Stdout = io.Discard
	began := time.Now()
	if err := cmd.Run(); err != nil {
		u.Fatalf("%s %v: %v\n%s", program, args, err, cmd.Stderr)
	}
	s.seconds = append(s.seconds, time.Since(began).Seconds())
	s.memory = append(s.memory, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// race runs hone and a peer in turn, and reports how they compare.
func race(b *testing.B, u *user, honeArgs []string, peer string, peerArgs ...string) {
	var ours, theirs usage
	for b.Loop() {
		ours.add(u, honeBinary, honeArgs...)
		theirs.add(u, peer, peerArgs...)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours.seconds), "hone-s")
	b.ReportMetric(median(theirs.seconds), "peer-s")
	b.ReportMetric(median(theirs.seconds)/median(ours.seconds), "times-faster")
	b.ReportMetric(median(ours.memory)/median(theirs.memory), "memory-ratio")
}

func BenchmarkTopBesidePprof(b *testing.B) {
	file := testenv.Data(b, "large", "compiler-heap.pb.gz")
	for _, metric := range []string{"inuse_space", "alloc_space"} {
		b.Run(metric, func(b *testing.B) {
			race(b, in(b, "."), []string{"top", "--metric=" + metric, file}, testenv.Pprof(b), "-top", "-symbolize=none", "-sample_index="+metric, file)
		})
	}
}

// The peer only times and profiles: it explains nothing, and takes its timings with the profilers on.
func BenchmarkBenchBesideGoTest(b *testing.B) {
	u, out := in(b, "../examples/stream"), b.TempDir()
	u.hone("bench")
	race(b, u, []string{"bench"}, "go", "test", "-bench=.", "-count=3", "-cpuprofile=cpu", "-memprofile=mem", "-outputdir="+out, "-o="+out)
}
