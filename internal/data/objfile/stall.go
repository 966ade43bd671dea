package objfile

import (
	"slices"

	"golang.org/x/arch/x86/x86asm"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// AtStalls returns a CPU profile with each sample on the line of the instruction that ran before its address. A processor
// finishes a slow instruction before it takes the profiler's interrupt, so the address is that of the next.
//
// A sample stays where it is if what ran before is not known. If all do, as on any processor but x86, the result is p.
func (b *Binary) AtStalls(p *profile.Profile) *profile.Profile {
	if b.arch != "amd64" && b.arch != "386" {
		return p
	}
	before, moved := map[int]map[uint64]uint64{}, map[uint32][]profile.Position{}
	move := func(location uint32) []profile.Position {
		pc, ok := b.Locate(p, int(location))
		if !ok {
			return nil
		}
		holder := b.functionAt(pc)
		if _, done := before[holder]; !done {
			before[holder] = b.predecessors(b.FunctionAt(pc))
		}
		previous, ok := before[holder][pc]
		if !ok {
			return nil
		}
		return exchanged(p.Positions(location), b.table.calls(holder, pc), b.table.calls(holder, previous))
	}
	return p.Relocated(func(s, depth int) []profile.Position {
		stack := p.Stacks.Row(s)
		if depth > 0 && !isPreemption(p, stack[depth-1]) {
			return nil
		}
		if _, done := moved[stack[depth]]; !done {
			moved[stack[depth]] = move(stack[depth])
		}
		return moved[stack[depth]]
	})
}

// isPreemption recognises the call that the scheduler's signal forces on a goroutine. That is an interrupt too.
func isPreemption(p *profile.Profile, location uint32) bool {
	frames := p.Frames.Row(int(location))
	return len(frames) == 1 && p.Functions[frames[0].Function].Name == "runtime.asyncPreempt"
}

// exchanged replaces only the calls that differ between two instructions, since a profile leaves out the wrappers that the binary has.
func exchanged(sampled []profile.Position, from, to []call) (positions []profile.Position) {
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	if len(from) > len(sampled) || !slices.EqualFunc(from, sampled[:len(from)], call.is) {
		return nil
	}
	for _, c := range to {
		positions = append(positions, profile.Position{Function: c.Function, Line: int32(c.line)})
	}
	return append(positions, sampled[len(from):]...)
}

func (c call) is(at profile.Position) bool {
	return c.line == int(at.Line) && symbol.Short(c.Name) == symbol.Short(at.Name)
}

// predecessors maps each instruction of a function to the one above it, where nothing else can have run just before.
func (b *Binary) predecessors(f Function) map[uint64]uint64 {
	code := b.from(f.Entry)
	if uint64(len(code)) < f.End-f.Entry {
		return nil
	}
	before, hasTable := map[uint64]uint64{}, false
	var excluded []uint64
	for pc := f.Entry; pc < f.End; {
		inst, err := x86asm.Decode(code[pc-f.Entry:f.End-f.Entry], 8*b.table.word)
		// Past an instruction of unknown length, any byte may be a jump.
		if err != nil || inst.Op == 0 {
			return nil
		}
		next := pc + uint64(inst.Len)
		distance, isDirect := inst.Args[0].(x86asm.Rel)
		if isDirect {
			excluded = append(excluded, next+uint64(distance))
		}
		switch inst.Op {
		case x86asm.JMP:
			hasTable = hasTable || !isDirect
		case x86asm.CALL, x86asm.RET, x86asm.INT, x86asm.UD2:
		default:
			before[next] = pc
		}
		// A repeated instruction is interrupted midway, so its samples are its own.
		if slices.ContainsFunc(inst.Prefix[:], func(p x86asm.Prefix) bool { return p == x86asm.PrefixREP || p == x86asm.PrefixREPN }) {
			excluded = append(excluded, pc)
		}
		pc = next
	}
	if hasTable {
		cases := b.pointersInto(f)
		if len(cases) == 0 {
			return nil
		}
		excluded = append(excluded, cases...)
	}
	for _, pc := range excluded {
		delete(before, pc)
	}
	return before
}

// pointersInto returns the addresses past a function's entry that the binary holds as data, as a switch's jump table does.
func (b *Binary) pointersInto(f Function) []uint64 {
	if b.codePointers == nil {
		b.codePointers = []uint64{}
		first, end := b.table.Funcs[0].Entry, b.table.Funcs[len(b.table.Funcs)-1].End
		for _, s := range b.segments {
			for i := range uint64(len(s.data) / b.table.word) {
				if address := b.table.wordAt(s.data, i); first <= address && address < end {
					b.codePointers = append(b.codePointers, address)
				}
			}
		}
		slices.Sort(b.codePointers)
	}
	from, _ := slices.BinarySearch(b.codePointers, f.Entry+1)
	to, _ := slices.BinarySearch(b.codePointers, f.End)
	return b.codePointers[from:to]
}
