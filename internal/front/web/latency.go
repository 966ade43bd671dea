package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
)

// timelineKind is that of a card which is a timeline. Its steps are the lines of its spans.
const timelineKind finding.Kind = "timeline"

type elapsedAnswer struct {
	*finding.Latency
	// Bars are the parts in the words of the findings. The timelines of Latency are left out for Timelines.
	Bars      []bar      `json:"bars"`
	Timelines []timeline `json:"timelines"`
}

type bar struct {
	finding.Part
	Label string `json:"label"`
	// Card is the ID of its finding's.
	Card string `json:"card,omitempty"`
}

type timeline struct {
	card
	ElapsedNS int64    `json:"elapsed_ns"`
	Lanes     []string `json:"lanes"`
	Spans     []span   `json:"spans"`
}

type span struct {
	finding.Span
	// Step is -1 for a span on no line of the user's.
	Step int `json:"step"`
}

func elapsedOf(t finding.Target, id func(finding.Finding) string) *elapsedAnswer {
	if t.Latency == nil {
		return nil
	}
	answer := &elapsedAnswer{Latency: new(*t.Latency), Timelines: []timeline{}}
	answer.Typical, answer.Slow, answer.Parts = nil, nil, nil
	for _, part := range t.Latency.Parts {
		b := bar{Part: part, Label: cmp.Or(map[finding.Kind]string{finding.OtherWaits: "other waits"}[part.Kind], string(part.Kind))}
		if i := slices.IndexFunc(t.Findings, func(f finding.Finding) bool { return f.Key == part.Key }); i >= 0 {
			b.Card = id(t.Findings[i])
		}
		if part.File != "" {
			b.Label += fmt.Sprintf(" %s:%d", part.File, part.Line)
		}
		answer.Bars = append(answer.Bars, b)
	}
	titles := []string{"A typical " + string(t.Latency.Unit), "A slow " + string(t.Latency.Unit)}
	if t.Latency.Unit == wall.Program {
		titles[0] = "The program"
	}
	for i, from := range []*finding.Timeline{t.Latency.Typical, t.Latency.Slow} {
		if from != nil {
			answer.Timelines = append(answer.Timelines, timelineOf(from, []string{"typical", "slow"}[i], titles[i]))
		}
	}
	return answer
}

func timelineOf(from *finding.Timeline, id, title string) timeline {
	t := timeline{card{ID: id, Kind: timelineKind, Cost: title + ": " + units.Duration(float64(from.ElapsedNS)), Steps: []step{}}, from.ElapsedNS, from.Lanes, []span{}}
	for _, s := range from.Spans {
		i := slices.IndexFunc(t.Steps, func(at step) bool { return at.File == s.File && at.Line == s.Line })
		if i < 0 && s.Line > 0 {
			i, t.Steps = len(t.Steps), append(t.Steps, step{Evidence: finding.Evidence{File: s.File, Line: s.Line, Text: "in " + symbol.Brief(s.Function)}})
		}
		t.Spans = append(t.Spans, span{s, i})
	}
	return t
}

// cards are all that have steps to show the source of.
func (a *findingsAnswer) cards(withFolded bool) (all []card) {
	for _, list := range a.Lists {
		if withFolded || !list.Folded {
			all = append(all, list.Cards...)
		}
	}
	if a.Elapsed != nil {
		for _, t := range a.Elapsed.Timelines {
			all = append(all, t.card)
		}
	}
	return all
}
