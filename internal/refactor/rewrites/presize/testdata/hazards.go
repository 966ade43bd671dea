package cases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sort"
	"strings"
)

func InOuterHeader(numbers []int) (lengths []int) {
	for seen, round := []int{}, 0; round < 2; round++ {
		for _, n := range numbers {
			seen = append(seen, n) // refuse: nested loops
		}
		lengths = append(lengths[:round:round], len(seen))
	}
	return lengths
}

// The count is far too large to ask for, and the panic comes first.
func Truncated(data []byte) []int {
	count := len(data) << 40
	var out []int
	for i := 0; i < count; i++ {
		out = append(out, int(data[i])) // fix
	}
	return out
}

func TruncatedInIterator(numbers []int) []int {
	count := len(numbers) << 40
	var out []int
	for i := range count {
		for range unreadable {
		}
		out = append(out, i) // fix
	}
	return out
}

func unreadable(func() bool) { panic("unreadable") }

func Truncated16(data []byte) int {
	count := uint16(len(data)) | 0xff00
	var pages [][1 << 24]byte
	for i := range count {
		_ = data[int(i)+len(data)]
		pages = append(pages, [1 << 24]byte{}) // fix
	}
	return len(pages)
}

func onlyFor64Bits(data []byte) []byte {
	var out []byte
	for i := int64(0); i < 1<<40; i++ {
		out = append(out, data[i]) // refuse: too large
	}
	return out
}

func SeenThroughReader(data []byte) (first byte) {
	var out []byte
	var r *bytes.Reader
	for i, b := range data {
		out = append(out, b) // refuse: see it while
		if out[0]++; i == 0 {
			r = bytes.NewReader(out)
		}
	}
	first, _ = r.ReadByte()
	return first
}

func SeenWhenDeferred(numbers []int) (sum int) {
	add := func(list []int) { sum += list[0] }
	func() {
		var out []int
		for _, n := range numbers {
			out = append(out, n) // refuse: see it while
			out[0]++
			defer add(out)
		}
	}()
	return sum
}

func NullAtFirst(numbers []int) string {
	var text strings.Builder
	var out []int
	for _, n := range numbers {
		json.NewEncoder(&text).Encode(out)
		out = append(out, n) // refuse: see it while
	}
	return text.String()
}

func PrintedMeanwhile(numbers []int) (n int) {
	var out []int
	for _, number := range numbers {
		n += len(fmt.Sprint(out))
		out = append(out, number) // fix
	}
	return n
}

func Marshalled(numbers []int) ([]byte, error) {
	var out []int
	for _, n := range numbers {
		out = append(out, n) // fix
	}
	return json.Marshal(out)
}

func Smallest(numbers []int, k int) ([]int, []int) {
	var out []int
	for _, n := range numbers {
		out = append(out, n) // fix
	}
	if sort.Ints(out); len(out) > 3 {
		return out[:3], nil
	}
	return nil, out[:min(k, len(out))]
}

func PastItsEnd(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		out = append(out, n) // refuse: depends on its capacity
	}
	if len(out) > 3 {
		out = out[:0]
		return out[:3]
	}
	return nil
}

func NeverEvaluated(k int8) (out []int) {
	var grid [][3]int
	for i := range grid[int(k)] {
		out = append(out, i) // fix
	}
	return out
}

func NeverReached(n int) int {
	pages := [][1 << 20]byte{}
	if n < 1000 {
		return n
	}
	for range 1 << 30 {
		pages = append(pages, [1 << 20]byte{}) // fix
	}
	return len(pages)
}
