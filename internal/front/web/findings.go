package web

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/rules"
)

const usualFindings = 10

type findingsAnswer struct {
	// Unexplained says why there can be no findings; the other views may still work.
	Unexplained string         `json:"unexplained,omitempty"`
	Name        string         `json:"name"`
	Package     string         `json:"package"`
	Status      string         `json:"status"`
	Output      string         `json:"output,omitempty"`
	Figures     []string       `json:"figures"`
	Leads       []string       `json:"leads"`
	Load        *run.Load      `json:"load,omitempty"`
	Elapsed     *elapsedAnswer `json:"elapsed,omitempty"`
	Lists       []findingList  `json:"lists"`
	Notes       []string       `json:"notes"`
}

type findingList struct {
	Title  string `json:"title"`
	Folded bool   `json:"folded"`
	Cards  []card `json:"cards"`
}

// card is a finding in the words of the text report.
type card struct {
	ID       string       `json:"id"`
	Kind     finding.Kind `json:"kind"`
	Cost     string       `json:"cost"`
	Share    *float64     `json:"share"`
	Function string       `json:"function"`
	Cause    string       `json:"cause"`
	Advice   string       `json:"advice"`
	Gain     string       `json:"gain"`
	// Steps are the lines to look at: the finding's own and the others with its cause, and then the evidence.
	Steps []step `json:"steps"`
}

type step struct {
	finding.Evidence
	// Function and Source are set for a line that bears the cost. Its Text is then its part of the CPU, if it has company.
	Function string `json:"function,omitempty"`
	Source   string `json:"source,omitempty"`
	Bears    bool   `json:"bears,omitempty"`
	// path is File as the profile has it, where the finding says.
	path string
}

func reportKey(params url.Values) string {
	return keyOf(params, "src", "target", "focus", "ignore", "hide", "tag")
}

// report explains the state's target alone. A metric of allocation ranks it; the others have lists of their own.
func (s *Site) report(params url.Values) (*finding.Report, error) {
	report, err := s.reports.get(reportKey(params), func() (*finding.Report, error) {
		o, t, err := s.chosenTarget(params)
		if err != nil {
			return nil, err
		}
		for i := range o.runs {
			o.runs[i].role = ""
		}
		loader, specs := s.loader(o, t.ID, "")
		loader.Metric = ""
		return diagnose.Request{Loader: loader, Filter: s.filter(params), NoSource: s.NoSource}.Sources(s.ctx, specs)
	})
	if metric := params.Get("metric"); err == nil && (metric == "alloc_space" || metric == "alloc_objects") {
		ranked := *report
		ranked.Targets = []finding.Target{diagnose.RankedBy(metric, report.Targets[0])}
		return &ranked, nil
	}
	return report, err
}

func (s *Site) findings(params url.Values) (any, error) { return s.findingsOf(params), nil }

func (s *Site) findingsOf(params url.Values) *findingsAnswer {
	answer, _ := s.worded.get(reportKey(params)+"\n"+params.Get("metric"), func() (*findingsAnswer, error) { return s.word(params) })
	return answer
}

// word has an answer for an error too.
func (s *Site) word(params url.Values) (*findingsAnswer, error) {
	answer := &findingsAnswer{Status: run.StatusOK, Figures: []string{}, Leads: []string{}, Lists: []findingList{}, Notes: []string{}}
	report, err := s.report(params)
	if err != nil {
		answer.Unexplained = err.Error()
		return answer, err
	}
	t := report.Targets[0]
	worded := render.Word(t, usualFindings)
	answer.Name, answer.Package, answer.Status, answer.Output, answer.Load = t.Name, t.Package, t.Status, t.Output, t.Load
	if s.NoSource {
		// What a failing target printed may be a literal of its own, or a compiler's message.
		answer.Output = ""
		answer.Notes = append(answer.Notes, "The findings come from the profiles alone, since --no-source was given. With the source they are more specific.")
	}
	answer.Figures, answer.Leads = append(answer.Figures, worded.Figures...), append(answer.Leads, worded.Leads...)
	answer.Notes = append(append(answer.Notes, worded.Notes...), report.Warnings...)
	ids := cardIDs(t)
	answer.Elapsed = elapsedOf(t, ids)
	for _, list := range worded.Lists {
		listed := findingList{Title: list.Title, Folded: list.Folded}
		for _, f := range list.Findings {
			listed.Cards = append(listed.Cards, cardOf(f, ids))
		}
		answer.Lists = append(answer.Lists, listed)
	}
	return answer, nil
}

// cardIDs names findings by their keys, which survive an edit. Equal lines in one function share a key, and so add their place.
func cardIDs(t finding.Target) func(finding.Finding) string {
	uses := map[string]int{}
	for _, f := range t.Findings {
		uses[f.Key]++
	}
	return func(f finding.Finding) string {
		if uses[f.Key] > 1 {
			return fmt.Sprintf("%s-%d-%d-%d", f.Key, f.Line, f.Column, f.LargestBytes)
		}
		return f.Key
	}
}

func cardOf(f render.WordedFinding, id func(finding.Finding) string) card {
	c := card{ID: id(f.Finding), Kind: f.Kind, Cost: f.Cost, Share: f.CPUShare, Function: f.Function, Cause: f.FullCause, Advice: f.Advice, Gain: f.Outlook, Steps: []step{}}
	if f.IsDelay() {
		c.Share = f.LatencyShare
	}
	for _, line := range finding.ByLine([]finding.Finding{f.Finding}) {
		if line.File == "" {
			continue
		}
		at := step{finding.Evidence{File: line.File, Line: line.Line}, line.Function, line.Source, true, line.Path}
		if share := finding.Value(line.CPUShare); share >= 0.005 && len(f.Related) > 0 {
			at.Text = units.Percent(share) + " of CPU"
		}
		if d := line.Directive; d != nil && d.Source != "" {
			// The profile's costs are beside the directive's line.
			c.Steps = append(c.Steps, step{finding.Evidence{File: d.File, Line: d.Line, Text: at.Text}, line.Function, d.Source, true, ""})
			at.Text = "generated from it" + render.OtherLines(d)
		} else if d != nil {
			at.Text = strings.TrimSpace(fmt.Sprintf("%s at %s:%d%s", at.Text, d.File, d.Line, render.OtherLines(d)))
		}
		c.Steps = append(c.Steps, at)
	}
	for _, evidence := range f.Evidence {
		c.Steps = append(c.Steps, step{Evidence: evidence})
	}
	return c
}

func (s *Site) cardAt(params url.Values) (card, error) {
	cards := s.findingsOf(params).cards(true)
	if i := slices.IndexFunc(cards, func(c card) bool { return c.ID == params.Get("finding") }); i >= 0 {
		return cards[i], nil
	}
	return card{}, errors.New("there is no such finding here")
}

func (*Site) lesson(params url.Values) (any, error) { return rules.Lesson(params.Get("kind")) }
