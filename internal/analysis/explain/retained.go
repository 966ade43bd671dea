package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"math"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// amount is an estimate from a sampled heap profile.
type amount struct{ bytes, variance float64 }

// holding is the memory in use that one line allocated, at each moment for which there is a profile.
type holding struct {
	site
	at map[string]amount
	// groups divides it by operation.
	groups map[groupKey]*group
}

// HasMemoryInUse reports whether a profile is a heap profile that says what is live.
func HasMemoryInUse(p *profile.Profile) bool {
	return p.MetricIndex("inuse_objects") >= 0 && p.MetricIndex("inuse_space") >= 0
}

func (e *explainer) holdings() (all map[site]*holding, totals map[string]float64) {
	all, totals = map[site]*holding{}, map[string]float64{}
	var calls []profile.Call
	for _, role := range slices.Sorted(maps.Keys(e.InUse)) {
		p := e.InUse[role]
		e.attribution.nameLines(p)
		objects, space := p.MetricIndex("inuse_objects"), p.MetricIndex("inuse_space")
		for s, count := range p.Values[objects] {
			bytes := float64(p.Values[space][s])
			if count <= 0 || bytes <= 0 {
				continue
			}
			calls = stackOf(p, s, calls)
			c, size := e.attribution.chargeAllocation(p, s, calls), bytes/float64(count)
			at := c.site
			if at == (site{}) {
				at.function = c.groupKey.callee
			}
			if all[at] == nil {
				all[at] = &holding{at, map[string]amount{}, map[groupKey]*group{}}
			}
			h, chance := all[at], profile.SampleChance(int64(size), p.Period)
			h.at[role] = amount{h.at[role].bytes + bytes, h.at[role].variance + bytes*size*(1-chance)/chance}
			totals[role] += bytes
			if h.groups[c.groupKey] == nil {
				h.groups[c.groupKey] = newGroup(c.groupKey)
			}
			h.groups[c.groupKey].add(c, weight{bytes: bytes})
			h.groups[c.groupKey].sizes[int64(size)] += float64(count)
		}
	}
	return all, totals
}

// growth is how much more is in use at the end than at the start, or 0 if sampling could explain it.
// What was there at the start is the same samples at the end, so only the difference is in doubt.
func (h *holding) growth(hasStart bool) float64 {
	const leastBytes, leastShare = 1 << 20, 0.05
	start, end := h.at[run.RoleStart], h.at[run.RoleEnd]
	gained := end.bytes - start.bytes
	if !hasStart || gained < max(leastBytes, leastShare*start.bytes) || gained < 3*math.Sqrt(max(end.variance-start.variance, 0)) {
		return 0
	}
	return gained
}

// retained gives the lines whose allocations make up most of the live heap, or grow.
func (e *explainer) retained() (findings []finding.Finding) {
	all, totals := e.holdings()
	for _, at := range slices.SortedFunc(maps.Keys(all), site.compare) {
		h, moment := all[at], run.RoleEnd
		if h.at[run.RoleEnd].bytes < 0.9*h.at[run.RolePeak].bytes && e.InUse[run.RoleStart] == nil {
			moment = run.RolePeak
		}
		g := slices.MaxFunc(slices.Collect(maps.Values(h.groups)), func(a, b *group) int { return cmp.Or(cmp.Compare(a.bytes, b.bytes), cmp.Compare(a.op, b.op)) })
		held, growth := h.at[moment], h.growth(e.InUse[run.RoleStart] != nil)
		const leastBytes, leastShare = 4 << 20, 0.05
		if at.function == runtimeWork || growth == 0 && held.bytes < max(leastBytes, leastShare*totals[moment]) || e.mayBeGarbage(g, held.bytes, totals[moment]) {
			continue
		}
		if growth < 0.02*e.allocatedAt(at) {
			growth = 0
		}
		f := e.heldFinding(g.site, e.whatHolds(g, moment, held.bytes/totals[moment], growth))
		if f.RetainedBytes = &held.bytes; held.variance > 0 {
			f.RetainedError = new(z95 * math.Sqrt(held.variance) / held.bytes)
		}
		if growth > 0 {
			f.Growth = &growth
		}
		findings = append(findings, f)
	}
	return byGrowthThen(findings, func(f finding.Finding) *float64 { return f.RetainedBytes })
}

// mayBeGarbage allows for a collection counting as live all that was allocated while it ran. So some
// of any busy line seems to stay: a small part of what it allocates, or more values than its code can hold.
func (e *explainer) mayBeGarbage(g *group, held, total float64) bool {
	const fewValues, plenty = 4, 16 << 20
	allocated := e.allocatedAt(site{cmp.Or(g.function, g.callee), g.file, g.line})
	if held < 0.01*allocated && (held < plenty || held < total/4) {
		return true
	}
	file := e.Code.File(g.file)
	made := builtinOn(file, g.line, "make")
	if made == nil || held <= fewValues*float64(g.largest()) || held >= 0.9*allocated {
		return false
	}
	holder, isName := holderOf(file, made).(*ast.Ident)
	if isName && file.Fact(holder).Object == code.ObjectGlobal {
		return true
	}
	// Each goroutine may hold a local value of its own.
	goroutines := 0.0
	for _, p := range e.Goroutines {
		goroutines = max(goroutines, p.Total(0))
	}
	return held > goroutines*float64(g.largest()) && isDropped(file, made, lendsTo(file))
}

func (e *explainer) allocatedAt(at site) (bytes float64) {
	for _, g := range e.ordered {
		if g.site == at || g.site == (site{}) && g.callee == at.function {
			bytes += g.bytes * max(e.HeapDivisor, 1)
		}
	}
	return bytes
}

// heldFinding adds no CPU time or allocation of its own, since other findings have those.
func (e *explainer) heldFinding(at site, v verdict) finding.Finding {
	f := e.finding(newGroup(groupKey{site: at}), v)
	if f.CPUShareError = nil; at == (site{}) {
		f.Key = keyOf(v.kind, v.story)
	}
	return f
}

func byGrowthThen(findings []finding.Finding, figure func(finding.Finding) *float64) []finding.Finding {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(finding.Value(b.Growth), finding.Value(a.Growth)), cmp.Compare(*figure(b), *figure(a)))
	})
	return findings
}

func (e *explainer) whatHolds(g *group, moment string, share, growth float64) verdict {
	v, what := verdict{kind: finding.Retained, story: g.callee}, "What this line allocates"
	switch {
	case g.site == (site{}):
		what = "What is allocated under " + symbol.Brief(g.callee) + ", with no line of yours in the stack,"
	case g.callee != "":
		what = "What " + symbol.Brief(g.callee) + " allocates here"
	}
	v.cause = fmt.Sprintf("%s is %s of the live heap", what, units.Percent(share))
	v.advice = "If all of it is needed at once, store it more compactly. Otherwise work through it in pieces, and let go of each when it is done."
	const bound = "Bound what holds it: delete or evict entries, or cap their number."
	switch {
	case growth > 0:
		v.cause += fmt.Sprintf(", and grew by %s over the window.", units.Bytes(growth))
		v.advice = "If it goes on growing under steady load, it is a leak. " + bound + " A cache that is still filling looks the same, so measure again later."
	case e.InUse[run.RoleStart] != nil:
		v.cause += ". It was not seen to grow over the window."
	case moment == run.RolePeak:
		v.cause += " at its peak."
	case e.IsProgram:
		v.cause += ", and is still held when the program ends."
		v.advice = "If it is not needed until then, drop the reference. " + bound
	default:
		v.cause += "."
	}
	if g.site != (site{}) {
		holder, evidence := e.keeper(g)
		v.cause, v.evidence = v.cause+holder, evidence
	}
	return v
}
