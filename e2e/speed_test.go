//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/hone/hone/internal/model/count"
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

// BenchmarkUnzipBesidePprof is the limit of TopBesidePprof, since a gzip stream takes one core.
func BenchmarkUnzipBesidePprof(b *testing.B) {
	u, file := in(b, "."), testenv.Data(b, "large", "compiler-heap.pb.gz")
	ratio, _, unzipping := inTurn(b, func() float64 {
		var took usage
		took.add(u, testenv.Pprof(b), "-top", "-symbolize=none", file)
		return took.seconds[0]
	}, func() float64 {
		began := time.Now()
		zipped, _ := os.ReadFile(file)
		zip, err := gzip.NewReader(bytes.NewReader(zipped))
		if err == nil {
			_, err = io.Copy(io.Discard, zip)
		}
		if err != nil {
			b.Fatal(err)
		}
		return time.Since(began).Seconds()
	})
	b.ReportMetric(unzipping, "unzip-s")
	b.ReportMetric(ratio, "times-faster")
}

// The peer only prints its table. Findings are never cached for a file.
func BenchmarkReportsBesidePprof(b *testing.B) {
	file := testenv.Data(b, "large", "compiler-heap.pb.gz")
	for _, args := range [][]string{{"why", file}, {"web", file, "-o", filepath.Join(b.TempDir(), "report.html")}} {
		b.Run(args[0], func(b *testing.B) {
			race(b, in(b, "."), args, testenv.Pprof(b), "-top", "-symbolize=none", file)
		})
	}
}

func BenchmarkGraphBesidePprof(b *testing.B) {
	testenv.Tool(b, "dot")
	file := testenv.Data(b, "large", "compiler-cpu.pb.gz")
	race(b, in(b, "."), []string{"graph", file}, testenv.Pprof(b), "-svg", "-symbolize=none", file)
}

// The peer is pprof -raw alone, which is only the first step towards a flame graph, unless FlameGraph's scripts are on the PATH.
func BenchmarkFlameBesidePprof(b *testing.B) {
	file, pprof := testenv.Data(b, "large", "compiler-cpu.pb.gz"), testenv.Pprof(b)
	b.Run("raw", func(b *testing.B) {
		race(b, in(b, "."), []string{"flame", file}, pprof, "-raw", "-symbolize=none", file)
	})
	b.Run("scripts", func(b *testing.B) {
		if _, err := exec.LookPath("flamegraph.pl"); err != nil {
			b.Skip(err)
		}
		race(b, in(b, "."), []string{"flame", file}, "sh", "-c", `"$0" -raw -symbolize=none "$1" | stackcollapse-go.pl | flamegraph.pl`, pprof, file)
	})
}

func BenchmarkHeapFlameBesideTop(b *testing.B) {
	file := testenv.Data(b, "large", "compiler-heap.pb.gz")
	for _, metric := range []string{"inuse_space", "alloc_space"} {
		b.Run(metric, func(b *testing.B) {
			race(b, in(b, "."), []string{"flame", "--metric=" + metric, file}, honeBinary, "top", "--metric="+metric, file)
		})
	}
}

func BenchmarkMergeBesidePprof(b *testing.B) {
	u := in(b, b.TempDir())
	var parts []string
	for name := range strings.FieldsSeq(u.tool("tar", "xvf", testenv.Data(b, "large", "compiler-cpu-parts.tar"))) {
		if !strings.HasSuffix(name, "/") {
			parts = append(parts, name)
		}
	}
	for ours, theirs := range map[string]string{"top": "-top", "export": "-proto"} {
		b.Run(ours, func(b *testing.B) {
			race(b, in(b, u.dir), append([]string{ours}, parts...), testenv.Pprof(b), append([]string{theirs, "-symbolize=none"}, parts...)...)
		})
	}
}

// The peer only times and profiles: it explains nothing, and takes its timings with the profilers on.
func BenchmarkBenchBesideGoTest(b *testing.B) {
	u, out := in(b, "../examples/stream"), b.TempDir()
	u.hone("bench")
	race(b, u, []string{"bench"}, "go", "test", "-bench=.", "-count=3", "-cpuprofile=cpu", "-memprofile=mem", "-outputdir="+out, "-o="+out)
}

func BenchmarkSmallTopBesidePprof(b *testing.B) {
	files, _ := filepath.Glob("testdata/format1/runs/1/*-cpu.pb.gz")
	race(b, in(b, "."), []string{"top", files[0]}, testenv.Pprof(b), "-top", "-symbolize=none", files[0])
}

// BenchmarkTenTimesTheSize gives each large profile ten copies of its samples.
func BenchmarkTenTimesTheSize(b *testing.B) {
	for _, kind := range []string{"heap", "cpu"} {
		original, dir := testenv.Data(b, "large", "compiler-"+kind+".pb.gz"), b.TempDir()
		// It is streamed, since a child's peak memory starts from its parent's.
		in(b, dir).tool("sh", "-c", `gzip -dc "$0" >whole.pb`, original)
		whole, _ := os.Open(filepath.Join(dir, "whole.pb"))
		tenfold, _ := os.Create(filepath.Join(dir, "tenfold.pb"))
		repeatSamples(bufio.NewReader(whole), bufio.NewWriter(tenfold))
		_, _ = whole.Close(), tenfold.Close()
		in(b, dir).tool("gzip", "-1", "whole.pb", "tenfold.pb")
		for _, view := range []string{"top", "flame", "graph", "why", "export"} {
			b.Run(kind+"/"+view, func(b *testing.B) {
				var once, ten usage
				for u := in(b, dir); b.Loop(); {
					once.add(u, honeBinary, view, "whole.pb.gz")
					ten.add(u, honeBinary, view, "tenfold.pb.gz")
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(ten.seconds), "hone-s")
				b.ReportMetric(median(ten.seconds)/median(once.seconds), "time-ratio")
				b.ReportMetric(median(ten.memory)/median(once.memory), "memory-ratio")
			})
		}
	}
}

// repeatSamples copies a profile, with ten of each sample. They are on different stacks, so that nothing can add them up early.
func repeatSamples(from *bufio.Reader, to *bufio.Writer) {
	const sampleTag, locationsTag = 2<<3 | 2, 1 << 3
	for tag, err := from.ReadByte(); err == nil; tag, err = from.ReadByte() {
		number, _ := binary.ReadUvarint(from)
		var content []byte
		if tag&7 == 2 {
			content = make([]byte, number)
			_, _ = io.ReadFull(from, content)
		}
		_, _ = to.Write(append(binary.AppendUvarint([]byte{tag}, number), content...))
		for root := byte(1); tag == sampleTag && root < 10; root++ {
			_, _ = to.Write(append(append(binary.AppendUvarint([]byte{tag}, number+2), content...), locationsTag, root))
		}
	}
	_ = to.Flush()
}

// The peer is the first release, which recorded its answers about the code and so checks no types when a run is read.
func BenchmarkBesideTheFirstRelease(b *testing.B) {
	source := in(b, b.TempDir())
	in(b, "..").tool("sh", "-c", `git archive fb9ac1b | tar -x -C "$0"`, source.dir)
	source.tool("go", "build", "-o", "hone", ".")
	released := filepath.Join(source.dir, "hone")
	for _, subject := range [][]string{{"./examples/stream"}, {"./examples/handler"}, {"net/http", "--bench=ReadRequestChrome"}} {
		ours, theirs, bench := in(b, ".."), in(b, ".."), append([]string{"bench"}, subject...)
		ours.hone(bench...)
		theirs.tool(released, bench...)
		for _, work := range []string{"bench", "why", "why-uncached"} {
			b.Run(filepath.Base(subject[0])+"/"+work, func(b *testing.B) {
				seconds := func(u *user, program string) func() float64 {
					return func() float64 {
						var took usage
						switch work {
						case "bench":
							took.add(u, program, bench...)
						case "why":
							took.add(u, program, "why")
						default:
							took.add(u.with("HONE_CACHE="+b.TempDir()), program, "why")
						}
						return took.seconds[0]
					}
				}
				ratio, now, then := inTurn(b, seconds(ours, honeBinary), seconds(theirs, released))
				b.ReportMetric(now, "hone-s")
				b.ReportMetric(then, "release-s")
				b.ReportMetric(ratio, "time-ratio")
			})
		}
	}
}

func BenchmarkCountsBesideNone(b *testing.B) {
	for name, args := range map[string][]string{"stream": {"./examples/stream"}, "csv": {"encoding/csv", "--bench=^BenchmarkRead$"}, "http": {"net/http", "--bench=ReadRequestChrome"}} {
		b.Run(name, func(b *testing.B) {
			u, args := in(b, ".."), append([]string{"bench"}, args...)
			u.hone(args...)
			race(b, u, args, honeBinary, append(args, "--probes=false")...)
		})
	}
}

// BenchmarkTenTimesTheCounts gives the counts of a real run ten copies of each site.
func BenchmarkTenTimesTheCounts(b *testing.B) {
	usual, large := in(b, ".."), in(b, "..")
	usual.hone("bench", "net/http", "--bench=ReadRequestChrome")
	if err := os.CopyFS(large.store, os.DirFS(usual.store)); err != nil {
		b.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(large.store, "runs", "1", "*-counts.json.gz"))
	var counts count.Counts
	if err := json.Unmarshal([]byte(large.tool("gzip", "-dc", files[0])), &counts); err != nil {
		b.Fatal(err)
	}
	sites := counts.Sites
	for shift := 1; shift < 10; shift++ {
		for _, site := range sites {
			copied := *site
			copied.Column += 1000 * shift
			counts.Sites = append(counts.Sites, &copied)
		}
	}
	text, _ := json.Marshal(counts)
	large.stdin = string(text)
	large.tool("sh", "-c", `gzip >"$0"`, files[0])
	var once, ten usage
	for b.Loop() {
		once.add(usual.with("HONE_CACHE="+b.TempDir()), honeBinary, "why")
		ten.add(large.with("HONE_CACHE="+b.TempDir()), honeBinary, "why")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(counts.Sites)), "sites")
	b.ReportMetric(median(ten.seconds)/median(once.seconds), "time-ratio")
	b.ReportMetric(median(ten.memory)/median(once.memory), "memory-ratio")
}
