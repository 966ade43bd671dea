package heap

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/sys/source"
)

// framePlan is what the binary says of any frame that stands at one address.
type framePlan struct {
	calls     []profile.Call
	variables []frameVariable
	objects   []objfile.StackObject
}

type frameVariable struct {
	step   step
	typ    *objfile.Type
	pieces []objfile.Piece
}

func (p *Program) findStandardLibrary() {
	if entry, ok := p.binary.Symbol("runtime.main"); ok {
		if calls := p.binary.Calls(entry); len(calls) > 0 {
			p.standard = strings.TrimSuffix(calls[0].File, "runtime/proc.go")
		}
	}
}

func (p *Program) isStandard(file string) bool {
	rest, ok := strings.CutPrefix(file, p.standard)
	return ok && symbol.IsStandard(rest) || file == profile.WrapperFile
}

// ownCalls returns those of a stack that the user most likely wrote.
func (p *Program) ownCalls(stack []profile.Call) []profile.Call {
	others := slices.DeleteFunc(slices.Clone(stack), func(c profile.Call) bool { return p.isStandard(c.File) })
	if own := slices.DeleteFunc(slices.Clone(others), func(c profile.Call) bool { return source.IsDependency(c.File) }); len(own) > 0 {
		return own
	}
	return others
}

func (f *rootFinder) planOf(frame heapdump.Frame) *framePlan {
	if plan := f.frames[frame.PC]; plan != nil {
		return plan
	}
	// A frame's address is that of the instruction after its call.
	pc := max(frame.PC-1, frame.Entry) - f.shift
	plan := &framePlan{calls: f.binary.Calls(pc), objects: f.binary.StackObjects(pc)}
	if f.frames[frame.PC] = plan; len(plan.calls) == 0 {
		plan.calls = []profile.Call{{Function: frame.Function}}
	}
	for _, local := range f.debug.Locals(frame.Entry - f.shift) {
		at := profile.Call{}
		if i := slices.IndexFunc(plan.calls, func(c profile.Call) bool { return symbol.Short(c.Function) == symbol.Short(local.Function) }); i >= 0 {
			at = plan.calls[i]
		}
		for _, place := range local.Places {
			if place.From <= pc && pc < place.To {
				plan.variables = append(plan.variables, frameVariable{localStep(local, at), local.Type, place.Pieces})
			}
		}
	}
	// A variable of an inlined call that has returned may still have its place, which the caller's has taken over.
	slices.SortStableFunc(plan.variables, func(a, b frameVariable) int { return cmp.Compare(min(b.step.line, 1), min(a.step.line, 1)) })
	return plan
}

// isLauncher reports whether a function only starts what the user thinks of as the goroutine.
func isLauncher(function string) bool {
	return symbol.IsRuntime(function) || strings.Contains(function, ".gowrap") || strings.HasPrefix(function, "golang.org/x/sync/errgroup.")
}

// goroutinePath returns the root of a goroutine: its outermost function outside the standard library, if it has one.
func (f *rootFinder) goroutinePath(g *heapdump.Goroutine, stack []profile.Call) uint32 {
	var top profile.Call
	for _, call := range slices.Backward(stack) {
		if !isLauncher(call.Function) && (top.Function == "" || tierOf(call.Function, tierOwnGoroutine) < min(tierOf(top.Function, tierOwnGoroutine), tierLibrary)) {
			top = call
		}
	}
	if g.IsSystem || top.Function == "" || tierOf(top.Function, tierOwnGoroutine) == tierRuntime {
		return f.root(step{name: "[the runtime's goroutines]"}, tierRuntime, profile.RootRuntime)
	}
	return f.root(step{name: top.Function, file: top.File, line: top.Line}, tierOf(top.Function, tierOwnGoroutine), profile.RootGoroutine)
}

// waitsOf returns the runtime's records of a goroutine's waits on channels.
func (f *rootFinder) waitsOf(g *heapdump.Goroutine) (waits []uint64) {
	const mostCases = 1 << 16
	first, link := f.debug.TypeNamed(profile.GoroutineType).Field("waiting"), f.debug.TypeNamed("runtime.sudog").Field("waitlink")
	if first.Type.Size == 0 || link.Type.Size == 0 {
		return nil
	}
	for wait := f.peek(g.Address + first.Offset); wait != 0 && len(waits) < mostCases; wait = f.peek(wait + link.Offset) {
		waits = append(waits, wait)
	}
	return waits
}

func (f *rootFinder) addGoroutine(g *heapdump.Goroutine) {
	var calls []profile.Call
	for _, frame := range g.Frames {
		calls = append(calls, f.planOf(frame).calls...)
	}
	path := f.goroutinePath(g, calls)
	stands := append(f.ownCalls(calls), profile.Call{})[0]
	record := f.child(path, step{name: profile.StepGoroutine, symbol: g.Waits, file: stands.File, line: stands.Line})
	f.own(g.Address, record, f.debug.TypeNamed(profile.GoroutineType))

	f.addLiveObjects(g)
	stack := newRegion(&g.Stack)
	// The caller's name for something says more than that of the parameter that it was passed as.
	for _, frame := range slices.Backward(g.Frames) {
		for _, v := range f.planOf(frame).variables {
			f.scanVariable(stack, frame.High, v, path)
		}
	}
	for _, address := range g.Closures {
		if address != 0 {
			f.add(f.plain(address, f.pointerTo(view{f.child(path, step{name: profile.StepDeferred}), closure, noType})))
		}
	}
	wait, header := f.debug.TypeNamed("runtime.sudog"), f.debug.TypeNamed("runtime.hchan")
	for _, address := range f.waitsOf(g) {
		f.own(address, record, wait)
		// What is being sent lies in a copy that has no name, but the channel knows its type.
		element := f.debug.RuntimeType(f.peek(f.peek(address+wait.Field("c").Offset)+header.Field("elemtype").Offset) - f.shift)
		f.add(f.plain(f.peek(address+wait.Field("elem").Offset), f.describePointer(f.child(path, step{name: profile.StepSending}), element)))
	}
	f.followPending(stack)
	for _, frame := range slices.Backward(g.Frames) {
		f.scanLocalMaps(stack, frame, path)
		f.scanRegion(stack, frame.Low, frame.High-frame.Low, func() uint32 {
			at := f.placeOf(frame)
			return f.untypedView(f.child(path, localStep(objfile.Local{Function: at.Function}, at)))
		})
	}
	f.pending = f.pending[:0]
}

func (f *rootFinder) placeOf(frame heapdump.Frame) profile.Call {
	calls := f.planOf(frame).calls
	return append(f.ownCalls(calls), calls[len(calls)-1])[0]
}

// scanVariable follows the live pointers of a variable, whose pieces may lie apart.
func (f *rootFinder) scanVariable(stack region, top uint64, v frameVariable, path uint32) {
	words := func(offset uint64) uint64 {
		for _, piece := range v.pieces {
			if offset-piece.Offset < piece.Size {
				return f.dump.Word(stack.Bytes, top+uint64(piece.At)+offset-piece.Offset-stack.Address)
			}
		}
		return missing
	}
	for _, piece := range v.pieces {
		address := top + uint64(piece.At)
		stack.take(address, piece.Size, func(at uint64) {
			if offset := piece.Offset + stack.Address + at - address; words(offset) != 0 {
				f.add(f.follow(f.slotAt(f.viewID(view{f.child(path, v.step), one, v.typ}), offset), words, 0, offset))
			}
		})
	}
}

// addLiveObjects adds the pointers that the collector sees and the dump leaves out: those in variables whose address is
// taken, and all of a frame that a signal has interrupted. In both, any word that could be a pointer counts as one.
func (f *rootFinder) addLiveObjects(g *heapdump.Goroutine) {
	type object struct{ address, size, pointers uint64 }
	var objects []object
	stack, word := &g.Stack, f.dump.WordSize
	addAll := func(address, size uint64) {
		for at := address; at-address < size && stack.Has(at); at += word {
			stack.Pointers = append(stack.Pointers, at-stack.Address)
		}
	}
	const interrupted = "runtime.asyncPreempt"
	for i, frame := range g.Frames {
		if frame.Function == interrupted || i > 0 && g.Frames[i-1].Function == interrupted {
			addAll(frame.Low, frame.High-frame.Low)
		}
		for _, o := range f.planOf(frame).objects {
			objects = append(objects, object{frame.High + uint64(o.At), o.Size, o.Pointers})
		}
	}
	slices.SortFunc(objects, func(a, b object) int { return cmp.Compare(a.address, b.address) })
	reach := func(address uint64) {
		if i := sort.Search(len(objects), func(i int) bool { return objects[i].address > address }) - 1; i >= 0 && address-objects[i].address < objects[i].size {
			addAll(objects[i].address, objects[i].pointers)
			objects[i].pointers = 0
		}
	}
	for _, address := range g.Closures {
		reach(address)
	}
	for i := 0; i < len(stack.Pointers); i++ {
		reach(f.dump.Word(stack.Bytes, stack.Pointers[i]))
	}
	slices.Sort(stack.Pointers)
	stack.Pointers = slices.Compact(stack.Pointers)
}
