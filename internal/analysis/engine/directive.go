package engine

import (
	"path"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/source"
)

// directive returns the place that a line directive gives to a line, or nil.
func (s *session) directive(line program.Place) *finding.Directive {
	at, ok := s.pass.Model.Directive(line)
	if !ok {
		return nil
	}
	directive := &finding.Directive{File: s.shorten(at.File), Line: at.Line, OtherGoLines: slices.Sorted(slices.Values(at.Others))}
	// The file need not exist, and then only its neighbour has a short name.
	if rest, inside := source.Inside(path.Dir(line.File), at.File); inside {
		directive.File = path.Join(path.Dir(s.shorten(line.File)), rest)
	}
	if at.File != line.File {
		directive.Source = s.pass.Model.File(at.File).Text(at.Line)
	}
	return directive
}
