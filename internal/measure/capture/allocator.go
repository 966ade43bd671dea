package capture

import (
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
)

// DirectAllocator stands for the allocator where a heap stack has no frame of the runtime's:
// Go 1.27 calls it directly for new objects, and the profiler omits that frame.
const DirectAllocator = "runtime.newobject"

// WithAllocatorLabels moves the runtime's frames off the stacks of a heap profile, as Go
// does, but keeps the one that was called in a label.
func WithAllocatorLabels(p *profile.Profile) *profile.Profile {
	outermost := func(location uint32) string {
		if frames := p.Frames.Row(int(location)); len(frames) > 0 {
			return p.Functions[frames[len(frames)-1].Function].Name
		}
		return ""
	}
	depthOf := func(s int) int {
		return max(slices.IndexFunc(p.Stacks.Row(s), func(l uint32) bool { return !symbol.IsRuntime(outermost(l)) }), 0)
	}
	return p.Labelled(run.AllocatorLabel, func(s int) string {
		if depth := depthOf(s); depth > 0 {
			return outermost(p.Stacks.Row(s)[depth-1])
		}
		return DirectAllocator
	}).Select(func(s int) ([]uint32, bool) { return p.Stacks.Row(s)[depthOf(s):], true })
}
