package web

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/hone/hone/internal/profile"
	"github.com/hone/hone/internal/source"
	"github.com/hone/hone/internal/view"
)

// sourceAnswer is some lines of one file. It has none for a function that costs nothing.
type sourceAnswer struct {
	summary
	File string `json:"file"`
	// Found is false if the source is missing; only lines with a cost are then listed, and a warning says why.
	Found bool `json:"found"`
	// Cost is that of the function, if the lines are one.
	Cost  *view.Cost   `json:"cost,omitempty"`
	Lines []sourceLine `json:"lines"`
}

// sourceLine leaves out what is zero, since most lines cost nothing.
type sourceLine struct {
	Line int        `json:"line"`
	Text string     `json:"text"`
	Cost *view.Cost `json:"cost,omitempty"`
	// Spans has a start and an end, as JavaScript counts, and a class's first letter for each coloured part.
	Spans []any `json:"spans,omitempty"`
}

func (a *sourceAnswer) add(lines []view.ListedLine, file *source.File) {
	for _, line := range lines {
		listed := sourceLine{Line: line.Line, Text: line.Text}
		if line.Whole().Size() != 0 || line.Self().Size() != 0 {
			listed.Cost = &line.Cost
		}
		offset := func(bytes int) int { return len(utf16.Encode([]rune(line.Text[:min(bytes, len(line.Text))]))) }
		if file != nil {
			for _, span := range file.Spans(line.Line) {
				listed.Spans = append(listed.Spans, offset(span.From), offset(span.To), span.Class[:1])
			}
		}
		a.Lines = append(a.Lines, listed)
	}
}

type noSources struct{}

func (noSources) Find(string, string) (*source.File, error) { return nil, errNoSource }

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

// excerpt lists the lines around one step of a finding. The page names the step, never the file.
func (s *Site) excerpt(params url.Values) (any, error) {
	steps, err := s.stepsOf(params)
	if err != nil {
		return nil, err
	}
	index, _ := strconv.Atoi(params.Get("step"))
	if index < 0 || index >= len(steps) {
		return nil, errors.New("the finding has no such step")
	}
	sub, q, err := s.selected(with(params, "base", ""))
	if err != nil {
		return nil, err
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	step := steps[index]
	named, file, missing := sub.lengthen(step)
	if s.NoSource {
		missing = errNoSource
	}
	if missing != nil {
		return &sourceAnswer{summary: summary{Summary: view.Summary{Warnings: []string{missing.Error()}}}, Lines: []sourceLine{}}, nil
	}
	excerpt, err := view.NewExcerpt(sub.profile, q, named, file, step.Line)
	if err != nil {
		return nil, err
	}
	answer := &sourceAnswer{summary: sub.summary(excerpt.Summary), File: step.File, Found: true, Lines: []sourceLine{}}
	if file.Doubt != "" {
		answer.Warnings = append(answer.Warnings, file.Doubt)
	} else if step.Bears && step.Source == "" {
		answer.Warnings = append(answer.Warnings, step.File+" may not be the version that was profiled, so costs may be beside the wrong lines")
	}
	answer.add(excerpt.Lines, file)
	return answer, nil
}

// lengthen finds the file that a report's short name means, and what the profile calls it.
func (sub *subject) lengthen(step step) (named string, file *source.File, err error) {
	if step.path != "" {
		file, err = sub.finder.Find(step.path, step.Function)
		return step.path, file, err
	}
	functions := map[string]string{}
	if sub.variant != nil {
		for name := range sub.variant.Sources {
			functions[name] = ""
		}
	}
	for _, function := range sub.profile.Functions {
		functions[function.File] = function.Name
	}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if path.Base(name) != path.Base(step.File) {
			continue
		}
		if file, err := sub.finder.Find(name, functions[name]); err == nil && (sub.shorten(name) == step.File || sub.shorten(file.Path) == step.File) {
			return name, file, nil
		}
	}
	// A step may be in a file that cost nothing.
	mainDir, goRoot, modCache := sub.folders()
	for _, dir := range []string{mainDir, goRoot + "/src", modCache} {
		name := path.Join(dir, step.File)
		if file, err := sub.finder.Find(name, ""); err == nil && sub.shorten(file.Path) == step.File {
			return name, file, nil
		}
	}
	return "", nil, fmt.Errorf("cannot find %s; run hone in the program's checkout, or give --source-path", step.File)
}
