package engine

import (
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/program"
)

// leastBeneath is the least share of the CPU time or of the bytes for which a line is offered, and a claim on it told.
const leastBeneath = 0.01

// Everything is Claim.Removes for a remedy that does away with the call itself.
func Everything(*attribute.Cost) bool { return true }

// IsComputation is what a claim removes unless it says otherwise. It leaves allocations and the like to their own rules.
func IsComputation(cost *attribute.Cost) bool {
	return cost.Op == attribute.OpCompute || cost.Op == attribute.OpMapAccess || cost.Op == attribute.OpReflect
}

// scope is what a claim on a line takes.
func (c Claim) scope(line attribute.Site) attribute.Scope {
	scope := attribute.ScopeAt(line.Place())
	if c.Region.Exists() {
		scope = attribute.ScopeOf(c.Region)
	}
	if scope.Through, scope.Only = c.Through, c.Removes; c.Removes == nil {
		scope.Only = IsComputation
	}
	return scope
}

// offerLines lets the rules claim all that runs beneath a line.
func (s *session) offerLines() {
	var lines []attribute.Line
	if slices.ContainsFunc(s.rules, func(rule Rule) bool { return rule.Above != nil }) {
		// All of the code under test runs beneath the benchmark's lines.
		lines = slices.DeleteFunc(s.pass.Lines(leastBeneath), func(line attribute.Line) bool { return s.pass.HasSubject && program.IsTest(line.File) })
	}
	for _, rule := range s.rules {
		var stories []Story
		for _, line := range lines {
			if rule.Above == nil || s.stuck[rule.Kind] {
				break
			}
			claim, ok := s.guarded(rule, nil, func() (Claim, bool) { return rule.Above(s.pass, line) })
			if !ok {
				continue
			}
			head := Claimed{s.pass.NewCost(attribute.Key{Site: line.Site, Op: attribute.OpCompute}), claim}
			if i := slices.IndexFunc(stories, func(story Story) bool { return claim.Subject != "" && story[0].Claim.Subject == claim.Subject }); i >= 0 {
				stories[i] = append(stories[i], head)
			} else {
				stories = append(stories, Story{head})
			}
		}
		for _, heads := range stories {
			s.tellBeneath(rule, heads)
		}
	}
}

// tellBeneath makes one finding of what is left beneath some lines. It stands on the first.
func (s *session) tellBeneath(rule Rule, heads Story) {
	var scopes []attribute.Scope
	var parts []*attribute.Cost
	var story Story
	for _, head := range heads {
		scopes = append(scopes, head.Claim.scope(head.Site))
	}
	// A scope holds functions of the rule's, which may fail as it may.
	claim, ok := s.guarded(rule, nil, func() (Claim, bool) {
		parts = s.pass.PartsBeneath(scopes...)
		for _, part := range parts {
			story = append(story, Claimed{part, heads[0].Claim})
		}
		story.sort()
		story = slices.Insert(story, 0, heads[0])
		if sum := s.pass.Sum(story); !s.pass.Reaches(sum.CPU+sum.GC, sum.Bytes, leastBeneath) {
			return Claim{}, false
		}
		claim, ok := heads[0].Claim, true
		if rule.Join != nil {
			claim, ok = rule.Join(s.pass, story)
		}
		if ok {
			s.pass.Take(scopes...)
		}
		return claim, ok
	})
	if !ok {
		return
	} else if claim.Kind == "" {
		claim.Kind = rule.Kind
	}
	s.pass.sortByOp()
	s.add(story, claim)
	// A rewrite may still improve a part, so each keeps the claim that it would have had by itself.
	apart := *s.pass.Ledger
	apart.Costs = parts
	inner, whole := newSession(&apart, s.rules, s.shorten), &s.Findings[len(s.Findings)-1]
	inner.stuck = s.stuck
	inner.offerCosts()
	for _, f := range inner.Findings {
		whole.Claims = append(whole.Claims, f.Claims...)
	}
}
