package retained

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// many is how many timers, contexts or goroutines it takes for their number to be the cause.
const many = 8

const (
	callCancel = "Call each context's cancel function once its work is over. That is defer cancel(), unless the work goes on after the function returns."
	copyMap    = "Once most entries are gone, copy the rest into a new map, entry by entry, and drop the old one. That assumes that no other code still uses the old one."
	ownBytes   = " That assumes that no change to it has to show through another slice."
)

func (h *holder) count(l *attribute.Link, noun string) string {
	text := units.Count(l.Entries, noun)
	if noun == "entry" && l.Entries != 1 {
		text = units.Number(l.Entries) + " entries"
	}
	if h.HasGrown(l) {
		text += " (" + units.Number(l.EntriesBefore) + " before)"
	}
	return text
}

// isExplained reports whether an earlier cause has spoken for the number of entries.
func (h *holder) isExplained() bool { return h.Collection < 0 }

func (h *holder) contexts() {
	i := h.find("context.cancelCtx.children")
	if i < 0 || h.Path[i].Entries < many {
		return
	}
	h.say("%s were derived from this one and not cancelled. A parent keeps each such child, with its values.", h.count(h.Path[i], "context"))
	h.advise(callCancel)
	h.standOnDerivation(h.Path[i])
	h.Collection = -1
}

// standOnDerivation looks below a step for the line that made the contexts.
func (h *holder) standOnDerivation(l *attribute.Link) {
	if l.Type == "context.cancelCtx" || l.Type == "context.timerCtx" {
		h.standAt(l.Allocated)
	}
	for _, next := range l.Next {
		h.standOnDerivation(next)
	}
}

func (h *holder) timers() {
	i := h.find(profile.StepTimers)
	if i < 0 || h.Advice != "" {
		return
	}
	h.Collection = -1
	if h.Path[i].Entries >= many {
		h.say("The program has %s waiting to fire.", h.count(h.Path[i], "timer"))
	}
	if slices.ContainsFunc(h.Path, func(l *attribute.Link) bool {
		return l.Name == profile.StepClosure && symbol.Package(l.Symbol) == "context"
	}) {
		h.say("These are the deadlines of contexts that were not cancelled. Each keeps its context, with its values, until then.")
		h.advise(callCancel)
		h.standOnDerivation(h.Path[i])
		return
	}
	h.say("Until a timer fires or is stopped, it keeps its function and all that that captured.")
	h.advise("Stop each timer once it is no longer needed, and let its function capture only the little that it uses.")
	if closure := h.find(profile.StepClosure); closure > i {
		h.standAt(h.Path[closure].Place)
	}
}

func (h *holder) pool() {
	// The size at which fmt stops putting its own buffers back.
	const oversized = 64 << 10
	i := h.find(profile.StepPooled)
	if i < 0 {
		return
	}
	h.Collection = -1
	if each := h.leaf.Bytes / max(h.leaf.Objects, 1); each >= oversized {
		h.say("The pool has %s, of %s on average. One that has grown for a large job stays that large for as long as it is used again.", units.Count(h.leaf.Objects, "oversized buffer"), units.Bytes(each))
		h.advise("Unless most uses need that much, do not Put back a buffer whose capacity is over a limit, such as 64 KiB.")
	} else {
		h.say("It lies in a sync.Pool, which lets go of what two collections in a row find unused.")
		h.advise("This frees itself once the pool is idle. If it is too much meanwhile, pool fewer or smaller values.")
	}
	name, depth, _ := h.variableOf(i - 1)
	h.standOnStore(name, name.Variable().Upkeep(depth).Adds)
}

// stale is for a slice whose array points to more than its elements do.
func (h *holder) stale() {
	for i, l := range h.Path[:len(h.Path)-1] {
		next := h.Path[i+1]
		name, depth, isDirect := h.variableOf(i)
		isPointers := strings.HasPrefix(l.Type, "[]*") || strings.HasPrefix(l.Type, "[][]") || l.Type == "[]string"
		if h.Advice != "" || !isPointers || !isDirect || depth > 0 || !program.IsSlice(name.Type()) || next.Name != profile.StepElement ||
			l.Slack.Objects == 0 || l.Sharers != "" || l.Bypassed > 0 || next.Objects < 1.25*l.Entries+many {
			continue
		}
		h.Collection = -1
		h.say("The slice has %s, but its array still points to %s: what is cut off a slice stays alive for as long as the array does.", h.count(l, "entry"), units.Count(next.Objects, "object"))
		h.advise("Clear each element before you cut it off, as slices.Delete does. That assumes that nothing reaches it later, by reslicing or through another slice.")
		removes := name.Variable().Upkeep(0).Removes
		h.standOn(removes.First(isShortening))
		h.standOnStore(name, removes)
	}
}

// isCutDown reports whether the code makes a slice shorter than it was, and isMadeRoomy whether it asks for more capacity than length.
func isCutDown(store program.Node) bool {
	return store.Statement().All().Any(func(n program.Node) bool {
		return program.Is[*ast.SliceExpr](n) && program.As[*ast.SliceExpr](n).High != nil && store.Place() == n.Place() && !n.X().IsSame(store)
	})
}

func (h *holder) slack() {
	s := h.leaf.Slack
	if h.Advice != "" || s.Bytes-s.Seen < 0.3*h.Bytes {
		return
	}
	name, depth, isDirect := h.variableOf(len(h.Path) - 1)
	upkeep := name.Variable().Upkeep(depth)
	if s.Kind == profile.SlackEmpty {
		h.emptied(name, upkeep)
		return
	}
	// What is stored in a collection is an element of it.
	stores := slices.Concat(upkeep.Adds, upkeep.Sets)
	if depth > 0 && isDirect {
		outer := name.Variable().Upkeep(depth - 1)
		stores = slices.Concat(outer.Adds, outer.Sets)
	}
	h.standOnStore(name, stores)
	var made program.Nodes
	if at := h.leaf.Allocated; at.File != "" {
		made = h.pass.Model.File(at.File).On(at.Line)
	}
	isRoomy := len(made.CallOf("make").Args()) == 3 || made.CallOf("append").Exists()
	isPiece := s.Kind == profile.SlackPinned || s.Seen < s.Bytes/4 && (isCutDown(h.At) || len(made.CallOf("make").Args()) == 2 && s.Seen > 0 && !slices.ContainsFunc(upkeep.Removes, isShortening))
	what, clone, assumption := "slice", "slices.Clone or bytes.Clone", ownBytes
	if h.leaf.Type == "string" {
		what, clone, assumption = "string", "strings.Clone", ""
	}
	sight := fmt.Sprintf("the program sees %s of the %s that are held", units.Bytes(s.Seen), units.Bytes(s.Bytes))
	if s.Objects > 1 {
		sight += fmt.Sprintf(", or %s of %s in each of %s arrays", units.Bytes(s.Seen/s.Objects), units.Bytes(s.Bytes/s.Objects), units.Number(s.Objects))
	}
	switch {
	case isPiece && isDirect && depth == 0 && program.IsPointer(name.Type()):
		h.say("A pointer to one element pins a large array: %s.", sight)
		h.advise("Point to a copy of the element instead, so that the rest can be freed. That assumes that no change to it has to show in the array.")
	case isPiece:
		h.say("A small %s pins a large array: %s.", what, sight)
		h.advise(fmt.Sprintf("Keep a copy of the piece instead, with %s, so that the rest can be freed. A limit on its capacity does not do that.", clone) + assumption)
	case isDirect && slices.ContainsFunc(upkeep.Removes, isRefill):
		h.say("It is a buffer that is used again, and stays as large as its largest use: %s.", sight)
		h.advise("If large uses are rare, drop it after one. If they are not, keep it: it saves allocating.")
	case !isDirect:
		h.say("Much of it is spare capacity: %s.", sight)
		h.advise("Keep a copy of just the contents, or replace it with a new one once it is mostly empty.")
	case isRoomy || slices.ContainsFunc(upkeep.Removes, isShortening):
		h.say("Much of it is spare capacity: %s.", sight)
		h.advise("Make it with the capacity that it needs, or copy it with slices.Clone once it is complete or has shrunk. slices.Clip frees nothing." + assumption)
	default:
		h.say("Much of it lies past the slice's length, as spare capacity or as the rest of a large array that a small slice pins: %s.", sight)
		h.advise("Keep a copy of just what is used, with " + clone + ". slices.Clip frees nothing." + assumption)
	}
}

// ownPart returns the x[a:b] of an assignment x = x[a:b], or of one such as x = append(x[a:b], ...).
func ownPart(target program.Node) program.Node {
	value := target.Parent().Values().At(target.Index())
	if value = cmp.Or(value.Call().Arg(0), value); program.Is[*ast.SliceExpr](value) && value.X().IsSame(target) {
		return value
	}
	return program.Node{}
}

func isShortening(target program.Node) bool { return ownPart(target).Exists() }

// isRefill reports whether an assignment starts again from x[:0].
func isRefill(target program.Node) bool { return ownPart(target).Child(edge.SliceExpr_High).IsZero() }

func (h *holder) emptied(name program.Node, upkeep program.Upkeep) {
	h.Collection = -1
	size := fmt.Sprintf("%s in a table of %s", h.count(h.leaf, "entry"), units.Bytes(h.leaf.Bytes))
	deletes := upkeep.Removes.Where(func(n program.Node) bool { return n.Call().Exists() })
	switch {
	case len(deletes) > 0:
		h.say("The map was emptied but keeps its table: it has %s. A map never shrinks, after delete or clear.", size)
		h.addEvidence(deletes[0].Step("entries are deleted here"))
		h.advise(copyMap)
	case upkeep.IsWhole.IsYes():
		h.say("The map was made far larger than it needs to be: it has %s.", size)
		h.advise("Give make a size that is nearer to the number of entries, or none.")
	default:
		h.say("The map has %s, so it was emptied or made too large. A map never shrinks.", size)
		h.advise(copyMap)
	}
	h.standOnStore(name, nil)
}

func (h *holder) goroutines() {
	root := h.Path[0]
	record := root.Step(profile.StepGoroutine)
	if h.Collection != 0 || h.Root != profile.RootGoroutine || record == nil {
		return
	}
	h.Collection = -1
	state := ""
	if record.Symbol != "" {
		state = ", most of them waiting (" + record.Symbol + ")"
	}
	h.say("%s run this function and have not ended%s. Their frames hold %s each, and their stacks take more.", h.count(root, "goroutine"), state, units.Bytes(h.Bytes/root.Entries))
	h.standAt(record.Place)
	if name := h.names.At(1); name.Exists() {
		h.addEvidence(name.Step("%s is declared here, and stays live while the goroutine waits", name))
	}
	h.addEvidence(program.Step{Place: record.Place, Text: "they stand here"})
	if h.isRepeated() && !h.HasGrown(root) {
		h.advise("Their number is steady. Have fewer of them, or let each drop what it does not need while it waits.")
	} else if strings.HasPrefix(record.Symbol, "chan send") {
		h.advise("If the receiver can give up, nothing ever takes the value. Give the channel room for it, or also select on a context that ends.")
	}
	h.advise("Unless they are meant to stay, as a pool of workers is, see that each has a way to end, such as a channel that is closed or a context that ends. Let go of large values before a long wait.")
}

func (h *holder) collection() {
	if h.isExplained() {
		return
	}
	link := h.Path[h.Collection]
	// In a web of objects, a collection that happens to be near the root is no cause.
	if h.Fork() >= 0 && !h.HasGrown(link) && h.leaf.Below < h.Bytes/2 {
		return
	}
	name, depth, isDirect := h.variableOf(h.Collection)
	// A list's step is its link, which is the last of the user's names but not what holds the list.
	isLinked := link.IsLinked()
	if isLinked {
		name, depth, _ = h.variableOf(h.Collection - 1)
	}
	upkeep, what := name.Variable().Upkeep(depth), brief(h.Path[h.Collection:h.Collection+1])
	if what[0] == '[' || !isDirect || isLinked {
		what = "It"
	}
	isKnown := isDirect && !isLinked || program.IsNamed(name.Type(), "container/list.List") && depth == 0
	if link.Type == "[]uint8" && !h.HasGrown(link) {
		return
	}
	size := h.count(link, map[bool]string{true: "byte", false: "entry"}[link.Type == "[]uint8"])
	if slices.ContainsFunc(h.Path[:h.Collection], func(l *attribute.Link) bool { return l.Entries > 1 && l.Type != "[]uint8" }) {
		size += ", summed over all that lie on this path"
	}
	h.say("%s has %s.", what, size)
	stores := upkeep.Adds
	if len(stores) == 0 {
		stores = upkeep.Sets
	}
	// A map's table is allocated by the line that stores into it, under whatever name.
	if at := link.Allocated; at.File != "" && strings.HasPrefix(link.Type, "map[") && link == h.leaf {
		h.standOn(h.pass.Model.File(at.File).On(at.Line).First(program.Node.IsMapWrite))
	}
	h.standOnStore(name, stores)
	const bound = "Bound it: delete or evict entries, or cap their number."
	dropped := h.dropOfOwner(name, depth)
	switch {
	case !isKnown || !name.Exists():
	case len(upkeep.Removes) > 0:
		h.say("Some code takes entries out of it, or replaces it%s.", map[bool]string{true: ", but less than is added"}[h.HasGrown(link)])
		h.addEvidence(upkeep.Removes[0].Step("%s", map[bool]string{true: "entries are deleted here", false: "it is cut or replaced here"}[!program.Is[*ast.AssignStmt](upkeep.Removes[0].Parent())]))
		if h.HasGrown(link) {
			h.advise("Check that every entry reaches that code, on errors and early returns too. If they all do in time, cap their number or let them go sooner. A cache that is still filling looks the same.")
		}
	case len(upkeep.Adds) == 0:
	case upkeep.IsWhole.IsYes() && dropped.Exists():
		h.say("hone found no code that deletes from it, but some drops or replaces what it is a part of.")
		h.addEvidence(dropped.Step("that is done here"))
	case upkeep.IsWhole.IsYes():
		h.say("It only grows: no code deletes from it.")
		if h.HasGrown(link) {
			h.advise("Unless what is added has an end of its own, this is a leak. " + bound)
		}
	default:
		h.say("hone found no code that deletes from it, but cannot see all that uses it.")
		h.addEvidence(upkeep.IsWhole.Witness)
	}
	if h.HasGrown(link) {
		h.advise("If it goes on growing under steady load, it is a leak. " + bound + " A cache that is still filling looks the same, so measure again later.")
	}
}

// dropOfOwner returns code that lets go of something on the way to the collection, which lies so deep in a variable.
func (h *holder) dropOfOwner(name program.Node, depth int) program.Node {
	for step := h.Collection - 1; step >= 0; step-- {
		owner, at, isDirect := h.variableOf(step)
		if removes := owner.Variable().Upkeep(at).Removes; isDirect && len(removes) > 0 && (owner != name || at < depth) {
			return removes[0]
		}
	}
	return program.Node{}
}

func (h *holder) closure() {
	i := h.find(profile.StepClosure)
	if i < 0 || i+1 >= len(h.Path) || !h.names[i+1].Exists() && !h.pass.Model.Owns(h.Path[i].File) {
		return
	}
	variable, _, isCaptured := strings.Cut(h.Path[i+1].Name, " (in ")
	if !isCaptured {
		return
	}
	h.addEvidence(program.Step{Place: h.Path[i].Place, Text: "the closure captures " + variable})
	// A closure on the way to a collection, such as a handler, is only the way there.
	if h.Extent <= i || h.isExplained() && len(h.Path) <= i+3 {
		h.say("A closure keeps all that it captures for as long as it is kept itself, however little of that it uses.")
		h.standAt(h.Path[i].Place)
		h.Advice = strings.TrimSpace(h.Advice + fmt.Sprintf(" If the closure needs only a part of %s, copy that out first and capture the copy.", variable))
	}
}

func (h *holder) other() {
	name, depth, _ := h.variableOf(len(h.Path) - 1)
	if h.leaf.Below < h.Bytes/2 {
		name, depth, _ = h.variableOf(h.Extent)
	}
	if !h.IsMoved {
		upkeep := name.Variable().Upkeep(depth)
		h.standOnStore(name, slices.Concat(upkeep.Adds, upkeep.Sets))
		h.standAt(cmp.Or(h.leaf.Place, h.Path[0].Place))
	}
	if h.Growth > 0 {
		h.advise("If it goes on growing under steady load, it is a leak: drop each reference on this path once it is no longer needed.")
	}
	h.advise("If all of it is needed at once, store it more compactly. Otherwise bound it, or drop the reference when it is no longer needed.")
}
