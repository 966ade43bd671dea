package bench

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
)

// stackBuilder turns the agent's addresses into a profile.
type stackBuilder struct {
	*profile.Builder
	frames  map[uint64]rawFrame
	resolve func(file string) string
	mapping int32
	// byPC caches the index of each address's function.
	byPC map[uint64]uint32
}

func newStackBuilder(frames map[uint64]rawFrame, resolve func(string) string, info profile.Info, metrics ...profile.Metric) *stackBuilder {
	b := profile.NewBuilder(info, metrics...)
	mapping := b.Mapping(profile.Mapping{
		File: "benchmark.test", Limit: 1<<64 - 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
	})
	return &stackBuilder{b, frames, resolve, mapping, map[uint64]uint32{}}
}

// isOverhead reports whether a stack is the work of the timer or of hone, not of the benchmark.
func (b *stackBuilder) isOverhead(pcs []uint64) bool {
	return slices.ContainsFunc(pcs, func(pc uint64) bool {
		name, ok := strings.CutPrefix(b.frames[pc].Function, "testing.")
		return ok && (name == "(*B).StartTimer" || name == "(*B).StopTimer" || name == "(*B).ResetTimer" ||
			strings.HasPrefix(name, "honeProfile"))
	})
}

// locations groups addresses, leaf first, into one location for each physical frame.
func (b *stackBuilder) locations(pcs []uint64) []uint32 {
	if len(pcs) > 0 && b.frames[pcs[len(pcs)-1]].Function == "runtime.goexit" {
		pcs = pcs[:len(pcs)-1]
	}
	var stack []uint32
	var frames []profile.Frame
	for i, pc := range pcs {
		frame := b.frames[pc]
		frames = append(frames, profile.Frame{Function: b.function(frame), Line: frame.Line})
		if frame.Inlined && i+1 < len(pcs) && b.frames[pcs[i+1]].Entry == frame.Entry {
			continue
		}
		// An address is where a call returns to; one less is inside the call.
		address := pcs[i+1-len(frames)] - 1
		stack = append(stack, b.Location(profile.Location{Address: address, Mapping: b.mapping}, frames))
		frames = frames[:0]
	}
	return stack
}

func (b *stackBuilder) function(frame rawFrame) uint32 {
	index, ok := b.byPC[frame.PC]
	if !ok {
		index = b.Function(profile.Function{Name: frame.Function, SystemName: frame.Function, File: b.resolve(frame.File), StartLine: frame.StartLine})
		b.byPC[frame.PC] = index
	}
	return index
}
