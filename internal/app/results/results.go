// Package results gathers the sides of a comparison from files and stored runs.
package results

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/data/format/benchtext"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/run"
)

// Set is results from any number of sources.
type Set struct {
	entries  []entry
	units    benchfmt.UnitMetadataMap
	table    []benchtext.TableRow
	sources  int
	warnings []string
	// Interleaved is the run that the results came from, if it is one run of hone ab.
	Interleaved *store.Run
	// Variants holds the stored variants behind each label.
	Variants map[string][]Variant
}

// Variant is one variant of a stored run.
type Variant struct {
	Run   *store.Run
	Index int
}

type entry struct {
	*benchfmt.Result
	origin benchtext.Origin
	// label is set by Arrange, and is empty for a result that the filter drops.
	label string
}

const (
	fileKey = ".file"
	// runKey keeps the interleaved runs of several machines apart.
	runKey = "run"
)

// NewSet returns an empty set.
func NewSet() *Set { return &Set{units: benchfmt.UnitMetadataMap{}, Variants: map[string][]Variant{}} }

// Load reads each argument: a file, "-", or a stored run, perhaps after "LABEL=".
func Load(loader *input.Loader, specs []string) (*Set, error) {
	s := NewSet()
	var runs []*store.Run
	for i, spec := range specs {
		label, path, labelled := strings.Cut(spec, "=")
		if _, err := os.Stat(spec); err == nil || !labelled {
			label, path = spec, spec
			if slices.Contains(specs[:i], spec) {
				label = fmt.Sprintf("%s#%d", spec, i+1)
			}
		}
		if !input.IsRun(path) {
			if err := s.addFile(loader, label, path); err != nil {
				return nil, err
			}
			continue
		}
		r, err := loader.OpenRun(path)
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
		s.AddRun(r, label)
	}
	if s.table != nil && len(specs) > 1 {
		return nil, errors.New("a benchcmp table is a whole comparison already; give it alone")
	}
	if len(runs) < len(specs) || slices.ContainsFunc(runs, func(r *store.Run) bool { return r.Kind != run.KindInterleaved }) {
		s.Interleaved = nil
	}
	s.WarnOfBuilds(runs...)
	return s, nil
}

func (s *Set) addFile(loader *input.Loader, label, path string) error {
	reader := loader.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no file %s; a stored run is written with @, as in @7", path)
		} else if err != nil {
			return err
		}
		defer file.Close()
		reader = file
	}
	limited := &io.LimitedReader{R: reader, N: loader.Limit + 1}
	file, err := benchtext.Read(limited, path)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", path, err)
	case limited.N == 0:
		return fmt.Errorf("%s holds more than %d bytes; --max-input raises the limit", path, loader.Limit)
	case file.Results == nil && file.Table == nil:
		return fmt.Errorf("%s has no benchmark results; it should be the output of go test -bench. To compare profiles, use hone top --base", path)
	}
	for _, result := range file.Results {
		result.SetConfig(fileKey, label)
		s.entries = append(s.entries, entry{Result: result})
	}
	maps.Copy(s.units, file.Units)
	s.table, s.warnings, s.sources = append(s.table, file.Table...), append(s.warnings, file.Warnings...), s.sources+1
	return nil
}

// AddRun adds a stored run: as one side under label, or, if it is a comparison, as its own sides.
func (s *Set) AddRun(r *store.Run, label string) {
	s.sources++
	for i, variant := range r.Variants {
		if r.Kind == run.KindInterleaved {
			s.Interleaved, label = r, variant.Label
		}
		first := len(s.entries)
		s.AddVariant(r, i, label)
		if r.Kind == run.KindInterleaved {
			for _, e := range s.entries[first:] {
				e.SetConfig(runKey, r.Ref())
			}
		}
	}
}

// AddVariant adds one variant of a stored run, as a side under label.
func (s *Set) AddVariant(r *store.Run, index int, label string) {
	s.Variants[label] = append(s.Variants[label], Variant{r, index})
	results, origins := benchtext.Results(r.Run, index)
	for j, result := range results {
		// CPU time mostly repeats the time, and the rest describe a program's run rather than rate it.
		result.Values = slices.DeleteFunc(result.Values, func(v benchfmt.Value) bool {
			return slices.Contains([]string{run.UnitCPU, run.UnitExitCode, run.UnitGCCycles, run.UnitGCShare}, v.Unit)
		})
		result.SetConfig(fileKey, label)
		s.entries = append(s.entries, entry{Result: result, origin: origins[j]})
	}
	warnings := r.Caveats()
	if slices.ContainsFunc(r.Targets, func(t run.Target) bool { return t.Variant == index && t.LoopNotInlined }) {
		warnings = append(warnings, run.LoopNotInlinedWarning(r.Variants[index].GoVersion))
	}
	for _, warning := range warnings {
		if !slices.Contains(s.warnings, warning) {
			s.warnings = append(s.warnings, warning)
		}
	}
}

// Labelled returns the results that Arrange kept, each with its side.
func (s *Set) Labelled() (results []*benchfmt.Result) {
	for _, e := range s.entries {
		if e.label != "" {
			results = append(results, benchtext.WithSide(e.Result, e.label))
		}
	}
	return results
}

// WarnOfBuilds names the settings in which separately measured runs differ.
func (s *Set) WarnOfBuilds(runs ...*store.Run) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r *store.Run) bool { return r.Kind == run.KindInterleaved || len(r.Variants) == 0 })
	for i := 1; i < len(runs); i++ {
		a, b := runs[0].Variants[0], runs[i].Variants[0]
		for _, setting := range [][3]any{
			{"Go version", a.GoVersion, b.GoVersion}, {"build flags", a.BuildFlags, b.BuildFlags},
			{"number of cores", runs[0].Machine.Cores, runs[i].Machine.Cores}, {"environment", describeEnv(a.Env, b.Env), describeEnv(b.Env, a.Env)},
		} {
			if first, second := fmt.Sprint(setting[1]), fmt.Sprint(setting[2]); first != second {
				s.warnings = append(s.warnings, fmt.Sprintf("%s and %s differ in %s: %s and %s.", runs[0].Ref(), runs[i].Ref(), setting[0], first, second))
			}
		}
	}
}

// describeEnv lists the variables that other lacks or has differently. An export blanks the values.
func describeEnv(env, other map[string]string) (differing []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if value, ok := other[name]; !ok || value != env[name] && value != "" && env[name] != "" {
			differing = append(differing, name+"="+env[name])
		}
	}
	return differing
}

// Holds reports whether a target of this variant is the one that a key names.
func (v Variant) Holds(t *run.Target, key compare.Key) bool {
	group := " " + key.Group + " "
	for name, value := range map[string]string{"goarch": v.Run.Variants[v.Index].GOARCH, runKey: v.Run.Ref()} {
		if strings.Contains(group, " "+name+"=") && !strings.Contains(group, " "+name+"="+value+" ") {
			return false
		}
	}
	named := run.Target{Name: key.Name, Procs: key.Procs}
	return t.Package == key.Package && benchtext.Name(t) == named.FullName()
}
