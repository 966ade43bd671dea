// Package web is hone in a browser. A Site answers the page's questions from the same views as the
// command line: over HTTP when it is served, or all beforehand when it is written as one file.
package web

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
)

//go:generate npm --prefix ui ci --ignore-scripts
//go:generate npm --prefix ui run build

// Options say what a site shows first, and what it may read.
type Options struct {
	Loader input.Loader
	// Sources and Bases are SOURCE arguments. With no sources, the site starts from the newest run.
	Sources, Bases []string
	// Query is where the page starts. Its limit and fractions are for the call graph.
	Query profile.Query
	// Binary is the executable of the sources, if the user gave it.
	Binary *objfile.Binary
	// NoSource keeps source code and instructions from the page.
	NoSource bool
	// Listed, if set, is a NAME: the page starts at the source of the functions that it means.
	Listed string
	// Search is what the page's search starts with.
	Search string
	// Intel writes x86 instructions in Intel's syntax.
	Intel bool
	// Prepare, if set, changes the sources' profile and its base, which may be nil, once they are read.
	Prepare func(p, base *profile.Profile) (newP, newBase *profile.Profile)
	// Trim, if set, gives another name to look for a source file by.
	Trim func(file string) string
}

// Site is what the page can be asked about.
type Site struct {
	Options
	// ctx ends work that outlives a request, since its result is kept for the next.
	ctx context.Context
	// start is the page's first state.
	start url.Values

	files    *heldFiles
	subjects *memo[*subject]
	reports  *memo[*finding.Report]
	worded   *memo[*findingsAnswer]
	flames   *memo[*view.Flames]
	tops     *memo[*view.Top]
	// reading is held while source or a binary is in use: both are parsed as they are needed.
	reading sync.Mutex
}

// New reads the sources, so that a mistake in them is reported before anything is shown.
func New(ctx context.Context, options Options) (*Site, error) {
	s := &Site{
		Options: options, ctx: ctx, start: url.Values{}, files: &heldFiles{},
		subjects: newMemo[*subject](8), reports: newMemo[*finding.Report](64), worded: newMemo[*findingsAnswer](4),
		flames: newMemo[*view.Flames](4), tops: newMemo[*view.Top](8),
	}
	src, err := s.adopt(s.Sources, givenSources)
	if len(s.Sources) == 0 {
		src, err = s.newestRun()
	}
	if err != nil {
		return nil, err
	}
	base, err := s.adopt(s.Bases, givenBases)
	if err != nil {
		return nil, err
	}
	q := s.Query
	for name, value := range map[string]string{
		"src": src, "base": base, "focus": q.Focus, "ignore": q.Ignore, "hide": q.Hide, "by": q.By, "sort": q.Sort, "q": s.Search,
	} {
		if value != "" {
			s.start.Set(name, value)
		}
	}
	s.start["tag"] = q.Tags
	if src == "" {
		return s, nil
	}
	return s, s.chooseStart()
}

// chooseStart settles the first target and metric, and checks that they can be shown.
func (s *Site) chooseStart() error {
	o, err := s.outlineOf(s.start.Get("src"))
	if err != nil {
		return err
	}
	t, metric, err := o.first(s.Query.Metric, s.usualTarget(s.start, o))
	if err != nil || metric == "" {
		return err
	}
	s.start.Set("target", t.ID)
	s.start.Set("metric", metric)
	sub, q, err := s.selected(s.start)
	if err != nil {
		return err
	}
	if _, err = s.flamesOf(s.start); err != nil || s.Listed == "" {
		return err
	}
	q.Sort, q.Limit = "cum", 1
	listing, err := view.NewListing(sub.profile, sub.base, q, s.Listed, sub.finder)
	if err != nil {
		return err
	}
	if len(listing.Functions) == 0 {
		return errors.New(strings.Join(listing.Warnings, "; "))
	}
	s.start.Set("view", "source")
	s.start.Set("fn", listing.Functions[0].Name)
	return nil
}

// question is one thing that the page asks. Its parameters are those of the page's state.
type question func(*Site, url.Values) (any, error)

// questions are named by their routes under /api/.
func questions() map[string]question {
	return map[string]question{
		"outline": (*Site).outline, "labels": (*Site).labels, "findings": (*Site).findings, "lesson": (*Site).lesson,
		"flame": (*Site).flame, "search": (*Site).search, "graph": (*Site).graph, "table": (*Site).table,
		"source": (*Site).source, "excerpt": (*Site).excerpt, "assembly": (*Site).assembly,
		"runs": (*Site).runs, "history": (*Site).history, "comparison": (*Site).comparison, "changes": (*Site).changes,
		"stamp": (*Site).stamp, "pin": (*Site).pin, "filters": (*Site).filters,
	}
}

// with returns a copy of the parameters, with names and values in turn set in it.
func with(params url.Values, namesAndValues ...string) url.Values {
	changed := url.Values{}
	for name, values := range params {
		changed[name] = values
	}
	for i := 0; i < len(namesAndValues); i += 2 {
		changed.Set(namesAndValues[i], namesAndValues[i+1])
	}
	return changed
}

// keyOf joins some of the parameters, to remember an answer by.
func keyOf(params url.Values, names ...string) string {
	var parts []string
	for _, name := range names {
		parts = append(parts, strings.Join(params[name], "\r"))
	}
	return strings.Join(parts, "\n")
}
