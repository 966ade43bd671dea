// Package randomprofile draws profiles for property tests, and compares hone's model with pprof's.
package randomprofile

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	reference "github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
)

// The tests are seeded, so that a failure is the same on every machine. -rapid.seed overrides this.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// Names are the functions that a drawn profile can have.
var Names = []string{"main.main", "main.work", "main.(*T).M", "lib.Parse", "lib.parse.func1", "runtime.mallocgc", "operator()(int)", "é.Ünï"}

// Draw returns a valid profile with recursion, inlining, labels, negative values and IDs of every width.
func Draw(t *rapid.T) *reference.Profile {
	upTo := func(label string, most int) int { return rapid.IntRange(0, most).Draw(t, label) }
	step := rapid.SampledFrom([]uint64{1, 1, 100, 9000, 1 << 21, 1 << 40}).Draw(t, "ID step")
	p := &reference.Profile{
		SampleType: []*reference.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &reference.ValueType{Type: "cpu", Unit: "nanoseconds"}, Period: int64(upTo("period", 1000)),
	}
	for i := range upTo("mappings", 2) {
		p.Mapping = append(p.Mapping, &reference.Mapping{ID: uint64(i+1) * step, File: fmt.Sprint("/bin/app", i), Limit: 1 << 32})
	}
	for i, name := range Names {
		p.Function = append(p.Function, &reference.Function{ID: uint64(i+1) * step, Name: name, Filename: fmt.Sprint("file", i%3, ".go"), StartLine: int64(i)})
	}
	for i := range 1 + upTo("locations", 12) {
		location := &reference.Location{ID: uint64(i+1) * step, Address: uint64(upTo("address", 1<<20))}
		if m := upTo("mapping", len(p.Mapping)); m > 0 {
			location.Mapping = p.Mapping[m-1]
		}
		for range upTo("frames", 3) {
			function := rapid.SampledFrom(p.Function).Draw(t, "function")
			location.Line = append(location.Line, reference.Line{Function: function, Line: int64(upTo("line", 300)), Column: int64(upTo("column", 3))})
		}
		p.Location = append(p.Location, location)
	}
	for range upTo("samples", 15) {
		sample := &reference.Sample{
			Location: rapid.SliceOfN(rapid.SampledFrom(p.Location), 0, 70).Draw(t, "stack"),
			Value:    rapid.SliceOfN(rapid.Int64Range(-1<<40, 1<<40), 2, 2).Draw(t, "values"),
		}
		if rapid.Bool().Draw(t, "labelled") {
			sample.Label = map[string][]string{"route": {rapid.SampledFrom([]string{"/a", "/b"}).Draw(t, "route")}}
			sample.NumLabel = map[string][]int64{"bytes": {int64(1 + upTo("size", 4096))}}
		}
		p.Sample = append(p.Sample, sample)
	}
	return p
}

// Encode returns a profile's uncompressed bytes.
func Encode(t *rapid.T, p *reference.Profile) []byte {
	var encoded bytes.Buffer
	if err := p.WriteUncompressed(&encoded); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

// Read passes a profile through hone's reader.
func Read(t *rapid.T, p *reference.Profile) *profile.Profile {
	read, err := pprof.Read(bytes.NewReader(Encode(t, p)), 0)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// Equal fails unless both have the same values for each stack and set of labels.
func Equal(t *rapid.T, got *profile.Profile, want *reference.Profile) {
	differences := map[string]int64{}
	for _, sample := range want.Sample {
		var key []string
		for _, location := range sample.Location {
			key = append(key, fmt.Sprint("@", location.Address))
			for _, line := range location.Line {
				key = append(key, fmt.Sprint(line.Function.Name, line.Function.Filename, line.Line, line.Column))
			}
		}
		for _, route := range sample.Label["route"] {
			key = append(key, fmt.Sprint(route, sample.NumLabel["bytes"][0]))
		}
		for m, value := range sample.Value {
			differences[fmt.Sprint(want.SampleType[m].Type, key)] += value
		}
	}
	for s := range got.Len() {
		var key []string
		for _, location := range got.Stacks.Row(s) {
			key = append(key, fmt.Sprint("@", got.Locations[location].Address))
			for _, frame := range got.Frames.Row(int(location)) {
				function := got.Functions[frame.Function]
				key = append(key, fmt.Sprint(function.Name, function.File, frame.Line, frame.Column))
			}
		}
		if route, _, ok := got.Label(s, "route"); ok {
			_, size, _ := got.Label(s, "bytes")
			key = append(key, fmt.Sprint(route, size))
		}
		for m, metric := range got.Metrics {
			differences[fmt.Sprint(metric.Name, key)] -= got.Values[m][s]
		}
	}
	maps.DeleteFunc(differences, func(_ string, difference int64) bool { return difference == 0 })
	if len(differences) > 0 {
		t.Fatalf("these samples differ from pprof's:\n%s", strings.Join(slices.Sorted(maps.Keys(differences)), "\n"))
	}
}
