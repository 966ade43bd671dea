package fixture

import (
	"slices"
	"strings"
	"testing"
)

var sink int

func scattered(n int) (values []int) {
	for i := range n {
		values = append(values, i*7919%100_003)
	}
	return values
}

func BenchmarkSlices(b *testing.B) {
	values := scattered(3000)
	queue := make([]int, len(values))
	for b.Loop() {
		copy(queue, values)
		sink += len(unique(values[:1200])) + len(ranked(values[:500])) + len(regrown(values[:400])) + len(reversed(values[:400])) + drained(queue)
		if hasTwins(values[:1000]) {
			sink++
		}
	}
}

func BenchmarkWalks(b *testing.B) {
	var tree *node
	for range 200 {
		tree = &node{tree, &node{}}
	}
	values, text := scattered(1200), strings.Repeat("abcdefghijklmnopqrstuvw", 25)
	chunks := slices.Collect(slices.Chunk([]byte("["+strings.Repeat(`"abc",`, 300)+"1]"), 16))
	small := slices.Collect(slices.Chunk([]byte("["+strings.Repeat(`"abc",`, 300)+"1]"), 6))
	for b.Loop() {
		sink += skew(tree) + len(complete(chunks)) + len(balanced(small)) + booked(values) + firstRunes(text)
	}
}

func BenchmarkLookAlikes(b *testing.B) {
	values, points := scattered(400), make([]float64, 700)
	for i := range points {
		points[i] = float64(i * 7919 % 100_003)
	}
	for b.Loop() {
		sink += int(energy(points)+nearest(points)) + len(doubled(50_000)) + len(prefixes(values))
	}
}

func BenchmarkSteps(b *testing.B) {
	text, values := strings.Repeat(strings.Repeat("a", 999)+"\n", 28), scattered(6000)
	var groups [][]int
	for i := range 40 {
		groups = append(groups, values[i*100:][:10+i])
	}
	for b.Loop() {
		sink += lines(text) + records(text) + medians(groups)
	}
}

func BenchmarkShifts(b *testing.B) {
	values, window := scattered(6000), make([]int, 1000)
	for b.Loop() {
		sink += len(inOrder(values))
		slide(window, values)
	}
}

func BenchmarkNewEachTime(b *testing.B) {
	values := scattered(1000)
	for b.Loop() {
		sink += len(pascal(400)) + len(history(values[:400])) + novelty(values)
	}
}

func BenchmarkSortsByHand(b *testing.B) {
	values := scattered(500)
	for b.Loop() {
		bubble(slices.Clone(values[:300]))
		insertion(slices.Clone(values))
		inversions(slices.Clone(values[:300]))
		tour(slices.Clone(values[:300]))
		longestRise(values[:300], make([]int, 300))
	}
}
