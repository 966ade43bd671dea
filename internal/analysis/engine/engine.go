package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Fault begins the cause of a finding whose rule failed.
const Fault = "hone failed to explain this line"

// Result is what came of a ledger.
type Result struct {
	// Findings are ranked by share of CPU, then by bytes. What is held comes last.
	Findings []finding.Finding
	Warnings []string
	// Latency is nil without a trace.
	Latency  *finding.Latency
	Overview *finding.Overview
}

type session struct {
	Result
	pass    *Pass
	rules   []Rule
	shorten func(file string) string
	// alone holds the costs of stories that were declined, and stuck the rules that did not end.
	claimed, alone map[*attribute.Cost]bool
	stuck          map[finding.Kind]bool
}

// Run offers the costly lines to the rules, in their order, and then each cost. shorten gives the name by which a report calls a file.
func Run(ledger *attribute.Ledger, rules []Rule, shorten func(file string) string) Result {
	s := newSession(ledger, rules, shorten)
	s.offerLines()
	s.offerCosts()
	s.conclude()
	s.accountForLatency()
	s.Overview = s.overview()
	return s.Result
}

func newSession(ledger *attribute.Ledger, rules []Rule, shorten func(file string) string) *session {
	s := &session{
		Result: Result{Findings: []finding.Finding{}, Warnings: caveats(ledger)},
		pass:   &Pass{Ledger: ledger}, rules: rules, shorten: shorten,
		claimed: map[*attribute.Cost]bool{}, alone: map[*attribute.Cost]bool{}, stuck: map[finding.Kind]bool{},
	}
	s.pass.sortByOp()
	return s
}

func (s *session) offerCosts() {
	for _, rule := range s.rules {
		for _, story := range s.offer(rule) {
			s.tell(rule, story)
		}
	}
	// Should the last rule have been stopped, no cost goes missing.
	for _, cost := range s.pass.Costs {
		if !s.claimed[cost] && cost.CPU+cost.GC+cost.Allocs+cost.Bytes > 0 {
			s.add(Story{{Cost: cost}}, failure(program.ErrEndless))
		}
	}
}

// offer returns the stories of the costs that a rule claims.
func (s *session) offer(rule Rule) (stories []Story) {
	index := map[string]int{}
	for _, cost := range s.pass.Costs {
		if s.claimed[cost] || s.stuck[rule.Kind] || !slices.Contains(rule.Needs, cost.Op) {
			continue
		}
		claim, ok := s.guarded(rule, Story{{Cost: cost}}, func() (Claim, bool) { return rule.Run(s.pass, cost) })
		if !ok {
			continue
		} else if s.alone[cost] {
			claim.Subject = ""
		}
		// What the benchmark itself does is another matter, even to the same variable.
		key := fmt.Sprint(claim.Subject, program.IsTest(cost.File))
		if i, known := index[key]; known && claim.Subject != "" {
			stories[i] = append(stories[i], Claimed{cost, claim})
		} else {
			index[key], stories = len(stories), append(stories, Story{{cost, claim}})
		}
	}
	return stories
}

// guarded calls a rule. One that fails costs the story its cause, and the report a warning.
func (s *session) guarded(rule Rule, story Story, call func() (Claim, bool)) (Claim, bool) {
	var claim Claim
	var ok bool
	err := s.pass.Model.Guard(func() { claim, ok = call() })
	if err == nil {
		return claim, ok
	}
	s.stuck[rule.Kind] = s.stuck[rule.Kind] || errors.Is(err, program.ErrEndless)
	if warning := fmt.Sprintf("hone's rule for %s failed: %v. The figures are sound. Please report this as a bug.", rule.Kind, err); !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
	if sum := s.pass.Sum(story); sum.CPU+sum.GC+sum.Allocs+sum.Bytes > 0 {
		s.add(story, failure(err))
	}
	return Claim{}, false
}

func failure(err error) Claim {
	return Claim{Kind: finding.HotSpot, Cause: fmt.Sprintf("%s: %v.", Fault, err), Advice: "The figures are sound. Please report this as a bug in hone."}
}

// sort puts the costliest line first.
func (s Story) sort() {
	lines, delays := map[attribute.Site]float64{}, map[attribute.Site]float64{}
	for _, c := range s {
		lines[c.Site] += c.CPU + c.GC
		delays[c.Site] += c.Delay.NS
	}
	slices.SortStableFunc(s, func(a, b Claimed) int {
		return cmp.Or(cmp.Compare(delays[b.Site], delays[a.Site]), cmp.Compare(b.Delay.NS, a.Delay.NS), cmp.Compare(b.Blocked, a.Blocked), cmp.Compare(lines[b.Site], lines[a.Site]),
			cmp.Compare(b.CPU+b.GC, a.CPU+a.GC), cmp.Compare(b.Bytes, a.Bytes), a.Compare(b.Site))
	})
}

func (s *session) tell(rule Rule, story Story) {
	story.sort()
	claim, ok := story[0].Claim, !s.stuck[rule.Kind]
	if rule.Join != nil && ok {
		claim, ok = s.guarded(rule, story, func() (Claim, bool) { return rule.Join(s.pass, story) })
	}
	if !ok {
		for _, c := range story {
			s.alone[c.Cost] = true
		}
		return
	}
	claim.Kind = cmp.Or(claim.Kind, rule.Kind)
	for _, other := range s.rules {
		if other.Revise != nil && !s.stuck[other.Kind] && story[0].Moments == nil {
			if revised, ok := s.guarded(other, story, func() (Claim, bool) { return other.Revise(s.pass, story, claim) }); ok {
				if claim = revised; !claim.IsArtefact {
					claim.Kind = other.Kind
				}
			}
		}
	}
	if !s.claimed[story[0].Cost] {
		s.add(story, claim)
	}
}

func caveats(l *attribute.Ledger) (warnings []string) {
	const fewSamples = 100
	if l.CPU != nil && l.CPUSamples == 0 && l.Total.CPU == 0 {
		warnings = append(warnings, "The CPU profile has no samples. Measure more work, or for longer.")
	} else if l.CPU != nil && l.CPUSamples > 0 && l.CPUSamples < fewSamples {
		warnings = append(warnings, fmt.Sprintf("The CPU profile has only %s, so its shares are rough. Measure more work, or for longer.", units.Count(float64(l.CPUSamples), "sample")))
	}
	if l.CutShare >= 0.01 {
		warnings = append(warnings, fmt.Sprintf(
			"%s of the CPU time is in stacks so deep that the runtime cut them short. Outer functions seem cheaper than they are.", units.Percent(l.CutShare)))
	}
	if l.Total.Allocs > 0 && l.HeapRate > 1 {
		warnings = append(warnings, fmt.Sprintf("Allocations were sampled, once in every %s on average, so their figures are estimates.", units.Bytes(float64(l.HeapRate))))
	}
	if l.Fault != nil {
		warnings = append(warnings, fmt.Sprintf("hone failed to read some of the code: %v. The figures are sound. Please report this as a bug.", l.Fault))
	}
	return warnings
}
