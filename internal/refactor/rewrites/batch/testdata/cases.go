package cases

import (
	"runtime"
	"strings"
	"sync/atomic"
)

type node struct {
	value int
	name  string
	next  *node
}

func values(nodes []*node) (out []int) {
	for i, n := range nodes {
		if n != nil {
			n.value += i
		}
	}
	for _, n := range nodes {
		if n != nil {
			out = append(out, n.value+len(n.name))
		}
	}
	return out
}

func Nodes(names []string) []int {
	var nodes []*node
	for _, name := range names {
		nodes = append(nodes, &node{name: strings.ToUpper(name)}) // fix
	}
	return values(nodes)
}

func Counted(n int) []int {
	nodes := make([]*node, n)
	for i := 0; i < n; i++ {
		nodes[i] = new(node) // fix
	}
	return values(nodes)
}

func Some(numbers []int) []int {
	byValue, nodes := map[int]*node{}, []*node{}
	for _, n := range numbers {
		if byValue[n] == nil {
			made := &node{value: n} // fix
			byValue[n] = made
			nodes = append(nodes, made)
		}
	}
	return values(nodes)
}

func List(n int) (sum int) {
	var head *node
	for i := range n {
		head = &node{value: i, next: head} // fix
	}
	for ; head != nil; head = head.next {
		sum = sum*3 + head.value
	}
	return sum
}

// The list gets longer as the loop runs.
func Growing(numbers []int) []int {
	var nodes []*node
	for i := 0; i < len(numbers); i++ {
		if numbers[i] == 3 {
			numbers = append(numbers, 4)
		}
		nodes = append(nodes, &node{value: numbers[i]}) // fix
	}
	return values(nodes)
}

func Best(numbers []int) int {
	best := &node{}
	for _, n := range numbers {
		if n > best.value {
			best = &node{value: n} // leave
		}
	}
	return best.value
}

func Ordered(numbers []int) []int {
	nodes, at := make([]*node, len(numbers)+1), 0
	next := func() int { at++; return at }
	for range numbers {
		nodes[at] = &node{value: next()} // refuse: may have to come first
	}
	return values(nodes)
}

type handle struct{ id float32 }

func watched(ids []float32) (all []*handle) {
	for _, id := range ids {
		h := &handle{id} // refuse: runtime.SetFinalizer
		runtime.SetFinalizer(h, func(*handle) {})
		all = append(all, h)
	}
	return all
}

type counter struct {
	hits int64
	id   int32
}

func counters(ids []int32) (all []*counter) {
	for _, id := range ids {
		all = append(all, &counter{id: id}) // refuse: aligned
		atomic.AddInt64(&all[0].hits, 1)
	}
	return all
}
