package profile

import "sync"

// depthSlack allows for the frames that the runtime adds or removes after it has cut a stack.
const depthSlack = 8

// CutShare estimates the share of a metric whose stacks were cut short.
//
// Files do not record this. The Go runtime stops at a power of two of frames, so
// a stack counts as cut if it is about that deep, none is much deeper, and its
// outermost function is seen elsewhere with a caller.
func (p *Profile) CutShare(metric int) float64 {
	widths := make([]uint32, len(p.Locations))
	for i := range widths {
		widths[i] = uint32(len(p.Frames.Row(i)))
	}
	depths := make([]uint32, p.Len())
	called := make([]bool, len(p.Locations))
	var deepest uint32
	var joining sync.Mutex
	p.InParts(func(from, to int) {
		calledHere := make([]bool, len(widths))
		for s := from; s < to; s++ {
			stack := p.Stacks.Row(s)
			if len(stack) == 0 || p.Values[metric][s] == 0 {
				continue
			}
			depth := widths[stack[len(stack)-1]]
			for _, location := range stack[:len(stack)-1] {
				depth += widths[location]
				calledHere[location] = true
			}
			depths[s] = depth
		}
		joining.Lock()
		defer joining.Unlock()
		for location := range called {
			called[location] = called[location] || calledHere[location]
		}
		for _, depth := range depths[from:to] {
			deepest = max(deepest, depth)
		}
	})
	limit := uint32(32)
	for limit*2 <= deepest+depthSlack {
		limit *= 2
	}
	if deepest+2 < limit || deepest > limit+limit/2 {
		return 0
	}
	hasCaller := make([]bool, len(p.Functions))
	for location, isCalled := range called {
		frames := p.Frames.Row(location)
		for i, frame := range frames {
			hasCaller[frame.Function] = hasCaller[frame.Function] || isCalled || i < len(frames)-1
		}
	}
	var cut, total float64
	for s, value := range p.Values[metric] {
		magnitude := float64(max(value, -value))
		total += magnitude
		if depths[s]+depthSlack < limit {
			continue
		}
		stack := p.Stacks.Row(s)
		if root := p.Frames.Row(int(stack[len(stack)-1])); len(root) > 0 && hasCaller[root[len(root)-1].Function] {
			cut += magnitude
		}
	}
	if total == 0 {
		return 0
	}
	return cut / total
}
