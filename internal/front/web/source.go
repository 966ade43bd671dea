package web

import (
	"net/url"
	"slices"
	"unicode/utf16"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/sys/source"
)

// sourceAnswer is some lines of one file. It has none for a function that costs nothing.
type sourceAnswer struct {
	summary
	File string `json:"file"`
	// Found is false if the source is missing; only lines with a cost are then listed, and a warning says why.
	Found bool `json:"found"`
	// Label names the metric of an excerpt.
	Label string `json:"label,omitempty"`
	// Cost is that of the function, if the lines are one.
	Cost  *view.Cost   `json:"cost,omitempty"`
	Lines []sourceLine `json:"lines"`
}

// sourceLine leaves out what is zero, since most lines cost nothing.
type sourceLine struct {
	Line    int        `json:"line"`
	Text    string     `json:"text"`
	Cost    *view.Cost `json:"cost,omitempty"`
	Removed bool       `json:"removed,omitempty"`
	// Counts says how often the line ran.
	Counts string `json:"counts,omitempty"`
	// Spans has a start and an end, as JavaScript counts, and a class's first letter for each coloured part.
	Spans []any `json:"spans,omitempty"`
}

func (a *sourceAnswer) add(lines []view.ListedLine, file *source.File) {
	for _, line := range lines {
		listed := sourceLine{Line: line.Line, Text: line.Text, Removed: line.Removed}
		if line.Whole().Size() != 0 || line.Self().Size() != 0 {
			listed.Cost = &line.Cost
		}
		if line.Counts != nil {
			listed.Counts = line.Counts.Text
		}
		offset := func(bytes int) int { return len(utf16.Encode([]rune(line.Text[:min(bytes, len(line.Text))]))) }
		// A function that is gone is listed from the base's version of the file.
		if file != nil && file.Line(line.Line) == line.Text && !line.Removed {
			for _, span := range file.Spans(line.Line) {
				listed.Spans = append(listed.Spans, offset(span.From), offset(span.To), span.Class[:1])
			}
		}
		a.Lines = append(a.Lines, listed)
	}
}

type noSources struct{}

func (noSources) Find(string, string) (*source.File, error) { return nil, errNoSource }

func (noSources) Generated(string, string, int) *source.File { return nil }

func (noSources) Before(string) *source.File { return nil }

func (s *Site) sources(sub *subject) view.Sources {
	if s.NoSource {
		return noSources{}
	}
	return sub.finder
}

// source lists the function fn.
func (s *Site) source(params url.Values) (any, error) {
	sub, q, err := s.selected(params)
	if err != nil {
		return nil, err
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	name, answer := params.Get("fn"), &sourceAnswer{Lines: []sourceLine{}}
	// As a NAME, one that the profile lacks would be tried as a pattern.
	if !sub.has(name) {
		answer.Warnings = []string{}
		return answer, nil
	}
	listing, err := view.NewListing(sub.profile, sub.base, q, name, s.sources(sub))
	if err != nil {
		return nil, err
	}
	listing.AddCounts(sub.counts(), q)
	answer.summary = sub.summary(listing.Summary)
	if i := slices.IndexFunc(listing.Functions, func(f view.ListedFunction) bool { return f.Name == name }); i >= 0 {
		function := listing.Functions[i]
		file, _ := s.sources(sub).Find(function.File, name)
		answer.File, answer.Found, answer.Cost = sub.shorten(function.File), function.Found, &function.Cost
		answer.add(function.Lines, file)
	}
	return answer, nil
}

func (sub *subject) has(function string) bool {
	return slices.ContainsFunc([]*profile.Profile{sub.profile, sub.profile.Base, sub.base}, func(p *profile.Profile) bool {
		return p != nil && slices.ContainsFunc(p.Functions, func(f profile.Function) bool { return f.Name == function })
	})
}
