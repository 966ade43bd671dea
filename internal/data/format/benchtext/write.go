// Package benchtext reads and writes benchmark results as text.
package benchtext

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/hone/hone/internal/model/run"
)

// Name is a target's name in benchmark text, after the word "Benchmark".
func Name(t *run.Target) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(t.FullName(), "Benchmark")), "_")
}

// Origin is the sample that a result stands for.
type Origin struct {
	run.Sample
	// Unreached is its target's.
	Unreached bool
}

// Results returns the samples of one variant of a run, and the origin of each.
func Results(r *run.Run, variant int) (results []*benchfmt.Result, origins []Origin) {
	v := r.Variants[variant]
	for _, target := range r.Targets {
		if target.Variant != variant {
			continue
		}
		var config []benchfmt.Config
		for _, pair := range [][2]string{{"goos", v.GOOS}, {"goarch", v.GOARCH}, {"pkg", target.Package}, {"cpu", r.Machine.CPU}, {"emulator", v.Emulator}} {
			if pair[1] != "" {
				config = append(config, benchfmt.Config{Key: pair[0], Value: []byte(pair[1]), File: true})
			}
		}
		name := benchfmt.Name(Name(&target))
		for _, sample := range target.Samples {
			result := &benchfmt.Result{Config: config, Name: name, Iters: int(sample.Iterations)}
			figures := sample.Figures()
			for _, unit := range run.SortUnits(slices.Collect(maps.Keys(figures))) {
				result.Values = append(result.Values, benchfmt.Value{Value: figures[unit], Unit: unit})
			}
			results, origins = append(results, result.Clone()), append(origins, Origin{sample, target.Unreached})
		}
	}
	return results, origins
}

// WriteResults writes text that benchstat reads.
func WriteResults(w io.Writer, results []*benchfmt.Result) error {
	writer := benchfmt.NewWriter(w)
	for _, result := range results {
		if err := writer.Write(result); err != nil {
			return err
		}
	}
	return nil
}

// SideKey is the configuration key that tells the sides of a comparison apart in one file.
const SideKey = "variant"

// WithSide returns a result that also says which side it is from.
func WithSide(result *benchfmt.Result, label string) *benchfmt.Result {
	labelled := result.Clone()
	labelled.SetConfig(SideKey, label)
	if i, ok := labelled.ConfigIndex(SideKey); ok {
		labelled.Config[i].File = true
	}
	return labelled
}

// Write returns the samples of a run as text.
func Write(r *run.Run) []byte {
	var all []*benchfmt.Result
	for i, variant := range r.Variants {
		results, _ := Results(r, i)
		for _, result := range results {
			if len(r.Variants) > 1 {
				result = WithSide(result, variant.Label)
			}
			all = append(all, result)
		}
	}
	var text bytes.Buffer
	_ = WriteResults(&text, all) // a buffer does not fail
	return text.Bytes()
}
