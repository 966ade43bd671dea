// Package tricky has code whose meaning a probe could change. A comment gives what the line's probe has to count.
package tricky

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

type flag bool

func keep[T any](v T) T { return v }

func untyped(n int) string {
	takes := func(f flag, u uint64, p *int, x float64) string { return fmt.Sprint(f, u, p, x) }
	var sized [len("ab") + int(unsafe.Sizeof(keep(n)))]byte
	return takes(n > 1, 1<<(60+n), nil, 2) + fmt.Sprint(len(sized))
}

var shared = 1

func bump() int { shared *= 10; return shared }

// Go reads shared after the call beside it.
func order() string {
	text := []byte("a")
	change := func() string { text = []byte("b"); return "c" }
	return fmt.Sprint(shared, bump()) + (string(text) + change())
}

func jumps(n int) (sum int) {
again:
	for i := range 3 { // loop 2 6 0
		sum += i
	}
	if n--; n > 0 { // block 1
		goto again
	}
rows:
	for i := 0; ; i++ { // loop 1 3 1
		for j := range 4 { // loop 3 7 3
			switch {
			case i == 2: // block 1
				break rows
			case j == 2: // block 2
				continue rows
			case j == 1:
				fallthrough
			default: // block 4
				sum++
			}
		}
	}
	for {
		if sum > 100 {
			return sum
		} else if sum%2 == 0 {
			sum += 7
		} else {
			sum *= 3
		}
	}
}

func rescued() (_ int, err error) {
	defer func() { err = fmt.Errorf("%v", recover()) }()
	for range 5 { // loop 1 1 0
		panic("stop")
	}
	return 1, nil
}

func pair() (int, string) { return 1, "one" }

func squares(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n { // loop 1 4 1
			if !yield(i * i) {
				return
			}
		}
	}
}

func firstAbove(limit int) int {
	for v := range squares(10) { // loop 1 4 1
		if v > limit {
			return v
		}
	}
	return -1
}

type stack[T comparable] struct {
	sync.Mutex
	items []T
}

func (s *stack[T]) push(v T) {
	s.Lock()
	defer s.Unlock()
	if !slices.Contains(s.items, v) { // call 4000
		s.items = append(s.items, v)
	}
}

func together() int {
	var s stack[int]
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 1000 { // loop 4 4000 0
				s.push(i % 100)
			}
		})
	}
	group.Wait()
	return len(s.items)
}

type wrapped struct{ *strings.Builder }

func unevaluated(table *struct{ row [3]int }, all map[int]wrapped, in chan int) (n int) {
	for i := range table.row {
		n += i
	}
	all[0].WriteString("x")
	select {
	case v := <-in: // block 0
		return v
	default:
	}
	switch v := any(n).(type) {
	case int: // block 1
		return v + all[0].Len()
	}
	panic("no int")
}

// All runs everything.
func All() string {
	_, err := rescued()
	return fmt.Sprintln(untyped(2), order(), jumps(2), err, fmt.Sprint(pair()), firstAbove(5), together(), unevaluated(nil, map[int]wrapped{0: {new(strings.Builder)}}, nil))
}
