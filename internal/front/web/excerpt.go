package web

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/sys/source"
)

// ownMetrics are those that can show the cost of the kinds which are not about CPU or allocation.
var ownMetrics = map[finding.Kind][]string{
	finding.LockContention: {"block", "mutex"}, finding.ChannelWait: {"block"}, finding.Retained: {"inuse_space"}, finding.GoroutinePileup: {"goroutine"},
}

// excerpt lists the lines around one step of a finding. The page names the step, never the file.
func (s *Site) excerpt(params url.Values) (any, error) {
	c, err := s.cardAt(params)
	if err != nil {
		return nil, err
	}
	index, _ := strconv.Atoi(params.Get("step"))
	if index < 0 || index >= len(c.Steps) {
		return nil, errors.New("the finding has no such step")
	}
	_, t, err := s.chosenTarget(params)
	if err != nil {
		return nil, err
	}
	shown, _ := t.metric(params.Get("metric"))
	names := ownMetrics[c.Kind]
	if elapsed, ok := t.metric(wall.Metric); ok && c.Kind == timelineKind {
		shown = elapsed
	} else if c.Kind.IsWaiting() {
		names = append([]string{wall.Metric}, names...)
	}
	for _, name := range names {
		m, ok := t.metric(name)
		if !ok {
			continue
		}
		own, err := s.around(params, m, c.Steps[0])
		if err == nil && slices.ContainsFunc(own.Lines, func(l sourceLine) bool { return l.Line == c.Steps[0].Line && l.Cost != nil }) {
			shown = m
			break
		}
	}
	return s.around(params, shown, c.Steps[index])
}

// around has no lines if the source is missing, which is usual and no error.
func (s *Site) around(params url.Values, m metric, step step) (*sourceAnswer, error) {
	sub, q, err := s.selected(with(params, "base", "", "metric", m.ID))
	if err != nil {
		return nil, err
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	answer := &sourceAnswer{File: step.File, Label: m.Label, Lines: []sourceLine{}}
	named, file, missing := sub.lengthen(step)
	if s.NoSource {
		missing = errNoSource
	}
	if missing != nil {
		answer.Warnings = []string{missing.Error()}
		return answer, nil
	}
	excerpt, err := view.NewExcerpt(sub.profile, q, named, file, step.Line)
	if err != nil {
		return nil, err
	}
	answer.summary, answer.Found = sub.summary(excerpt.Summary), true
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
