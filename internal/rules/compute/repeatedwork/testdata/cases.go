// fixture: bench -benchtime=50ms

package fixture

import (
	"math/rand/v2"
	"slices"
	"strings"
)

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func aboveMean(values []float64) (n int) {
	for _, v := range values {
		if v > mean(values) { // want repeated-work "changes in the loop" "before the loop"
			n++
		}
	}
	return n
}

func digest(text string) (h uint64) {
	for range 60 {
		for i := range len(text) {
			h = h*31 + uint64(text[i])
		}
	}
	return h
}

func digests(texts []string) (sum uint64) {
	for _, text := range texts {
		sum += digest(text) // want repeated-work "repeat an earlier input" "in a map"
	}
	return sum
}

func paths(x, y int) int {
	if x == 0 || y == 0 {
		return 1
	}
	return paths(x-1, y) + paths(x, y-1) // want repeated-work "meet the same arguments"
}

type parser struct {
	words []string
	total int
}

func (p *parser) add(word string) { p.words, p.total = append(p.words, word), p.total+len(word) }

func parse(rule string) *parser {
	p := new(parser)
	for word := range strings.FieldsSeq(rule) {
		p.add(word)
	}
	return p
}

func applies(rule string, n int) bool {
	return parse(rule).total > n // want repeated-work "further up"
}

func applied(rule string, n int) (count int) {
	for i := range n {
		if applies(rule, i) {
			count++
		}
	}
	return count
}

func weights() map[string]int {
	table := map[string]int{}
	for i, word := range strings.Fields("one two three four five six seven eight nine ten") {
		table[word] = i
	}
	return table
}

func weight(word string) int {
	table := weights() // want repeated-work "no input that can vary"
	return table[word]
}

func spread(values []float64) float64 {
	if mean(values) < 0 {
		return 0
	}
	return values[0] - mean(values) // want repeated-work "worked out already"
}

func medians(values []int, n int) (sum int) {
	for range n {
		slices.Sort(values) // want repeated-work "in order already"
		sum += values[len(values)/2]
	}
	return sum
}

// Only the benchmark's loops repeat these inputs.
func once(text string) uint64 {
	return digest(text) // not repeated-work
}

func jitter(base int) (sum int) {
	for range 60 {
		sum += base + rand.IntN(1)
	}
	return sum
}

func jitters(n int) (sum int) {
	for range n {
		sum += jitter(n) // not repeated-work
	}
	return sum
}

var served uint64

func counted(text string) uint64 {
	served++
	return digest(text+string(rune(served))) & 0
}

func countAll(text string, n int) (sum uint64) {
	for range n {
		sum += counted(text) // not repeated-work
	}
	return sum
}

type graph struct{ edges map[int]*int }

func (g *graph) isHeavy() bool {
	sum := 0
	for _, weight := range g.edges {
		sum += *weight
	}
	return sum < 0
}

// The answer is the same each time, but what it rests on is not.
func (g *graph) raise(n int) int {
	for i := range n {
		if g.isHeavy() { // not repeated-work
			return i
		}
		*g.edges[i%len(g.edges)]++
	}
	return n
}

func newRow(n int) []int { return make([]int, n) }

func grid(n int) (rows [][]int) {
	for i := range n {
		row := newRow(n) // not repeated-work
		row[i] = 1
		rows = append(rows, row)
	}
	return rows
}

type index struct{ pages map[string]int }

func titles(pages map[string]int) (all []string) {
	for title := range pages {
		all = append(all, title)
	}
	slices.Sort(all)
	return all
}

func (x *index) rank(title string) int {
	at, _ := slices.BinarySearch(titles(x.pages), title) // want repeated-work "only on the receiver"
	return at
}

func shares(values []float64) (out []float64) {
	for _, v := range values {
		total := 0.0
		for _, other := range values { // want repeated-work "nothing that the one around it changes"
			total += other
		}
		out = append(out, v/total)
	}
	return out
}

func distances(values []float64) (out []float64) { // not repeated-work
	for _, v := range values {
		total := 0.0
		for _, other := range values {
			total += other - v
		}
		out = append(out, total)
	}
	return out
}

// Each round starts from what the last one left.
func relax(edges [][2]int, n int) []int { // not repeated-work
	distance := make([]int, n)
	for range n {
		for _, edge := range edges {
			distance[edge[1]] = max(distance[edge[1]], distance[edge[0]]+1)
		}
	}
	return distance
}

// The order that it starts from is not the one that it sorts by.
func ranks(order, scores []int, n int) (sum int) { // not repeated-work
	for shift := range n {
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(a, b int) int { return scores[(a+shift)%len(scores)] - scores[(b+shift)%len(scores)] })
		sum += order[1]
	}
	return sum
}

func sumOverFirst(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / values[0]
}

func outliers(sample, values []float64) (n int) {
	for _, v := range values {
		if len(sample) > 0 && v > sumOverFirst(sample) { // want repeated-work "the first pass that needs it"
			n++
		}
	}
	return n
}

type board struct{ names []string }

func (b *board) nth(i int) string {
	slices.SortFunc(b.names, func(x, y string) int { return strings.Compare(y, x) }) // want repeated-work "in order already"
	return b.names[i]
}

func (b *board) top(n int) (length int) {
	for i := range n {
		length += len(b.nth(i))
	}
	return length
}

func byName(names []string) {
	slices.SortFunc(names, func(a, b string) int {
		return strings.Compare(strings.ToUpper(a), strings.ToUpper(b)) // want repeated-work "depends on one element" "with their keys"
	})
}

func bestWindow(values []int, width int) (best int) {
	for i := 0; i+width <= len(values); i++ {
		sum := 0
		for j := i; j < i+width; j++ { // want repeated-work "those of the time before" "take away"
			sum += values[j]
		}
		best = max(best, sum)
	}
	return best
}

func bestBlock(values []int, width int) (best int) { // not repeated-work
	for i := 0; i+width <= len(values); i += width {
		sum := 0
		for j := i; j < i+width; j++ {
			sum += values[j]
		}
		best = max(best, sum)
	}
	return best
}

type histogram struct{ counts []int }

func (h *histogram) below(bucket int) (sum float64) {
	for i := 0; i < bucket; i++ { // want repeated-work "from its start again" "Fenwick" "round differently"
		sum += float64(h.counts[i])
	}
	return sum
}
