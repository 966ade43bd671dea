package source

import (
	"slices"
	"strings"
)

// Moved is where a line of one version of a file is in another.
type Moved struct {
	// Line is its number there or, if it was Removed, that of the line which it would follow.
	Line    int
	Removed bool
}

// Align says what became of each line of an older version, by its number. Lines pair if their text is the same,
// and so do those between two such pairs if there are as many on both sides. It is nil if too much differs to tell.
func Align(older, newer *File) map[int]Moved {
	const mostWork = 4 << 20
	was, is := older.trimmedLines(), newer.trimmedLines()
	head, tail := 0, 0
	for head < min(len(was), len(is)) && was[head] == is[head] {
		head++
	}
	for head+tail < min(len(was), len(is)) && was[len(was)-1-tail] == is[len(is)-1-tail] {
		tail++
	}
	if (len(was)-head-tail)*(len(is)-head-tail) > mostWork {
		return nil
	}
	moves, from, to := map[int]Moved{}, 0, 0
	// pair takes the indexes of two equal lines, and first settles those that were passed over.
	pair := func(i, j int) {
		for edited := i-from == j-to; from < i; from++ {
			if edited {
				to++
			}
			moves[from+1] = Moved{to, !edited}
		}
		from, to = i+1, j+1
		moves[from] = Moved{Line: to}
	}
	for i := range head {
		pair(i, i)
	}
	for _, both := range common(was[head:len(was)-tail], is[head:len(is)-tail]) {
		pair(head+both[0], head+both[1])
	}
	// The last pair is the two ends.
	for i := range tail + 1 {
		pair(len(was)-tail+i, len(is)-tail+i)
	}
	return moves
}

func (f *File) trimmedLines() []string {
	lines := make([]string, len(f.lines()))
	for i := range lines {
		lines[i] = strings.TrimSpace(f.Line(i + 1))
	}
	return lines
}

// common returns the indexes in a and b of a longest sequence that both have.
func common(a, b []string) (pairs [][2]int) {
	lengths := make([][]int32, len(a)+1)
	lengths[len(a)] = make([]int32, len(b)+1)
	for i := range slices.Backward(a) {
		lengths[i] = make([]int32, len(b)+1)
		for j := range slices.Backward(b) {
			if lengths[i][j] = max(lengths[i+1][j], lengths[i][j+1]); a[i] == b[j] {
				lengths[i][j] = lengths[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			pairs, i, j = append(pairs, [2]int{i, j}), i+1, j+1
		case lengths[i+1][j] >= lengths[i][j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}
