package cases

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

func Checked(numbers []int) error {
	for i, n := range numbers {
		// The place is for the message.
		where := fmt.Sprintf("number %d of %d", i, len(numbers)) // fix
		if n == 300 {
			return errors.New(where + " is too large")
		}
	}
	return nil
}

func Skipped(words []string) (out []string) {
	for _, word := range words {
		upper := strings.ToUpper(word) // fix
		if len(word) != 3 {
			continue
		}
		out = append(out, upper)
	}
	return out
}

type user struct {
	name string
	age  int
}

// The pointer is still followed, and the name still read, where they were.
func Renamed(name string, age int) string {
	var u *user
	if age > 0 {
		u = &user{name, age}
	}
	label := fmt.Sprintf("%s (%d)", u.name, u.age) // fix
	if name += "!"; age == 5 {
		u.name = name
		return label
	}
	return ""
}

func Counted(n int) string {
	text := strconv.Itoa(n * 1000) // refuse: n changes
	if n++; n == 3 {
		return text
	}
	return ""
}

// Every case is tested before the default one.
func Default(n int) string {
	step := func() bool { n++; return n > 5 }
	text := "#" + strconv.Itoa(n) // refuse: may change what
	switch {
	default:
		return text
	case step():
		return ""
	}
}

func Snapshot(data []byte) string {
	text := string(data) // refuse: may change what
	if clear(data); len(data) == 3 {
		return text
	}
	return ""
}

func Panics(n int) string {
	line := strings.Repeat("-", n) // refuse: does not know all
	if n == 3 {
		return line
	}
	return ""
}

var calls int

func nextID() string { calls++; return strconv.Itoa(calls) }

func Effect(n int) int {
	calls = 0
	id := nextID() // refuse: changes what other code can see
	if n == 3 {
		return len(id)
	}
	return calls
}

func steps(n int) (count int) {
	for ; n != 1; count++ {
		n >>= 1
	}
	return count
}

func endless(n int) int {
	count := steps(n) // refuse: may not end
	if n > 3 {
		return count
	}
	return 0
}

func Shadowed(word string, n int) string {
	upper := strings.ToUpper(word) // refuse: mean something else
	if word := "other"; n == 3 {
		return upper + word
	}
	return ""
}

func InLoop(word string, numbers []int) (out string) {
	upper := strings.ToUpper(word) // leave
	for _, n := range numbers {
		if n == 3 {
			out += upper
		}
	}
	return out
}

func Always(word string, n int) string {
	upper := strings.ToUpper(word) // leave
	if n == 3 {
		return upper + "!"
	}
	return upper
}

func describe(name string, age int) string {
	return fmt.Sprintf("%s, aged %d", name, age) // fix
}

// The cost is in the function, and the edit in its caller.
func Adult(name string, age int) error {
	who := describe(name, age)
	if age < 0 {
		return errors.New(who)
	}
	return nil
}

func InClause(word string, n int) string {
	switch n {
	case 3:
		upper := strings.ToUpper(word) // leave
		n++
		return upper
	}
	return ""
}

func Bounds(n int) string {
	var room [4]byte
	zero := 0
	text := string(room[0:1:n])     // refuse: may panic
	ratio := strconv.Itoa(n / zero) // refuse: may panic
	if n == 3 {
		return text + ratio
	}
	return ""
}

// The loop does not follow the pointer.
func unchecked(p *struct{ cells, more [2]int }, n int) string {
	for range p.cells {
		n++
	}
	text := strconv.Itoa(p.more[0] + 1) // refuse: may panic
	if n == 3 {
		return text
	}
	return ""
}
