// Package benchtext writes Go's benchmark text, which benchstat reads.
package benchtext

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hone/hone/internal/run"
)

// Write returns the samples of one variant of a run.
func Write(r *run.Run, variant int) []byte {
	v := r.Variants[variant]
	text := fmt.Appendf(nil, "goos: %s\ngoarch: %s\n", v.GOOS, v.GOARCH)
	if r.Machine.CPU != "" {
		text = fmt.Appendf(text, "cpu: %s\n", r.Machine.CPU)
	}
	pkg := ""
	for _, target := range r.Targets {
		if target.Variant != variant || len(target.Samples) == 0 {
			continue
		}
		if target.Package != pkg {
			pkg = target.Package
			text = fmt.Appendf(text, "pkg: %s\n", pkg)
		}
		for _, sample := range target.Samples {
			text = fmt.Appendf(text, "%s\t%d", target.FullName(), sample.Iterations)
			for _, unit := range run.SortUnits(slices.Collect(maps.Keys(sample.Values))) {
				text = fmt.Appendf(text, "\t%s %s", strconv.FormatFloat(sample.Values[unit], 'f', -1, 64), unit)
			}
			text = append(text, '\n')
		}
	}
	return text
}
