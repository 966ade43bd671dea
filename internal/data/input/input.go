// Package input turns the SOURCE arguments of a command into a profile.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/pyroscope"
	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/source"
)

// Loader reads sources.
type Loader struct {
	Dir   string
	Stdin io.Reader
	// Limit is the most bytes that one input may unzip to.
	Limit      int64
	SourcePath []string
	// Metric and Bench choose among the profiles of a stored run.
	Metric, Bench string
	// OnlyMetric promises that only the samples that count towards Metric will be looked at, which makes a file quicker to read.
	OnlyMetric bool
	// Seconds, if set, is how long a server is asked to record for.
	Seconds int
	// Remote says how to talk to servers.
	Remote remote.Options
	// Only, if set, narrows the targets that Bench selects.
	Only func(*run.Target) bool
	// Variant chooses among those of a comparison; nil is the last.
	Variant *int
	// Binary is the executable that the user gave, if any.
	Binary string
	// Held has the profiles that were read already, by SOURCE.
	Held map[string]*profile.Profile
}

// Origin says where a profile came from.
type Origin struct {
	// Sources are the files and runs that were merged.
	Sources []string `json:"sources"`
	// Targets are the benchmarks, programs or servers of a stored run.
	Targets []string `json:"targets,omitempty"`
	// Per is what the values are divided by: "op", "request" or "total".
	Per string `json:"per"`
}

// Loaded is a profile and the means to find its source.
type Loaded struct {
	Origin
	Profile *profile.Profile
	Finder  *source.Finder
	// Runs are the stored runs among the sources.
	Runs []*store.Run

	// targets are those whose profiles were merged.
	targets []*run.Target
}

// IsRun reports whether a SOURCE names a stored run.
func IsRun(spec string) bool { return strings.HasPrefix(spec, "@") }

// CheckRole checks what follows the colon in "@7:peak".
func CheckRole(role string) error {
	if !slices.Contains([]string{"", run.RoleStart, run.RolePeak, run.RoleEnd}, role) {
		return fmt.Errorf("a run can be followed by :start, :peak or :end, not :%s", role)
	}
	return nil
}

// CheckComparable checks that a base's figures are divided by the same thing as the others.
func CheckComparable(basePer, per string) error {
	if basePer != per {
		return fmt.Errorf("the base's figures are per %s and the others are per %s, so they cannot be compared; give two runs or two files", basePer, per)
	}
	return nil
}

// Load reads and merges sources. With none it takes the newest run that has the profile needed.
func (l *Loader) Load(specs []string) (*Loaded, error) {
	var runs []*store.Run
	var files, roles []string
	for _, spec := range specs {
		if !IsRun(spec) {
			files = append(files, spec)
			continue
		}
		ref, role, _ := strings.Cut(spec, ":")
		if err := CheckRole(role); err != nil {
			return nil, err
		}
		r, err := l.OpenRun(ref)
		if err != nil {
			return nil, err
		}
		runs, roles = append(runs, r), append(roles, role)
	}
	if len(specs) == 0 {
		r, err := l.NewestRun(func(t *run.Target) bool { return l.artifactOf(t, "") != nil })
		if err != nil {
			return nil, err
		}
		runs, roles = append(runs, r), append(roles, "")
	}
	loaded := &Loaded{Origin: Origin{Per: run.PerTotal}, Finder: l.Finder(runs...), Runs: runs}
	profiles, err := l.fromRuns(runs, roles, len(files) == 0, loaded)
	if err != nil {
		return nil, err
	}
	fromFiles, err := l.ReadAll(files)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		loaded.Sources = append(loaded.Sources, Describe(file))
	}
	loaded.Profile, err = profile.Merge(append(profiles, fromFiles...)...)
	return loaded, err
}

// ReadAll reads sources that are not stored runs, several at a time.
func (l *Loader) ReadAll(specs []string) ([]*profile.Profile, error) {
	profiles := make([]*profile.Profile, len(specs))
	var group errgroup.Group
	// Servers must all record over the same time.
	if !slices.ContainsFunc(specs, remote.IsURL) {
		group.SetLimit(runtime.GOMAXPROCS(0))
	}
	usesStdin := false
	for i, spec := range specs {
		if spec == "-" && usesStdin {
			return nil, errors.New("standard input can be read only once")
		}
		usesStdin = usesStdin || spec == "-"
		group.Go(func() (err error) {
			profiles[i], err = l.read(spec)
			return err
		})
	}
	return profiles, group.Wait()
}

func (l *Loader) read(spec string) (*profile.Profile, error) {
	if p := l.Held[spec]; p != nil {
		return p, nil
	}
	if spec == "-" {
		p, err := format.Read(l.Stdin, l.Limit)
		if err != nil {
			return nil, fmt.Errorf("cannot read standard input: %w", err)
		}
		return p, nil
	}
	if remote.IsURL(spec) {
		return l.fetch(spec)
	}
	if pyroscope.IsQuery(spec) {
		return l.query(spec)
	}
	p, err := l.readFile(spec)
	if errors.Is(err, fs.ErrNotExist) {
		hint := ""
		if filepath.Ext(spec) == "" && filepath.Base(spec) == spec {
			hint = fmt.Sprintf("; a stored run is written @%s", spec)
		}
		return nil, fmt.Errorf("there is no file %s%s", spec, hint)
	}
	return p, err
}

func (l *Loader) readFile(path string) (p *profile.Profile, err error) {
	if l.OnlyMetric {
		p, err = format.ReadFileFor(path, l.Limit, l.Metric)
	} else {
		p, err = format.ReadFile(path, l.Limit)
	}
	if errors.Is(err, format.ErrHeapDump) {
		if holders, isPlain, err := l.readHeapDump(path); isPlain {
			return holders, err
		}
	}
	return p, err
}

// Finder returns a source finder that prefers the files stored with the runs.
func (l *Loader) Finder(runs ...*store.Run) *source.Finder {
	finder := source.NewFinder(l.Dir, l.SourcePath)
	if len(runs) > 0 {
		newest := runs[len(runs)-1]
		// Variants may have different files at one path.
		own := *newest
		if chosen := l.variantOf(newest); chosen >= 0 && chosen < len(newest.Variants) {
			own.Run = &run.Run{Variants: slices.Concat(newest.Variants[chosen:chosen+1], newest.Variants)}
		}
		finder.Snapshot, finder.Unchanged = own.Source, own.Unchanged
	}
	return finder
}
