package attribute

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/program"
)

// Holding is a path of references, and the memory that it keeps alive.
type Holding struct {
	// Path goes from a root to where most of the memory is. All that lies below its step number Extent is counted.
	Path   []*Link
	Extent int
	// Collection is the number of the step that has the many entries, or -1. It may be the root, for its goroutines.
	Collection int
	// Root is the root's kind, and Role the dump's. Live is all that the dump holds.
	Root, Role string
	Live       float64
	// Bytes are held, and Before were in the dump from the start, if HasStart.
	Bytes, Before float64
	HasStart      bool
}

// Link is a step of such a path, with the objects that lie just there.
type Link struct {
	Name, Symbol string
	// Place is where it is declared or, for a goroutine and its variables, where that stands. Declared is a local variable's line.
	program.Place
	Declared int
	// Bytes and Objects are its own, most of them of one Type. Below has the bytes of all later steps too.
	Bytes, Objects, Below float64
	Type                  string
	// Bypassed is the part of Below that the root also reaches without this step.
	Bypassed float64
	// Entries are those of its maps, slices, channels or lists, or a root's goroutines.
	Entries, EntriesBefore float64
	objectsBefore          float64
	// Slack is about the objects of which much is out of sight.
	Slack Slack
	// Sharers are the other roots that reach most of its objects.
	Sharers string
	// Allocated is the line that made most of them, and Caller the one that called its function. Either may be unknown.
	Allocated, Caller program.Place
	// Next are the steps that follow.
	Next []*Link

	byName map[[2]string]*Link
	root   string
	// heaviest and heaviestSampled are the largest of its samples, and of those that say where they were allocated.
	heaviest, heaviestSampled float64
	// left and leftBefore are the bytes below that are in no Holding yet.
	left, leftBefore float64
}

// Slack is objects of so many Bytes, of which the program has Seen only some.
type Slack struct {
	Kind                 string
	Bytes, Seen, Objects float64
}

// Step returns the next step with a name, or nil.
func (l *Link) Step(name string) *Link { return l.byName[[2]string{name}] }

func (l *Link) next(at profile.Position) *Link {
	key := [2]string{at.Name, at.SystemName}
	if at.Name == profile.StepGoroutine {
		key[1] = ""
	}
	if l.byName[key] == nil {
		if l.byName == nil {
			l.byName = map[[2]string]*Link{}
		}
		l.byName[key] = &Link{Name: at.Name, Symbol: at.SystemName, Declared: int(at.StartLine), Place: program.Place{File: at.File, Line: int(at.Line)}}
		l.Next = append(l.Next, l.byName[key])
	}
	return l.byName[key]
}

// plainPath returns a sample's steps from the root, as if nothing were shared. If there are other
// ways from the root, fork is the number of steps that they all have; otherwise it is 0.
func plainPath(p *profile.Profile, s int) (steps []profile.Position, fork int) {
	for _, location := range slices.Backward(p.Stacks.Row(s)) {
		for _, at := range p.Positions(location) {
			if len(steps) == 0 {
				at.Name = cmp.Or(at.SystemName, at.Name)
			}
			if at.Name != profile.StepShared {
				steps = append(steps, at)
			} else {
				fork = len(steps)
			}
		}
	}
	return steps, fork
}

// add puts a profile's samples into the tree below a link.
func (l *Link) add(p *profile.Profile, isBefore bool) {
	counts, space := p.Values[p.MetricIndex(profile.HeldObjects)], p.Values[p.MetricIndex(profile.HeldSpace)]
	for s := range p.Len() {
		steps, fork := plainPath(p, s)
		bytes, objects := float64(space[s]), float64(counts[s])
		if len(steps) == 0 || bytes <= 0 {
			continue
		}
		path := []*Link{l}
		for _, at := range steps {
			path = append(path, path[len(path)-1].next(at))
		}
		typ, _, _ := p.Label(s, profile.TypeLabel)
		_, number, _ := p.Label(s, profile.EntriesLabel)
		last, counted, entries := path[len(path)-1], path[len(path)-1], float64(number)
		if typ == profile.GoroutineType && last.Name == profile.StepGoroutine {
			counted, entries = path[1], objects
		} else if leadsToOwnType(last, typ) {
			entries = objects
		}
		for _, link := range path {
			if isBefore {
				link.leftBefore += bytes
			} else {
				link.left, link.Below = link.left+bytes, link.Below+bytes
			}
		}
		if isBefore {
			counted.EntriesBefore, last.objectsBefore = counted.EntriesBefore+entries, last.objectsBefore+objects
			continue
		}
		if fork > 0 {
			for _, link := range path[fork+1:] {
				link.Bypassed += bytes
			}
		}
		counted.Entries += entries
		path[1].root, _, _ = p.Label(s, profile.RootLabel)
		last.take(p, s, steps[len(steps)-1], bytes, objects)
	}
}

func (l *Link) take(p *profile.Profile, s int, at profile.Position, bytes, objects float64) {
	l.Bytes, l.Objects = l.Bytes+bytes, l.Objects+objects
	if kind, _, ok := p.Label(s, profile.SlackLabel); ok {
		if bytes > l.Slack.Bytes {
			l.Slack.Kind = kind
		}
		_, seen, _ := p.Label(s, profile.SeenLabel)
		l.Slack = Slack{l.Slack.Kind, l.Slack.Bytes + bytes, l.Slack.Seen + float64(seen), l.Slack.Objects + objects}
	}
	if bytes > l.heaviest {
		l.heaviest, l.Symbol, l.Place = bytes, at.SystemName, program.Place{File: at.File, Line: int(at.Line)}
		l.Type, _, _ = p.Label(s, profile.TypeLabel)
		l.Sharers, _, _ = p.Label(s, profile.SharersLabel)
	}
	if made, caller := p.LabelledLine(s, profile.AllocatedLabel), p.LabelledLine(s, profile.CallerLabel); made.File != "" && bytes > l.heaviestSampled {
		l.heaviestSampled, l.Allocated, l.Caller = bytes, program.Place{File: made.File, Line: made.Line}, program.Place{File: caller.File, Line: caller.Line}
	}
}

// holders divides a dump among its holders, the heaviest first. No byte is in two.
func (a *attribution) holders() (costs []*Cost) {
	const mostHolders, leastBytes = 100, 128 << 10
	role := run.RoleEnd
	if a.Holders[run.RolePeak] != nil {
		role = run.RolePeak
	}
	if a.Holders[role] == nil {
		return nil
	}
	top, hasStart := &Link{}, a.Holders[run.RoleStart] != nil
	if top.add(a.Holders[role], false); hasStart {
		top.add(a.Holders[run.RoleStart], true)
	}
	for len(costs) < mostHolders {
		h := &Holding{Path: top.heaviestPath(hasStart), Role: role, Live: top.Below, HasStart: hasStart}
		if len(h.Path) == 0 || h.Path[0].left < leastBytes {
			break
		}
		h.findCollection()
		extent := h.Path[h.Extent]
		h.Root, h.Bytes, h.Before = h.Path[0].root, extent.left, extent.leftBefore
		for _, link := range h.Path[:h.Extent+1] {
			link.left, link.leftBefore = link.left-h.Bytes, link.leftBefore-h.Before
		}
		cost := a.NewCost(Key{Op: OpHeld})
		cost.Holding, cost.Moments = h, map[string]Amount{role: {Value: h.Bytes}}
		if at := h.Path[len(h.Path)-1].Allocated; at.File != "" && a.Owns("", at.File) {
			cost.Site = Site{File: at.File, Line: at.Line}
			cost.Function = a.functions[cost.Site].Name
		}
		costs = append(costs, cost)
	}
	return costs
}

// heaviestPath follows the memory that is left, and above all that which has grown, until it spreads out.
func (l *Link) heaviestPath(hasStart bool) (path []*Link) {
	weight := func(link *Link) float64 {
		if hasStart {
			return link.left + 4*max(link.left-link.leftBefore, 0)
		}
		return link.left
	}
	for len(l.Next) > 0 {
		next := slices.MaxFunc(l.Next, func(a, b *Link) int { return cmp.Compare(weight(a), weight(b)) })
		if len(path) > 0 && (next.left <= l.Bytes || next.left < l.left/20) || next.left <= 0 {
			break
		}
		path, l = append(path, next), next
	}
	return path
}

// Fork returns the number of the step from which other ways lead to most of the memory too, or -1 if this is the only one.
func (h *Holding) Fork() int {
	extent := h.Path[h.Extent]
	fork := slices.IndexFunc(h.Path, func(l *Link) bool { return l.Bypassed >= extent.Bypassed/2 }) - 1
	if extent.Bypassed < extent.Below/2 {
		return -1
	}
	// The two ends of a list are one way, however deep in a struct its head lies.
	if between := h.Path[min(fork+1, h.Extent):h.Extent]; extent.IsLinked() && len(slices.DeleteFunc(slices.Clone(between), func(l *Link) bool { return l.Objects == 0 })) <= 1 {
		return -1
	}
	return fork
}

// IsLinked reports whether the step is a field that leads to its own type, as in a list or a tree.
func (l *Link) IsLinked() bool { return leadsToOwnType(l, l.Type) }

func leadsToOwnType(field *Link, typ string) bool {
	plain, _, _ := strings.Cut(typ, "[")
	return plain != "" && strings.HasPrefix(field.Symbol, plain+".") && field.Declared == 0
}

// HasGrown reports whether a collection has clearly more entries than at the start.
func (h *Holding) HasGrown(l *Link) bool {
	const leastShare, least = 0.05, 4
	return h.HasStart && l.Entries-l.EntriesBefore >= max(leastShare*l.EntriesBefore, least)
}

// findCollection picks the first that has grown, or else the one that multiplies most. The bytes of a buffer count only if nothing else does.
func (h *Holding) findCollection() {
	const many = 8
	h.Collection, h.Extent = -1, len(h.Path)-1
	outer, most := 1.0, float64(many)
	for i, link := range h.Path {
		// More buffers of the same size are not a buffer that grows.
		isLonger := h.HasGrown(link) && link.Entries*link.objectsBefore > 1.05*link.EntriesBefore*link.Objects
		if link.Entries == 0 || link.Type == "[]uint8" && (h.Collection >= 0 || link.Objects > 1) && !isLonger {
			continue
		}
		if each := link.Entries / outer; each >= most || h.HasGrown(link) {
			h.Collection, h.Extent, most = i, i, each
		}
		if outer = link.Entries; h.HasGrown(link) {
			break
		}
	}
}

// withHolders puts what the dumps say in place of the lines that allocated. Those stay that made a peak which no dump has seen.
func (a *attribution) withHolders(lines []*Cost) []*Cost {
	holders := a.holders()
	if len(holders) == 0 {
		return lines
	}
	isMissed := a.Live[run.RolePeak] > 2*holders[0].Holding.Live && a.InUse[run.RoleStart] == nil
	return append(holders, slices.DeleteFunc(lines, func(line *Cost) bool {
		return !isMissed || line.Moments[run.RoleEnd].Value > line.Moments[run.RolePeak].Value/2 ||
			slices.ContainsFunc(holders, func(h *Cost) bool { return h.File == line.File && h.Line == line.Line })
	})...)
}
