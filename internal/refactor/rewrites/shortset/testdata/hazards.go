package cases

import "slices"

type tags map[int]bool

func (t tags) put(n int) {
	t[n%4] = true // refuse: is a copy
}

type post struct{ tags }

func ThroughAnEmbeddedField(n int) int {
	p := &post{tags: tags{}}
	p.put(n)
	return len(p.tags)
}

type state struct{ next map[int]bool }

func HeldOverAnAppend(n int) int {
	states := []state{{next: map[int]bool{}}}
	first := &states[0]
	states = append(states, state{})
	first.next[n%4] = true // refuse: copies
	return len(states[0].next)
}

type cell struct{ marks map[int]bool }

func ClonedList(n int) int {
	cells := []cell{{marks: map[int]bool{}}}
	clones := slices.Clone(cells)
	clones[0].marks[n%4] = true // refuse: copies
	return len(cells[0].marks)
}

func AppendedElsewhere(n int) int {
	sets := []map[int32]bool{{}}
	more := append(sets, nil)
	more[0][int32(n%4)] = true // refuse: copies
	return len(sets[0])
}

func sizeOf(set map[int8]bool, more int) int { return len(set) + more }

type tray struct{ held map[int8]bool }

func (t *tray) hold(n int) int {
	t.held[int8(n%4)] = true // refuse: changes meanwhile
	return 1
}

func (t *tray) all() int { return sizeOf(t.held, t.hold(1)) }

func ChangedByALaterArgument() int { return (&tray{held: map[int8]bool{}}).all() }
