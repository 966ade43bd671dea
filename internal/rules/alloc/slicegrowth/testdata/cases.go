// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import "strings"

var (
	sinkInt int
	sinkStr string
	sink    int
)

func growSlice(words []string) {
	var lengths []int
	for _, word := range words {
		lengths = append(lengths, len(word)) // want slice-growth "room for 128 elements" "len(words)"
	}
	sinkInt = len(lengths)
}

func growBuilder(words []string) {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(word) // want slice-growth "Grow"
	}
	sinkStr = text.String()
}

//go:noinline
func growsOnSeveralLines() {
	var all []int
	for i := range 100 {
		all = append(all, i, i, i) // want slice-growth lines=2
		all = append(all, all[:i%3*i]...)
	}
	sink += len(all)
}

//go:noinline
func returnedList(words []string) (all []string) {
	var list []string
	for len(list) < 50 {
		list = append(list, words[0]) // want slice-growth // not slice-growth "[:0]"
	}
	return list
}

//go:noinline
func allocatedOnce(words []string) {
	var all []string
	all = append(all, words...) // want slice-growth allocs=1 "would save nothing" // not slice-growth "capacity"
	sinkInt = len(all)
}

//go:noinline
func outgrowsItsArray(words []string) {
	var room [8]int
	lengths := room[:0]
	for _, word := range words {
		lengths = append(lengths, len(word)) // want slice-growth "outgrown room"
	}
	sinkInt = len(lengths)
}

//go:noinline
func toldHowMany(count int, words []string) {
	var lengths []int
	for i := range count {
		lengths = append(lengths, len(words[i])) // want slice-growth "assumes that count is never far more"
	}
	sinkInt = len(lengths)
}

var kept [2][]int

//go:noinline
func branchesOff(base []int) {
	for i := range kept {
		kept[i] = append(base, i) // want slice-growth "share one array" // not slice-growth "capacity"
	}
}

//go:noinline
func putsInFront(list []int) {
	list = append([]int{1}, list...) // want slice-growth "in front"
	sinkInt = len(list)
}

//go:noinline
func inBatches() {
	var batch []int
	for i := range 200 {
		if batch = append(batch, i); len(batch) == 20 { // want slice-growth // not slice-growth "200"
			kept[0], batch = batch, nil
		}
	}
}

//go:noinline
func between(low, high int, count uint) {
	var signed, unsigned []int
	for i := low; i < high; i++ {
		signed = append(signed, i) // want slice-growth "high-low is never negative"
	}
	for range count {
		unsigned = append(unsigned, 1) // want slice-growth "Grow(unsigned, int(count))"
	}
	sinkInt = len(signed) + len(unsigned)
}

//go:noinline
func oneWrite(words []string) {
	var text strings.Builder
	text.WriteString(words[0]) // want slice-growth "would save nothing" // not slice-growth "between uses"
	sinkStr = text.String()
}
