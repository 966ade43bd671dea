package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/source"
)

// subject is the profile of one target and metric, with its base and the means to find its code.
type subject struct {
	profile, base *profile.Profile
	column, per   string
	notes         []string
	finder        *source.Finder
	// variant is the build, if the profile is from a stored run.
	variant  *run.Variant
	cutShare func() float64
	counts   func() []*count.Counts
	binaries func() ([]*objfile.Binary, error)
}

// summary heads every answer about a profile.
type summary struct {
	view.Summary
	Per string `json:"per"`
}

func (sub *subject) summary(s view.Summary) summary {
	s.Warnings = append(slices.Clip(s.Warnings), sub.notes...)
	return summary{s, sub.per}
}

// queryKey is all that a view of a profile depends on.
func queryKey(params url.Values) string {
	return keyOf(params, "src", "base", "target", "metric", "focus", "ignore", "hide", "tag", "by")
}

// filter is the page's filters. Those that only pprof's flags can set stay with the profile that they were given for.
func (s *Site) filter(params url.Values) profile.Filter {
	var f profile.Filter
	if params.Get("src") == s.start.Get("src") {
		f = s.Query.Filter
	}
	f.Focus, f.Ignore, f.Hide, f.Tags = params.Get("focus"), params.Get("ignore"), params.Get("hide"), params["tag"]
	return f
}

// selected returns what the page's state asks a view for.
func (s *Site) selected(params url.Values) (*subject, profile.Query, error) {
	sub, err := s.subjects.get(keyOf(params, "src", "base", "target", "metric"), func() (*subject, error) { return s.load(params) })
	if err != nil {
		return nil, profile.Query{}, err
	}
	return sub, profile.Query{
		Metric: sub.column, Filter: s.filter(params), By: params.Get("by"), NoInlines: s.Query.NoInlines, Relative: s.Query.Relative, Columns: s.Query.Columns,
		CutShare: sub.cutShare,
	}, nil
}

func (s *Site) load(params url.Values) (*subject, error) {
	o, t, err := s.chosenTarget(params)
	if err != nil {
		return nil, err
	}
	m, ok := t.metric(params.Get("metric"))
	if !ok {
		return nil, fmt.Errorf("%s has no profile of %s", t.Label, cmp.Or(params.Get("metric"), "any kind"))
	}
	loader, loaded, err := s.read(o, t.ID, m)
	if err != nil {
		return nil, err
	}
	sub := &subject{profile: loaded.Profile, column: m.column, per: loaded.Per, finder: loaded.Finder, counts: sync.OnceValue(loaded.Counts)}
	sub.finder.Trim = s.Trim
	if t.note != "" && m.ID == t.Metrics[0].ID {
		sub.notes = append(sub.notes, t.note)
	}
	if p := sub.profile; len(p.Functions) == 0 && len(p.Locations) > 0 {
		sub.notes = append(sub.notes, "the profile has addresses but no names; for a Go program, --binary supplies them")
	}
	if last := len(loaded.Runs) - 1; last >= 0 {
		sub.variant = &loaded.Runs[last].Variants[*loader.Variant]
	}
	sub.binaries = sync.OnceValues(func() ([]*objfile.Binary, error) {
		// A dropped profile may well be of the same program; if it is not, the binary is refused.
		if s.Binary != nil && (o.given || len(o.runs) == 0) {
			return []*objfile.Binary{s.Binary}, nil
		}
		return loader.Binaries(loaded)
	})
	if params.Get("base") != "" {
		before, err := s.readBase(params, m, loaded.Per)
		if err != nil {
			return nil, err
		}
		sub.base, sub.finder.BaseSnapshot = before.Profile, before.Finder.Snapshot
	}
	if s.Prepare != nil && o.given {
		sub.profile, sub.base = s.Prepare(sub.profile, sub.base)
	}
	if metric, _, err := sub.profile.ChooseMetric(sub.column); err == nil {
		sub.cutShare = sync.OnceValue(func() float64 { return sub.profile.CutShare(metric) })
	}
	return sub, nil
}

func (s *Site) chosenTarget(params url.Values) (origins, target, error) {
	o, err := s.resolve(params.Get("src"))
	if err != nil {
		return o, target{}, err
	}
	out, err := s.outlineOf(params.Get("src"))
	if err != nil {
		return o, target{}, err
	}
	t, ok := out.target(params.Get("target"))
	if !ok {
		err = fmt.Errorf("%s did not measure %s", out.Title, params.Get("target"))
	}
	return o, t, err
}

// asBase returns the state that shows the base's side of the target.
func (s *Site) asBase(params url.Values) (url.Values, error) {
	before, err := s.outlineOf(params.Get("base"))
	if err != nil {
		return nil, err
	}
	after, err := s.outlineOf(params.Get("src"))
	if err != nil {
		return nil, err
	}
	id := params.Get("target")
	// Two servers, or two files, need not have the same name to be compared.
	if len(before.Targets) == 1 && len(after.Targets) == 1 {
		id = before.Targets[0].ID
	}
	return with(params, "src", params.Get("base"), "base", "", "target", id), nil
}

func (s *Site) readBase(params url.Values, m metric, per string) (*input.Loaded, error) {
	params, err := s.asBase(params)
	if err != nil {
		return nil, err
	}
	o, t, err := s.chosenTarget(params)
	if err != nil {
		return nil, err
	}
	// The same moment in both, unless the base's ID names its own.
	_, before, err := s.read(o, t.ID, m)
	if err != nil {
		return nil, fmt.Errorf("the base: %w", err)
	}
	return before, input.CheckComparable(before.Per, per)
}

func (s *Site) read(o origins, target string, m metric) (*input.Loader, *input.Loaded, error) {
	o.files = slices.DeleteFunc(slices.Clone(o.files), func(f heldFile) bool { return f.profile.MetricIndex(m.column) < 0 })
	role := m.role
	if role == run.RoleWindow {
		role = ""
	}
	loader, specs := s.loader(o, target, role)
	if len(specs) == 0 {
		return nil, nil, fmt.Errorf("no file has the metric %q", m.column)
	}
	loader.Metric = cmp.Or(m.stored, m.column)
	loaded, err := loader.Load(specs)
	return loader, loaded, err
}

// folders returns those that a report's names of files are relative to.
func (sub *subject) folders() (mainDir, goRoot, modCache string) {
	if v := sub.variant; v != nil {
		if len(v.Modules) > 0 {
			mainDir = v.Modules[0].Dir
		}
		return mainDir, v.GoRoot, v.ModCache
	}
	roots := sub.finder.Roots()
	if len(roots.Main) > 0 {
		mainDir = roots.Main[0].Dir
	}
	return mainDir, roots.GoRoot, roots.ModCache
}

// shorten gives the name by which a report calls a file.
func (sub *subject) shorten(file string) string {
	mainDir, goRoot, modCache := sub.folders()
	short := source.Shorten(file, mainDir, goRoot, modCache)
	if _, inCache, ok := strings.Cut(short, "/pkg/mod/"); ok && sub.variant == nil {
		return inCache
	}
	return short
}

var errNoSource = errors.New("the source was left out, with --no-source")
