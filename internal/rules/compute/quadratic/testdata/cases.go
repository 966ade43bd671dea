// fixture: bench -benchtime=50ms

package fixture

import (
	"encoding/json"
	"math"
	"slices"
	"sort"
	"strings"
)

func unique(values []int) (out []int) {
	for _, v := range values {
		if !slices.Contains(out, v) { // want quadratic "grows with the input" "Keep a map"
			out = append(out, v)
		}
	}
	return out
}

func hasTwins(values []int) bool { // want quadratic "Keep a map"
	for i := range values {
		for j := i + 1; j < len(values); j++ {
			if values[j] == values[i] {
				return true
			}
		}
	}
	return false
}

func ranked(values []int) (out []int) {
	for _, v := range values {
		out = append(out, v)
		sort.Ints(out) // want quadratic "out is sorted again" "Sort once"
	}
	return out
}

func regrown(values []int) (out []int) { // want quadratic "only a little more room"
	for _, v := range values {
		larger := make([]int, len(out)+1)
		copy(larger, out)
		larger[len(out)] = v
		out = larger
	}
	return out
}

func reversed(values []int) (out []int) {
	for _, v := range values {
		out = append([]int{v}, out...) // want quadratic "in front of out"
	}
	return out
}

func drained(queue []int) (sum int) {
	for len(queue) > 0 {
		sum += queue[0]
		queue = append(queue[:0], queue[1:]...) // want quadratic "all those after it are moved"
	}
	return sum
}

type node struct{ left, right *node }

func height(n *node) int {
	if n == nil {
		return 0
	}
	return 1 + max(height(n.left), height(n.right))
}

func skew(n *node) int {
	if n == nil {
		return 0
	}
	own := height(n.left) - height(n.right) // want quadratic "walk all that is below it"
	return own + skew(n.left) + skew(n.right)
}

func complete(chunks [][]byte) (message []byte) {
	for _, chunk := range chunks {
		message = append(message, chunk...)
		if json.Valid(message) { // want quadratic "all of message again"
			break
		}
	}
	return message
}

func depthAtEnd(text []byte) (depth int) {
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '[':
			depth++
		case ']':
			depth--
		}
	}
	return depth
}

func balanced(chunks [][]byte) (message []byte) {
	for _, chunk := range chunks {
		message = append(message, chunk...)
		if depthAtEnd(message) == 0 { // want quadratic "go on from where it stopped"
			break
		}
	}
	return message
}

type ledger struct{ entries []int }

func (l *ledger) total() (sum int) {
	for _, entry := range l.entries { // want quadratic "all of l.entries again"
		sum += entry
	}
	return sum
}

func booked(values []int) (most int) {
	var l ledger
	for _, v := range values {
		l.entries = append(l.entries, v)
		most = max(most, l.total())
	}
	return most
}

func firstRunes(text string) (sum int) {
	for text != "" {
		sum += weigh([]rune(text)) // want quadratic "all that is left of text"
		text = text[1:]
	}
	return sum
}

func weigh(runes []rune) int { return int(runes[0]) }

func energy(points []float64) (sum float64) { // not quadratic
	for i, p := range points {
		for _, q := range points[:i] {
			sum += math.Abs(p - q)
		}
	}
	return sum
}

func nearest(points []float64) (sum float64) { // not quadratic
	var placed []float64
	for _, p := range points {
		best := math.MaxFloat64
		for _, q := range placed {
			best = min(best, (p-q)*(p-q))
		}
		placed, sum = append(placed, p), sum+1/best
	}
	return sum
}

func doubled(n int) (out []int) { // not quadratic
	for i := range n {
		if i == cap(out) {
			larger := make([]int, len(out), 2*len(out)+1)
			copy(larger, out)
			out = larger
		}
		out = append(out, i)
	}
	return out
}

// Every prefix is a part of the result.
func prefixes(values []int) (all [][]int) { // not quadratic
	for i := range values {
		all = append(all, slices.Clone(values[:i]))
	}
	return all
}

// It gets all that is left, and reads one line.
func lines(text string) (n int) { // not quadratic
	for text != "" {
		n, text = n+1, text[strings.IndexAny(text, "\r\n")+1:]
	}
	return n
}

func record(text string) (sum, n int) {
	for ; text[n] != '\n'; n++ {
		sum = sum*31 + int(text[n])
	}
	return sum, n + 1
}

func records(text string) (total int) { // not quadratic
	for text != "" {
		sum, n := record(text)
		total, text = total+sum, text[n:]
	}
	return total
}

// The groups only happen to be in order of size.
func medians(groups [][]int) (sum int) { // not quadratic
	for _, group := range groups {
		sorted := slices.Clone(group)
		slices.Sort(sorted)
		sum += sorted[len(sorted)/2]
	}
	return sum
}

func inOrder(values []int) (sorted []int) {
	for _, v := range values {
		at, _ := slices.BinarySearch(sorted, v)
		sorted = slices.Insert(sorted, at, v) // want quadratic "all those after it are moved" "in their places"
	}
	return sorted
}

func slide(window, values []int) {
	for _, v := range values {
		copy(window, window[1:]) // want quadratic "keep a ring" // not quadratic "four times"
		window[len(window)-1] = v
	}
}

// Each row is another.
func pascal(n int) (row []int) { // not quadratic
	row = []int{1}
	for range n {
		next := make([]int, len(row)+1)
		copy(next, row)
		for i, v := range row {
			next[i+1] += v
		}
		row = next
	}
	return row
}

func history(values []int) (all [][]int) { // not quadratic
	var now []int
	for _, v := range values {
		now = append(slices.Clone(now), v)
		all = append(all, now)
	}
	return all
}

// Each time, all are compared with a new one.
func fromLast(values []int) (sum int) { // not quadratic
	last := values[len(values)-1]
	for _, v := range values {
		sum += max(v-last, last-v)
	}
	return sum
}

func novelty(values []int) (sum int) {
	for i := range values {
		sum += fromLast(values[:i+1])
	}
	return sum
}

func bubble(values []int) {
	for i := range values { // want quadratic "pair after pair" "slices.Sort"
		for j := 0; j+1 < len(values)-i; j++ {
			if values[j] > values[j+1] {
				values[j], values[j+1] = values[j+1], values[j]
			}
		}
	}
}

func insertion(values []int) {
	for i := 1; i < len(values); i++ { // want quadratic "pair after pair"
		held, j := values[i], i
		for ; j > 0 && values[j-1] > held; j-- {
			values[j] = values[j-1]
		}
		values[j] = held
	}
}

// This has the same two loops, but makes new values.
func longestRise(values, best []int) { // not quadratic
	for i := range values {
		best[i] = 1
		for j := range i {
			if values[j] < values[i] && best[j] >= best[i] {
				best[i] = best[j] + 1
			}
		}
	}
}

// A quicker sort would not count the swaps.
func inversions(values []int) (swaps int) { // not quadratic
	for i := range values {
		for j := 0; j+1 < len(values)-i; j++ {
			if values[j] > values[j+1] {
				values[j], values[j+1] = values[j+1], values[j]
				swaps++
			}
		}
	}
	return swaps
}

// Each round compares by the distance from another element.
func tour(stops []int) { // not quadratic
	for i := 1; i < len(stops); i++ {
		next := i
		for j := i + 1; j < len(stops); j++ {
			if stops[j]^stops[i-1] < stops[next]^stops[i-1] {
				next = j
			}
		}
		stops[i], stops[next] = stops[next], stops[i]
	}
}
