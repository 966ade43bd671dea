//go:build unix

package e2e

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/testenv"
)

// inTurn runs two measurements in the order ABBA, and returns the median of their ratios.
func inTurn(b *testing.B, ours, theirs func() float64) (ratio, medianOurs, medianTheirs float64) {
	var ratios, allOurs, allTheirs []float64
	for b.Loop() {
		var our, their float64
		if len(ratios)%2 == 0 {
			our, their = ours(), theirs()
		} else {
			their, our = theirs(), ours()
		}
		ratios, allOurs, allTheirs = append(ratios, our/their), append(allOurs, our), append(allTheirs, their)
	}
	b.ReportMetric(0, "ns/op")
	return median(ratios), median(allOurs), median(allTheirs)
}

func BenchmarkLoadBesideWrk(b *testing.B) {
	u, url, wrk := in(b, "."), "http://"+startShop(b)+"/ping", testenv.Tool(b, "wrk")
	for _, threads := range []string{"1", "2"} {
		b.Run("wrk-threads="+threads, func(b *testing.B) {
			var ourCPU, theirCPU []float64
			ratio, ours, theirs := inTurn(b, func() float64 {
				result := u.load(url, "-d2s", "-c64")
				ourCPU = append(ourCPU, result.OwnCPUNS)
				return result.RPS
			}, func() float64 {
				cmd := u.command(wrk, "-t", threads, "-c64", "-d2s", url)
				cmd.Stdout = nil
				output, err := cmd.Output()
				if err != nil {
					b.Fatal(err)
				}
				figure := func(pattern string) float64 {
					value, _ := strconv.ParseFloat(string(regexp.MustCompile(pattern).FindSubmatch(output)[1]), 64)
					return value
				}
				theirCPU = append(theirCPU, float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())/figure(`(\d+) requests in`))
				return figure(`Requests/sec: *(\S+)`)
			})
			b.ReportMetric(median(ourCPU), "hone-cpu-ns/request")
			b.ReportMetric(median(theirCPU), "wrk-cpu-ns/request")
			b.ReportMetric(ours, "hone-rps")
			b.ReportMetric(theirs, "wrk-rps")
			b.ReportMetric(ratio, "of-wrk")
		})
	}
}

func BenchmarkRunBesideAlone(b *testing.B) {
	u := in(b, "..")
	root := strings.TrimSpace(u.tool("go", "env", "GOROOT"))
	for name, program := range map[string][]string{
		"ranks": {"./examples/ranks", "-passes=30"},
		"gofmt": {"cmd/gofmt", "-l", filepath.Join(root, "src", "net"), filepath.Join(root, "src", "runtime", "pprof"), filepath.Join(root, "src", "syscall"), filepath.Join(root, "src", "crypto")},
	} {
		b.Run(name, func(b *testing.B) {
			binary := filepath.Join(b.TempDir(), name)
			u.tool("go", "build", "-o", binary, program[0])
			ratio, ours, theirs := inTurn(b, func() float64 {
				return *u.hone(append([]string{"run", "--json", program[0], "--"}, program[1:]...)...).report().Targets[0].Measured["real_ns"] / 1e9
			}, func() float64 {
				began := time.Now()
				u.tool(binary, program[1:]...)
				return time.Since(began).Seconds()
			})
			b.ReportMetric(ours, "under-hone-s")
			b.ReportMetric(theirs, "alone-s")
			b.ReportMetric(ratio, "time-ratio")
		})
	}
}
