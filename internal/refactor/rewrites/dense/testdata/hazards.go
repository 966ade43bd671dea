package cases

import "fmt"

func Printed(numbers []int) string {
	at := map[int]int{}
	for i, n := range numbers {
		at[i] = n // refuse: cannot follow
	}
	return fmt.Sprint(at)
}

type report struct{ at map[int]int8 }

func PrintedInAStruct(numbers []int) string {
	r := report{at: map[int]int8{}}
	for i := range numbers {
		r.at[i] = 1 // refuse: as an interface
	}
	return fmt.Sprint(r)
}

type Open struct{ At map[int]string }

func Exported(words []string) int {
	o := Open{map[int]string{}}
	for i, word := range words {
		o.At[i] = word // refuse: other packages can use At
	}
	return len(o.At)
}

func Negated(numbers []int) int {
	at := map[int]int{}
	for i, n := range numbers {
		at[-i] = n // refuse: negative
	}
	return len(at)
}

func NilKey(numbers []int) int {
	depth := map[*node]int{}
	depth[nil] = 1
	depth[nodes(numbers)[0]] = 2 // refuse: is nil
	return len(depth)
}

func Many(numbers []int) int {
	rows := make([]map[int]int, len(numbers)+1)
	for i := range rows {
		rows[i] = map[int]int{}
		rows[i][i] = 1 // refuse: one of many
	}
	return len(rows[0])
}

func Swapped(numbers []int) int {
	at := map[int]int{}
	for i, n := range numbers {
		at[i] = n // refuse: depend on each other
		at[i], at[0] = at[0], at[i]
	}
	return at[0] + len(at)
}

type Tally map[int]int

func OfAnExportedType(numbers []int) int {
	t := Tally{}
	for i := range numbers {
		t[i]++ // refuse: other packages can use Tally
	}
	return len(t)
}

type marker interface{ mark(map[int]uint16, int) }

type pen struct{}

func (pen) mark(at map[int]uint16, i int) {
	at[i]++ // refuse: an interface may need
}

func ThroughAnInterface(numbers []int) bool {
	_, ok := any(pen{}).(marker)
	return ok
}

var kept map[int]uint32

// KeptAndReturned gives out a map that it can still see.
func KeptAndReturned(numbers []int) map[int]uint32 {
	at := map[int]uint32{}
	kept = at
	for i := range numbers {
		at[i]++ // refuse: other packages can use
	}
	return at
}

func ChangedAsItReturns(numbers []int) map[int]uint64 {
	at := map[int]uint64{}
	defer func() {
		at[0]++ // refuse: other packages can use
	}()
	return at
}

func filledAsItReturns(n int) (map[int]int16, bool) {
	at := map[int]int16{}
	fill := func() bool {
		at[n&3]++ // refuse: cannot follow
		return true
	}
	return at, fill()
}

func FilledAsItReturns(n int) string { return fmt.Sprint(filledAsItReturns(n)) }

// ReturnedTwice gives out one map under two names.
func returnedTwice(n int) (map[int]int32, map[int]int32) {
	at := map[int]int32{}
	same := at
	at[n&3]++ // refuse: cannot follow
	return at, same
}

func ReturnedTwice(n int) string {
	a, b := returnedTwice(n)
	b[5]++
	return fmt.Sprint(a)
}
