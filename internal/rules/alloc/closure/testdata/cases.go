// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import (
	"iter"
	"slices"
)

var (
	sinkInt  int
	sinkFunc func() int
)

type point struct{ x, y, z int }

func closures(i int) {
	count := i              // want closure allocs=1 "The variable count"
	sinkFunc = func() int { // want closure allocs=1 "to hold count" "sinkFunc"
		count++
		return count
	}
}

func closureThatStays(i int) {
	count := i
	apply(func() { count++ })
	sinkInt = count
}

//go:noinline
func apply(f func()) { f() }

func (p *point) sum() int { return p.x + p.y }

func methodValue(p *point) {
	sinkFunc = p.sum // want closure allocs=1 "method value p.sum"
}

//go:noinline
func rangesOver(numbers iter.Seq[int]) {
	sum := 0                 // want closure allocs=1 "handed to the iterator numbers" "Range over the data itself"
	for n := range numbers { // want closure "handed to the iterator numbers"
		sum += n
	}
	sinkInt = sum
}

func rangesOverInlined(numbers []int) {
	sum := 0
	for n := range slices.Values(numbers) {
		sum += n
	}
	sinkInt = sum
}

//go:noinline
func defersInALoop(numbers []int) {
	for _, n := range numbers {
		defer func() { sinkInt = n }() // want closure allocs=2 "deferred in a loop" "a function of its own"
	}
}
