package attribute

import (
	"maps"
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
)

// moveToGoFiles puts the code under line directives where the model has it, in each of the subject's profiles.
func (a *attribution) moveToGoFiles() {
	move := func(p *profile.Profile) *profile.Profile {
		if p == nil {
			return nil
		}
		return a.Model.InGoFiles(p, !a.IsForeign, a.mayAllocate)
	}
	a.CPU, a.Heap, a.Waits = move(a.CPU), move(a.Heap), slices.Clone(a.Waits)
	a.Wall = move(a.Wall)
	for i, p := range a.Waits {
		a.Waits[i] = move(p)
	}
	for _, moments := range []*map[string]*profile.Profile{&a.InUse, &a.Goroutines} {
		moved := map[string]*profile.Profile{}
		for _, role := range slices.Sorted(maps.Keys(*moments)) {
			moved[role] = move((*moments)[role])
		}
		*moments = moved
	}
}

// mayAllocate reports whether a line has something for which it would call one of the runtime's allocators.
func (a *attribution) mayAllocate(line program.Place, routine string) bool {
	operation, allocates := AllocatorOp(routine)
	return allocates && slices.Contains(a.Possible([]profile.Call{{File: line.File, Line: line.Line}}), operation)
}
