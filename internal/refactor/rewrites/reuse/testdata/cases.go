package cases

import "slices"

func Deepest(numbers []int) (deepest int) {
	seen := map[int]bool{}
	depth := make([]int, len(numbers)+1)
	order := make([]int, 0, len(numbers))
	var stack []int
	for i, n := range numbers {
		if seen[n] && len(stack) > 0 {
			n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		} else {
			stack = append(stack, n)
		}
		seen[n] = true // fix
		depth[i+1] += depth[i] + len(stack)
		order = append(order, depth[i+1])
	}
	return len(seen) + depth[len(numbers)] + len(order)
}

type walk struct {
	steps []int
	names map[string]int
}

func (w *walk) take(i int, word string) {
	w.names[word]++
	w.steps[i] += w.names[word]
}

// Walked calls itself, and each call needs storage of its own.
func Walked(words []string) (sum int) {
	w := &walk{steps: make([]int, len(words)), names: make(map[string]int)} // fix
	for i, word := range words {
		if w.take(i, word); i == 1 {
			sum += Walked(words[:len(words)/2])
		}
	}
	for _, step := range w.steps {
		sum += step
	}
	return sum
}

var measure = func(numbers []int) int { return slices.Max(numbers) }

func Measured(n uint8) int {
	squares := make([]int, int(n)+1) // fix
	squares[n/2] += int(n)
	return measure(squares)
}

func Returned(words []string) map[string]int {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++ // refuse: it is returned
	}
	return counts
}

func TestedForNil(numbers []int) bool {
	var odd []int
	for _, n := range numbers {
		if n%2 == 1 {
			odd = append(odd, n) // refuse: not just working storage
		}
	}
	return odd == nil
}

func InAGoroutine(n int) int {
	counts, done := map[int]int{}, make(chan int)
	counts[n]++ // refuse: goroutine
	go func() { done <- len(counts) }()
	return <-done
}

func ForPool(n uint8) int {
	squares := make([]int, int(n)+1) // leave
	return squares[n]
}

func Queued(numbers []int) (sum int) {
	var queue []int
	for _, n := range numbers {
		queue = append(queue, n, n) // leave
		sum, queue = sum+queue[0], queue[1:]
	}
	return sum
}

func SeenAfterGrowth(numbers []int) (sum int) {
	var list []int
	for _, n := range numbers {
		list = append(list, n) // refuse: when list grows
		before := list
		list = append(list, n)
		list[0]++
		sum += before[0]
	}
	return sum
}

// PastItsRoom must move to a new array at the same append as before.
func PastItsRoom(n uint8) int {
	seen := map[uint8]bool{}
	list := make([]int, 0, int(n)%4+1)
	list = append(list, 1)
	first := &list[0]
	list = append(list, 2, 3)
	list[0], seen[n] = 7, true
	seen[0] = true // fix
	return *first + len(seen)
}

// ReadWhenDeferred calls itself while it still needs its storage.
func ReadWhenDeferred(n uint8) (sum int) {
	var last map[uint8]int
	defer func() {
		if n > 0 {
			sum = ReadWhenDeferred(n/2) + last[n]
		}
	}()
	counts := map[uint8]int{}
	counts[n]++ // fix
	last = counts
	return 0
}
