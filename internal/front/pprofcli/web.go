package pprofcli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/front/web"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

// sides is what was loaded, before any base was subtracted: the browser shows the two side by side.
type sides struct {
	sources, bases []string
	after, before  *profile.Profile
	normalize      bool
}

// siteOptions translates the settings. Stored runs are passed on by name, so that they keep their evidence.
func (r *report) siteOptions() web.Options {
	s := r.workbench
	o := web.Options{Loader: s.Loader, Sources: s.sides.sources, Bases: s.sides.bases, Query: r.Query, Binary: s.binary, Intel: r.intel, Trim: r.trimmed}
	o.Loader.SourcePath = filepath.SplitList(r.sourcePath)
	if o.Query.By == "function" {
		o.Query.By = ""
	}
	if o.Query.Limit == usualCount {
		o.Query.Limit = usualGraphNodes
	}
	if r.unit != "minimum" && r.unit != "auto" {
		s.warn([]string{"the browser picks a unit for each figure, so -unit has no effect there"})
	}
	if slices.ContainsFunc(slices.Concat(o.Sources, o.Bases), func(source string) bool { return !input.IsRun(source) }) {
		name := "merged profiles"
		if len(s.loaded.Sources) == 1 && len(s.loaded.Runs) == 0 {
			name = s.loaded.Sources[0]
		}
		o.Sources, o.Bases, o.Loader.Held = []string{name}, nil, map[string]*profile.Profile{name: s.sides.after}
		if base := "base of " + name; s.sides.before != nil {
			o.Bases, o.Loader.Held[base] = []string{base}, s.sides.before
		}
	} else if kind := s.Loader.Metric; kind == run.ProfileBlock || kind == run.ProfileMutex {
		// Both kinds have the same sample types.
		o.Query.Metric = strings.TrimSuffix(kind+"/"+r.Metric, "/delay")
	}
	o.Prepare = func(p, base *profile.Profile) (*profile.Profile, *profile.Profile) {
		if base = cmp.Or(base, p.Base); base == nil {
			return r.withTagFrames(p).DividedBy(r.divideBy), nil
		}
		if s.sides.normalize {
			p = p.NormalizedTo(base)
		}
		return r.withTagFrames(p).DividedBy(r.divideBy), r.withTagFrames(base).DividedBy(r.divideBy)
	}
	return o
}

func (s *workbench) serve(address string, open bool) error {
	if err := s.refuseMeans("-http"); err != nil {
		return err
	}
	r, err := s.newReport(s.settings, "")
	if err != nil {
		return err
	}
	listener, err := web.Listen(address)
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := s.Interruptible()
	defer stop()
	site, err := web.New(ctx, r.siteOptions())
	if err != nil {
		return err
	}
	return site.Show(listener, s.Printer(s.Stderr), open)
}

func (r *report) weblist() error {
	options := r.siteOptions()
	if err := r.prepareListing(); err != nil {
		return err
	}
	options.Listed, options.Search = r.everyMatch(), r.pattern
	site, err := web.New(context.Background(), options)
	if err != nil {
		return err
	}
	return site.Export(&r.out)
}
