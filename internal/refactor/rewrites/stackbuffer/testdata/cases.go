package cases

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func Sum(data []byte) (sum, room int) {
	buffer := make([]byte, len(data)) // fix
	copy(buffer, data)
	for _, b := range buffer {
		sum += int(b)
	}
	return sum, cap(buffer)
}

func Negative(n int) int {
	var counts = make([]int32, n) // fix
	return len(counts) + cap(counts)
}

func Growing(n int, numbers []int) (int, int) {
	list := make([]int, 0, n+1) // fix
	list = append(list, numbers...)
	return len(list), slices.Index(list, 2)
}

func Prefixed(n int) int {
	frame := make([]byte, 4, n) // fix
	return len(frame) * cap(frame)
}

func Zeroed(rows [][]byte) (sum int) {
	for _, row := range rows {
		cells := make([]byte, len(row)*3) // fix
		for i := range cells {
			sum += int(cells[i])
			cells[i] = 9
		}
	}
	return sum
}

func Rows(a, b string) int {
	width, row := len(b), make([]int, len(a)+1) // fix
	row[0] = width
	return len(row) + cap(row) + row[0]
}

// If the hint is wrong and the slice escapes, it is still a slice of its own.
func Escaping(n int) (all [][]byte) {
	var row []byte
	for i := range 3 {
		row = make([]byte, n) // fix
		row = append(row, byte(i))
		all = append(all, row)
	}
	return all
}

var calls int

func size() int {
	calls++
	return calls % 200
}

func Once() int {
	buffer := make([]byte, size()) // fix
	return len(buffer) + calls
}

func Shadowing(data []byte) int {
	{
		data := make([]byte, len(data)) // refuse: another data
		return len(data)
	}
}

func Recursive(n int) int {
	buffer := make([]byte, max(n, 0)) // refuse: call itself
	if n <= 0 {
		return 0
	}
	return len(buffer) + Recursive(n-1)
}

func BothVary(n, m int) int {
	buffer := make([]byte, n, m) // refuse: both its length
	return len(buffer)
}

func generic[T any](n int) int {
	buffer := make([]T, n) // refuse: size of its elements
	return len(buffer)
}

func Constant() int {
	buffer := make([]byte, 100) // leave
	return len(buffer)
}

func Version(major, minor int) string {
	text := make([]byte, 0, 2)
	text = strconv.AppendInt(text, int64(major), 10) // fix
	text = append(text, '.')
	text = strconv.AppendInt(text, int64(minor), 10)
	return string(text)
}

func Depth(text string) (deepest int, left string) {
	var open []string
	for _, r := range text {
		if r == 'a' || r == '<' {
			open = append(open, "<") // fix
		} else if r == ',' && len(open) > 0 {
			open = open[:len(open)-1]
		}
		deepest = max(deepest, len(open))
	}
	return deepest, strings.Join(open, "")
}

func IsNil(numbers []int) bool {
	var list []int
	list = append(list, numbers...) // leave
	return list == nil
}

func Snapshot(numbers []int) int {
	list := []int{}
	list = append(list, 1) // leave
	first := list
	list = append(list, numbers...)
	list[0] = 2
	return first[0]
}

func WhileRanging(numbers []int) (sum int) {
	var list []int
	list = append(list, numbers...) // leave
	for i, n := range list {
		list = append(list, 0)
		list[i+1]++
		sum += n
	}
	return sum
}

type chain struct{ next *chain }

func (c *chain) String() string {
	pad := make([]byte, calls) // refuse: call itself
	return fmt.Sprint(len(pad), c.next)
}

func leaf(n int) int {
	pad := make([]byte, n) // refuse: inlined
	return len(pad)
}

func Descending(n int) int {
	if n <= 0 {
		return 0
	}
	return leaf(n) + Descending(n-1)
}

func SeenThroughPointer(numbers []int) int {
	var list []int
	list = append(list, 1) // leave
	first := (*[1]int)(list)
	list = append(list, numbers...)
	list[0] = 2
	return first[0]
}
