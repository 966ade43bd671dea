package cases

import (
	"fmt"
	"strings"
)

var offset rune

func shift(r rune) rune { return r + offset }

func shifted(text string) string { return strings.Map(shift, text) }

func ThroughAFunctionValue(n uint8) string {
	offset = rune(n % 3)
	return shifted("a") // refuse: more than compute
}

var unit string

type weight int

func (w weight) String() string { return unit }

func label(n int) string { return fmt.Sprint(weight(n)) }

func ThroughAMethod(name string) string {
	unit = name
	return label(1) // refuse: more than compute
}

var base int

func set(to *int, n int) { *to = n }

func based(n int) int { return base + n }

func ThroughAPointer(n int) int {
	set(&base, n)
	return based(1) // refuse: base, which changes
}

func recovered(code int) bool { return recover() != nil && code > 0 }

func Recovers() {
	defer recovered(1) // refuse: its recover
	panic("caught")
}
