package retained

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// holder is a claim in the making, on what a heap dump shows.
type holder struct {
	engine.Claim
	*attribute.Holding
	pass *engine.Pass
	// leaf is the path's last step, and names has the declaration of each step that is the user's.
	leaf  *attribute.Link
	names program.Nodes
}

func claimOnHolder(pass *engine.Pass, held *attribute.Holding) (engine.Claim, bool) {
	const leastBytes, leastShare, leastGrowth, leastGrowthShare = 1 << 20, 0.02, 256 << 10, 0.05
	h := &holder{Holding: held, pass: pass, leaf: held.Path[len(held.Path)-1]}
	if gained := h.Bytes - h.Before; h.HasStart && gained >= max(leastGrowth, leastGrowthShare*h.Before) {
		h.Growth = gained
	}
	// What the runtime keeps for itself is in the profile, but nothing to act on.
	isRuntimes := h.Root == profile.RootRuntime && h.find(profile.StepTimers) < 0 && !strings.HasPrefix(h.Path[0].Name, "[finalizers")
	if isRuntimes || h.Growth == 0 && h.Bytes < max(leastBytes, leastShare*h.Live) {
		return engine.Claim{}, false
	}
	h.findDeclarations()
	h.RetainedBytes, h.Holder, h.Subject = h.Bytes, join(h.Path), "held "+join(h.Path[:h.Extent+1])
	if h.leaf.Sharers != "" {
		h.Holder += " (shared with " + h.leaf.Sharers + ")"
	}
	h.describe()
	// Each cause adds what it knows. The first to give advice, or a line to stand on, has it.
	for _, cause := range []func(){h.contexts, h.timers, h.pool, h.stale, h.slack, h.goroutines, h.collection, h.closure, h.other} {
		cause()
	}
	h.addOrigin()
	h.Evidence = slices.DeleteFunc(h.Evidence, func(s program.Step) bool { return s.File == "" })
	return h.Claim, true
}

func join(path []*attribute.Link) string {
	names := make([]string, len(path))
	for i, link := range path {
		names[i] = link.Name
	}
	return strings.Join(names, " → ")
}

// brief is a path as a sentence has it.
func brief(path []*attribute.Link) string {
	return symbol.Brief(path[0].Name) + strings.TrimPrefix(join(path), path[0].Name)
}

func (h *holder) find(name string) int {
	return slices.IndexFunc(h.Path, func(l *attribute.Link) bool { return l.Name == name || l.Symbol == name })
}

func (h *holder) say(format string, args ...any) { h.Cause += " " + fmt.Sprintf(format, args...) }

func (h *holder) advise(advice string) { h.Advice = cmp.Or(h.Advice, advice) }

func (h *holder) standOn(n program.Node) {
	if !h.IsMoved && n.IsOwn() {
		h.At, h.IsMoved = n, true
	}
}

func (h *holder) standAt(at program.Place) {
	if at.File != "" {
		h.standOn(h.pass.Model.File(at.File).On(at.Line).At(0))
	}
}

func (h *holder) findDeclarations() {
	var last program.Node
	for i, link := range h.Path {
		var name program.Node
		field, isUnnamed := strings.CutPrefix(link.Name, "struct.")
		switch local, _, isLocal := strings.Cut(link.Name, " (in "); {
		case isLocal && strings.HasPrefix(local, profile.StepLocalMap):
			name = h.nameLocalMap(i)
		case isLocal && link.File != "":
			name = h.pass.Model.File(link.File).LocalNamed(local, link.Declared)
		case isUnnamed:
			name = last.FieldNamed(field)
		case !isLocal && link.Name[0] != '[' && (i > 0 || h.Root == profile.RootVariable):
			name = h.pass.Model.Declared(link.Symbol)
		}
		if !name.IsOwn() {
			name = program.Node{}
		}
		h.names, last = append(h.names, name), cmp.Or(name, last)
	}
}

// nameLocalMap takes the name of a map that the binary does not describe from the line that made its table grow.
func (h *holder) nameLocalMap(step int) program.Node {
	link := *h.Path[step]
	if link.Allocated.File == "" {
		return program.Node{}
	}
	writes := h.pass.Model.File(link.Allocated.File).On(link.Allocated.Line).Where(program.Node.IsMapWrite)
	name := writes.At(0).X()
	if h.standOn(writes.At(0)); len(writes) != 1 || !name.Variable().Is(types.LocalVar) || name.Place().File != link.File {
		return program.Node{}
	}
	_, where, _ := strings.Cut(link.Name, " (in ")
	link.Name, h.Path[step] = name.String()+" (in "+where, &link
	h.leaf = h.Path[len(h.Path)-1]
	return name.Variable().Definition()
}

// variableOf returns the last of the user's variables and fields up to a step, and how many indexings lead from it to the step.
// isDirect is false if the way also goes through a library's fields.
func (h *holder) variableOf(step int) (name program.Node, depth int, isDirect bool) {
	for isDirect = true; step >= 0 && !h.names[step].Exists(); step-- {
		if link := h.Path[step].Name; link == profile.StepValue || link == profile.StepElement {
			depth++
		} else {
			depth, isDirect = 0, false
		}
	}
	return h.names.At(step), depth, isDirect
}

// standOnStore picks the line that stores into a variable: the one nearest to the allocation, or the only one. Failing that it takes the declaration.
func (h *holder) standOnStore(name program.Node, stores program.Nodes) {
	for _, at := range []program.Place{h.leaf.Allocated, h.leaf.Caller} {
		near := stores.Where(func(n program.Node) bool {
			return n.Place().File == at.File && n.Func().FirstLine() <= at.Line && at.Line <= n.Func().LastLine()
		})
		if len(near) > 0 {
			distance := func(n program.Node) int { return max(n.Place().Line-at.Line, 2*(at.Line-n.Place().Line)) }
			h.standOn(slices.MinFunc(near, func(a, b program.Node) int { return distance(a) - distance(b) }))
		}
	}
	if len(stores) == 1 {
		h.standOn(stores[0])
	}
	if h.standOn(name); name.Exists() && h.At != name {
		h.addEvidence(name.Step("%s is declared here", name))
	}
}

func (h *holder) addEvidence(step program.Step) {
	if !slices.Contains(h.Evidence, step) {
		h.Evidence = append(h.Evidence, step)
	}
}

// isRepeated reports whether the same work went on before the first dump and between the two.
func (h *holder) isRepeated() bool { return h.HasStart && (h.pass.PerUnit || !h.pass.IsProgram) }

func (h *holder) describe() {
	when := ""
	if h.Role == run.RolePeak {
		when = " near its peak"
	} else if h.pass.IsProgram && !h.pass.PerUnit {
		when = " as the program ends"
	}
	named := h.Path
	if h.leaf.Below < 0.9*h.Bytes {
		named = h.Path[:h.Extent+1]
	}
	fork, verb := h.Fork(), "keeps"
	if fork >= 0 {
		verb = "leads to"
	}
	h.Cause = fmt.Sprintf("%s %s %s of the live heap%s", brief(named), verb, units.Percent(h.Bytes/h.Live), when)
	if len(named) < len(h.Path) {
		h.Cause += fmt.Sprintf(", %s of that through %s", units.Percent(h.leaf.Below/h.Bytes), join(h.Path[len(named):]))
	}
	if h.Cause += "."; h.Growth > 0 {
		h.say("It grew by %s from one heap dump to the next.", units.Bytes(h.Growth))
	} else if h.isRepeated() {
		h.say("It did not grow from one heap dump to the next.")
	}
	if fork >= 0 {
		h.say("That is only the shortest of several ways from %s to the same objects, so to cut it alone would free little.", brief(h.Path[fork:fork+1]))
	}
	if h.leaf.Sharers != "" {
		h.say("That is shared with %s, so it is freed only when each has let go.", h.leaf.Sharers)
	}
	if h.leaf.Name == profile.StepUntyped && h.leaf.Type == "" {
		h.say("hone does not know its type: it is behind an unsafe.Pointer, or a variable that the compiler does not describe.")
	}
}

func (h *holder) addOrigin() {
	if at := h.leaf.Allocated; at.File != "" {
		what := "most of it is allocated here"
		if h.leaf.Bytes < h.Bytes/2 {
			what = "what " + h.leaf.Name + " holds is allocated here"
		}
		h.addEvidence(program.Step{Place: at, Text: what})
		// The caller matters where one helper allocates for many.
		around := h.At.Func()
		isAllocatedHere := around.Exists() && h.At.Place().File == at.File && around.FirstLine() <= at.Line && at.Line <= around.LastLine()
		if h.At.Place() != h.leaf.Caller && !isAllocatedHere {
			h.addEvidence(program.Step{Place: h.leaf.Caller, Text: "for this call"})
		}
	}
}
