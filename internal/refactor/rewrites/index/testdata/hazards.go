package cases

import "slices"

type walker struct{ seen []int }

func (w *walker) visit(n int) {
	for _, next := range []int{n / 2, n / 3, n / 4} {
		if !slices.Contains(w.seen, next) { // fix
			w.seen = append(w.seen, next)
			w.visit(next)
		}
	}
}

func Recursive(n uint8) []int {
	var w walker
	w.visit(int(n))
	return w.seen
}

func FilledBeforeTheClosureRuns(words []string) (count int) {
	var list []string
	check := func() {
		for _, word := range words {
			if slices.Contains(list, word) { // fix
				count++
			}
		}
	}
	list = append(list, words...)
	check()
	return count
}

func FirstHalf(list []string) (count int) {
	for _, word := range list {
		for i := range len(list) / 2 {
			if list[i] == word { // leave
				count++
				break
			}
		}
	}
	return count
}

type roll struct{ names []string }

func (r *roll) add(name string) bool {
	r.names = append(r.names, name)
	return true
}

func (r *roll) hadAndAdded(name string) (bool, bool) {
	return slices.Contains(r.names, name), r.add(name) // refuse: in the same statement
}

func AddedInTheSameStatement(name string) (bool, bool) { return new(roll).hadAndAdded(name) }

type scope struct{ names []string }

type parser struct{ scope *scope }

func (p *parser) enter(word string) { p.scope = &scope{[]string{word}} }

func OwnerReplaced(words []string) (count int) {
	p := &parser{&scope{}}
	for _, word := range words {
		if slices.Contains(p.scope.names, word) { // refuse: another list
			count++
		}
		p.enter(word)
	}
	return count
}

type batch struct{ lines []string }

func (b *batch) reset() { *b = batch{} }

func OwnerReset(words []string) (count int) {
	b := &batch{}
	for i, word := range words {
		if !slices.Contains(b.lines, word) { // refuse: another list
			b.lines = append(b.lines, word)
			count++
		}
		if i%4 == 0 {
			b.reset()
		}
	}
	return count
}

type team struct{ players []string }

func OwnerShadowed(words []string) (count int) {
	t, others := &team{}, []*team{{}}
	for _, word := range words {
		if slices.Contains(t.players, word) { // refuse: other code appends
			count++
		}
		for _, t := range others {
			t.players = append(t.players, word)
		}
	}
	return count
}

type point struct{ x, y int }

func PartOfAnElement(numbers []int) (count int) {
	points := make([]point, 1)
	for _, n := range numbers {
		if slices.Contains(points, point{n, 0}) { // refuse: could go stale
			count++
		}
		points[0].x = n
	}
	return count
}

type job struct{ label string }

func RenamedOnTheNextPass(words []string) (count int) {
	var jobs []*job
	j := &job{}
	for _, word := range words {
		j.label = word
		if !slices.ContainsFunc(jobs, func(other *job) bool { return other.label == word }) { // refuse: could go stale
			jobs = append(jobs, j)
		}
	}
	return len(jobs)
}
