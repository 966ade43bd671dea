// fixture: bench -benchtime=200x

package fixture

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
)

var sink int

var kept []byte

//go:noinline
func twoTables(n int) {
	above := make([]int, n) // want scratch lines=2 "above" "below" "sync.Pool" "Concurrent"
	below := make([]int, n)
	above[n-1], below[n-2] = 1, 2
	sink += above[sink&7] + below[sink&7]
}

//go:noinline
func readBuffer(r io.Reader) {
	chunk := make([]byte, 8<<10) // want scratch "chunk" "assumes"
	n, _ := r.Read(chunk)
	sink += bytes.IndexByte(chunk[:n], 0)
}

//go:noinline
func sizedMap(n int) {
	counts := make(map[string]int, n) // want scratch "counts"
	counts["a"]++
	sink += len(counts)
}

//go:noinline
func droppedBuffer(w io.Writer) {
	var page bytes.Buffer
	page.WriteString("<p>") // want scratch lines=2 "page" "Reset"
	fmt.Fprint(&page, stations[1].name, "is a station with a name that is far too long for the first buffer")
	_, _ = w.Write(page.Bytes())
}

//go:noinline
func droppedReader(r io.Reader) {
	in := bufio.NewReader(r) // want scratch "in is working storage"
	c, _ := in.ReadByte()
	sink += int(c)
}

type walk struct {
	depths []int
	path   []*station
}

//go:noinline
func (w *walk) enter(s *station) {
	w.path = append(w.path, s)
	w.depths[s.slot] = len(w.path)
}

//go:noinline
func fieldsOfDroppedStruct() {
	w := &walk{depths: make([]int, len(stations))} // want scratch "depths"
	w.enter(stations[3])
	sink += w.depths[3]
}

//go:noinline
func returnedBuffer(r io.Reader) []byte {
	chunk := make([]byte, 8<<10) // want escape // not scratch
	n, _ := r.Read(chunk)
	rest := chunk[:n]
	return bytes.TrimSpace(rest)
}

//go:noinline
func returnedBytes() []byte {
	var page bytes.Buffer
	page.WriteString("<p>") // want slice-growth // not scratch
	return page.Bytes()
}

type keeper interface{ Keep([]byte) }

type global struct{}

func (global) Keep(b []byte) { kept = b }

//go:noinline
func givenAway(k keeper) {
	chunk := make([]byte, 8<<10) // want escape // not scratch
	k.Keep(chunk)
}

//go:noinline
func sentAway(r io.Reader, c chan []byte) {
	chunk := make([]byte, 8<<10) // not scratch
	_, _ = r.Read(chunk)
	c <- chunk
	<-c
}

//go:noinline
func needsTheRowBefore(n int) {
	var last []int
	for pass := range 3 {
		row := make([]int, n) // want escape "swap" // not scratch
		if last != nil {
			row[pass] = last[pass-1] + 1
		}
		last = row
	}
	sink += last[2]
}

type tree struct{ root *station }

//go:noinline
func heldByWhatIsReturned(option func(*tree)) *tree {
	var t tree
	option(&t)
	t.root = &station{} // want escape "heldByWhatIsReturned returns it"
	return &t
}

type station struct {
	name string
	slot int
}

var stations = slices.Repeat([]*station{{"A", 0}}, 500)

type shelf struct{ data []byte }

var shelves = []*shelf{{}, {}}

//go:noinline
func keptThroughARangeVariable() {
	for _, s := range shelves {
		var page bytes.Buffer
		page.WriteString("<p>") // want slice-growth // not scratch
		s.data = page.Bytes()
	}
}

//go:noinline
func keptThroughALocalPointer() {
	s := shelves[0]
	var page bytes.Buffer
	page.WriteString("<p>") // want slice-growth // not scratch
	s.data = page.Bytes()
}

//go:noinline
func firstHalf(data []byte) []byte { return data[:len(data)/2] }

//go:noinline
func keptByAHelper(r io.Reader) []byte {
	chunk := make([]byte, 8<<10) // want escape "keptByAHelper returns it" // not scratch
	_, _ = r.Read(chunk)
	return firstHalf(chunk)
}

func row(n int) []int { return make([]int, n) } // want variable-size "returns it" // not scratch

//go:noinline
func returnedAndInlined(n int) {
	above, below := row(n), row(n)
	above[1] = 1
	sink += above[sink&1] + below[1]
}

//go:noinline
func oneOfTwoIsReturned(n int) []byte {
	work, result := make([]byte, n), make([]byte, n) // not scratch
	work[sink&1] = 1
	copy(result, work)
	return result
}

//go:noinline
func allInUseAtOnce(n int) {
	rows := make([][]int, 4)
	for i := range rows {
		rows[i] = make([]int, n) // want scratch "a part of its own"
	}
	sink += rows[1][2]
}

//go:noinline
func firstShelf() *shelf { return shelves[0] }

//go:noinline
func keptThroughAResult() {
	var page bytes.Buffer
	page.WriteString("<p>") // want slice-growth // not scratch // not slice-growth "between uses"
	firstShelf().data = page.Bytes()
}
