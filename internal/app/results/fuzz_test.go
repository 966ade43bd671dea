package results_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/front/render"
)

func FuzzBenchmarkText(f *testing.F) {
	f.Add([]byte("goos: linux\npkg: p\nUnit x/op better=higher assume=exact\nBenchmarkA/f=1-2 100 5.5 ns/op 3 B/op 1 x/op\nBenchmarkA/f=2-2 \tnoise\n 100 6 ns/op\n"))
	f.Add([]byte(`{"Action":"output","Package":"p","Test":"BenchmarkA","Output":"BenchmarkA-2 \t"}` + "\n" + `{"Action":"output","Package":"p","Output":" 10 5 ns/op\n"}` + "\n"))
	f.Add([]byte("#go1\nbenchmark old ns/op new ns/op delta\nBenchmarkA 2147483647 10 -50.00%\n\nbenchmark old MB/s new MB/s speedup\nBenchmarkA 1.5 3.0 2.00x\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, layout := range []results.Layout{{}, {Col: "/f"}} {
			set, err := results.Load(&input.Loader{Stdin: bytes.NewReader(data), Limit: 1 << 20}, []string{"-"})
			if err != nil {
				return
			}
			in, err := set.Arrange(layout)
			if err != nil {
				return
			}
			c := compare.New(in, compare.DefaultThreshold)
			(&render.Printer{Out: io.Discard, Width: 80}).Comparison(c)
			if err := render.JSON(io.Discard, c); err != nil {
				t.Fatal(err)
			}
			_ = render.ComparisonChart(io.Discard, c)
		}
	})
}
