package cases

import (
	"maps"
	"slices"
)

type node struct {
	id    int
	links []*node
}

// lists makes a graph of any numbers, so that the keys are dense whatever the input.
func lists(numbers []int) [][]int {
	links := make([][]int, len(numbers)+1)
	for i, number := range numbers {
		links[i/2] = append(links[i/2], i+1, int(uint(number*number)%uint(len(links))))
	}
	return links
}

func nodes(numbers []int) []*node {
	all := make([]*node, len(numbers)+1)
	for i := range all {
		all[i] = &node{id: i}
	}
	for i, links := range lists(numbers) {
		for _, to := range links {
			all[i].links = append(all[i].links, all[to])
		}
	}
	return all
}

func Depths(numbers []int) (sum int) {
	links := lists(numbers)
	seen := map[int]struct{}{0: {}}
	depth := make(map[int]int)
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, to := range links[from] {
			if _, ok := seen[to]; !ok { // fix
				seen[to] = struct{}{}
				depth[to] = depth[from] + 1
				sum += depth[to]
				queue = append(queue, to)
			}
		}
	}
	delete(seen, 0)
	_, ok := seen[0]
	if ok {
		return -1
	}
	return sum
}

func number(n *node, numbers map[*node]int, next int) int {
	numbers[n] = next // fix
	for _, to := range n.links {
		if numbers[to] == 0 {
			next = number(to, numbers, next+1)
		}
	}
	return next
}

func Numbered(numbers []int) (order []int) {
	all := nodes(numbers)
	numbered := map[*node]int{}
	order = []int{}
	numbered = make(map[*node]int, len(all))
	number(all[0], numbered, 1)
	for _, n := range all {
		order = append(order, numbered[n])
	}
	return order
}

type forest struct {
	parent map[int]int
	size   map[int]int
}

func (f *forest) find(x int) int {
	parent, ok := f.parent[x] // fix
	if !ok {
		f.parent[x], f.size[x] = x, 1
		return x
	} else if parent != x {
		f.parent[x] = f.find(f.parent[x])
	}
	return f.parent[x]
}

func Joined(numbers []int) (members int, sizes []int) {
	var empty forest
	f := &forest{parent: map[int]int{}, size: make(map[int]int, 4)}
	for from, links := range lists(numbers) {
		if from%3 == 0 && len(links) > 0 {
			if a, b := f.find(from), f.find(links[1]); a != b {
				f.parent[a] = b
				f.size[f.find(b)] += f.size[a] - 0
				delete(f.size, a)
			}
		}
	}
	for _, size := range f.size {
		sizes = append(sizes, size)
	}
	for range empty.size {
		members--
	}
	slices.Sort(sizes)
	clear(f.size)
	return members + len(f.parent) + len(f.size) + len(empty.size) + empty.parent[3] + f.parent[-len(sizes)%1], sizes
}

// Degrees gives its callers the map that they expect.
func Degrees(numbers []int) map[int]int {
	degrees := map[int]int{0: 0}
	for _, links := range lists(numbers) {
		for _, to := range links {
			degrees[to]++ // fix
		}
	}
	return degrees
}

func reached(start *node) map[*node]bool {
	seen := make(map[*node]bool)
	var visit func(*node, map[*node]bool)
	visit = func(n *node, into map[*node]bool) {
		into[n] = n.id%2 == 0 // fix
		for _, to := range n.links {
			if _, ok := into[to]; !ok {
				visit(to, into)
			}
		}
	}
	visit(start, seen)
	return seen
}

func Reached(numbers []int) (sum int) {
	for n, isEven := range reached(nodes(numbers)[0]) {
		if isEven {
			sum += n.id
		}
	}
	return sum
}

func Small(numbers []uint8) (most int) {
	counts := map[uint8]int{}
	for _, n := range numbers {
		counts[n] += 1 + int(n&1) // fix
		counts[n] *= 2 - 1
	}
	for n, count := range counts {
		most = max(most, count+int(n))
	}
	return most
}

type weights map[*node]int

func (w weights) set(n *node, weight int) {
	w[n] = weight // fix
}

func (w *weights) total() (sum int) {
	for _, weight := range *w {
		sum += weight
	}
	return sum + len(*w)
}

func Weighed(numbers []int) int {
	var w weights
	for i, n := range nodes(numbers) {
		if w == nil {
			w = make(weights)
		}
		w.set(n, i)
	}
	sum := w.total()
	w = nil
	return sum + w.total()
}

func Given(counts map[int]int) int {
	return counts[1] // refuse: other packages can use Given
}

func Sorted(numbers []int) []int {
	seen := map[int]bool{}
	for i := range numbers {
		seen[i] = true // refuse: cannot follow
	}
	return slices.Sorted(maps.Keys(seen))
}

func Named(words []string) int {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++ // leave
	}
	return len(counts)
}

// MadeLate reads a nil map, which a bare slice could not stand for.
func MadeLate(numbers []int) (sum int) {
	var at map[int]int64
	for i := range numbers {
		sum += numbers[i] + int(at[i]) // fix
		if at == nil {
			at = make(map[int]int64, len(numbers))
		}
		at[i]++
	}
	return sum
}

func SizedWithAnEffect(numbers []int) (calls int) {
	size := func() int { calls++; return 4 }
	at := make(map[int]float64, size())
	for i := range numbers {
		at[i] += float64(numbers[i]) // fix
	}
	return calls
}
