package fixture

import (
	"fmt"
	"testing"
)

var sink int

func BenchmarkRepeats(b *testing.B) {
	values, long, texts, numbers := make([]float64, 500), make([]float64, 200_000), make([]string, 300), make([]int, 1000)
	for i := range texts {
		texts[i] = fmt.Sprint("country ", i%7)
	}
	for i := range numbers {
		numbers[i] = i
	}
	for b.Loop() {
		sink += aboveMean(values) + int(digests(texts)) + paths(9, 9) + applied("when the sum is large", 500) + int(spread(long)) + medians(numbers, 150) + len(shares(values))
		for _, text := range texts[:200] {
			sink += weight(text)
		}
	}
}

func BenchmarkReceiver(b *testing.B) {
	x := &index{map[string]int{}}
	for i := range 100 {
		x.pages[fmt.Sprint("page ", i)] = i
	}
	for b.Loop() {
		sink += x.rank("page 7")
	}
}

func BenchmarkLookAlikes(b *testing.B) {
	g := &graph{map[int]*int{}}
	for i := range 100 {
		g.edges[i] = new(int)
	}
	for b.Loop() {
		for range 300 {
			sink += int(once("the same text"))
		}
		sink += jitters(300) + int(countAll("the same text", 300)) + g.raise(200) + len(grid(300)) + len(distances(make([]float64, 500)))
	}
}

func BenchmarkRounds(b *testing.B) {
	edges, order, scores, values := make([][2]int, 1000), make([]int, 100), make([]int, 100), make([]float64, 400)
	for i := range scores {
		scores[i] = i * 7919 % 101
	}
	for b.Loop() {
		sink += len(relax(edges, 100)) + ranks(order, scores, 20) + outliers(values, values)
	}
}

func BenchmarkSortedField(b *testing.B) {
	scores := new(board)
	for i := range 200 {
		scores.names = append(scores.names, fmt.Sprint("player ", i))
	}
	for b.Loop() {
		sink += scores.top(50)
	}
}

func BenchmarkSortKeys(b *testing.B) {
	names := make([]string, 300)
	for b.Loop() {
		for i := range names {
			names[i] = fmt.Sprint("name ", i*7919%1000)
		}
		byName(names)
	}
}

func BenchmarkSums(b *testing.B) {
	h := &histogram{make([]int, 50_000)}
	for b.Loop() {
		sink += bestWindow(h.counts[:600], 100) + bestBlock(h.counts, 100)
		for i := range 100 {
			sink += int(h.below(i * 37 % 1000))
		}
	}
}
