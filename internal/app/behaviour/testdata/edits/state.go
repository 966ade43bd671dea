package edits

import "slices"

// Set is sound only if NewSet made it.
type Set struct {
	// old: items []int
	items map[int]bool
}

// want same
func NewSet() *Set {
	// old: return &Set{}
	return &Set{map[int]bool{}}
}

// want same
func (s *Set) Add(n int) {
	// old: if !slices.Contains(s.items, n) { s.items = append(s.items, n) }
	s.items[n] = true
}

// want same
func (s *Set) Len() int { return len(s.items) }

type Queue struct{ items []int }

func (q *Queue) Push(n int) { q.items = append(q.items, n) }

// want different: q.Push(
func (q *Queue) Pop() (n int) {
	if len(q.items) > 0 {
		// old: n, q.items = q.items[0], q.items[1:]
		n, q.items[0], q.items = q.items[0], q.items[len(q.items)-1], q.items[:len(q.items)-1]
	}
	return n
}

// old: type Sum struct{ Total int }
type Sum struct{ Total, calls int }

// want same
func (s *Sum) Add(n int) {
	// old: s.Total += n
	s.Total, s.calls = s.Total+n, s.calls+1
}

func (s *Sum) Reset() { s.Total = 0 }

type Sorter struct{ scratch []int }

// want same: unexported fields differ
func (s *Sorter) Least(list []int) int {
	// old: sorted := append([]int{9}, list...)
	s.scratch = append(append(s.scratch[:0], 9), list...); sorted := s.scratch
	slices.Sort(sorted)
	return sorted[0]
}

var reused []int

// want different: got
func Twice(n int) []int {
	// old: return []int{n, n}
	reused = append(reused[:0], n, n); return reused
}

type Node struct {
	id    int
	edges []*Node
}

// want different: real
func Degree(n *Node) (degree int) {
	for _, to := range n.edges {
		// old: if to != n { degree++ }
		if to != nil { degree++ }
	}
	return degree
}

// want different: did not end
func Steps(n uint8) (steps int) {
	// old: for ; n > 1; n /= 2 { steps++ }
	for ; n != 1; n /= 2 { steps++ }
	return steps
}
