package cases

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"sync"
)

type header struct{ kind, size int }

func (h *header) grow() { h.size++ }

type badHeader struct{ h *header }

func (e badHeader) Error() string { return fmt.Sprint("bad header ", *e.h) }

func InError(kind, size int) (int, error) {
	h := header{kind, size} // fix
	h.grow()
	if size < 0 {
		h.kind = 9
		return 0, badHeader{&h}
	}
	return h.kind + h.size, nil
}

func Array(n uint32) (byte, error) {
	var raw [4]byte // fix
	binary.BigEndian.PutUint32(raw[:], n)
	switch raw[3] {
	case 65:
		return 0, fmt.Errorf("reserved: %x", raw[:])
	case 200:
		panic(fmt.Sprint(&raw))
	}
	return raw[0], nil
}

func Logged(kind int) int {
	h := header{kind: kind} // fix
	if kind == 16 {
		fmt.Fprintln(io.Discard, &h)
	}
	h.size += 2
	return h.size + h.kind
}

func check(name string, data []byte) error {
	if len(name) > 400 {
		return fmt.Errorf("%q is too long for %v", name, data[:min(len(data), 3)]) // fix
	}
	return nil
}

func Callee(data []byte) error {
	return check(string(data[:min(len(data), 8)])+"!", []byte{1, 2, 3, 4})
}

func GoesOn(kind int) int {
	h := header{kind: kind} // refuse: goes on after the branch
	if kind > 2 {
		fmt.Sscan("5", &h.size)
	}
	return h.size
}

func Aliased(kind int) error {
	h := header{kind: kind} // refuse: points to the original
	p := &h
	if kind > 2 {
		p.size = 7
		return badHeader{&h}
	}
	return nil
}

func Deferred(kind int) (size int) {
	h := header{kind: kind} // leave
	defer func() { size = h.size }()
	if kind > 2 {
		fmt.Sscan("5", &h.size)
		return 0
	}
	return 0
}

func Looping(kinds []int) int {
	var h header // refuse: goes on after the branch
	for _, kind := range kinds {
		if kind > 2 {
			if fmt.Sscan("5", &h.size); kind > 3 {
				continue
			}
			return 0
		}
	}
	return h.size
}

func Result(kind int) (h header) { // refuse: named result
	if kind > 2 {
		fmt.Sscan("5", &h.size)
		return h
	}
	return
}

func Builder(s string) string {
	var b struct { // refuse: must not be copied
		text strings.Builder
		mu   sync.Mutex
	}
	if s != "" {
		fmt.Fprint(&b.text, s)
		return b.text.String()
	}
	return ""
}

func NilShows(data []byte) error {
	if len(data) == 0 {
		return fmt.Errorf("empty: %#v", data) // refuse: nil from empty
	}
	return nil
}

func MainPath(s string) string {
	return fmt.Sprintf("%5s", s) // leave
}

type syntaxError struct{ input string }

func (e *syntaxError) Error() string { return "bad " + e.input }

func digit(text string) (int, error) {
	if len(text) > 2 {
		return 0, &syntaxError{input: text[1:]} // fix
	}
	return len(text), nil
}

func InLiteral(data []byte) (int, error) { return digit(string(data[:len(data)%4])) }

func validate(h *header) error {
	if h.size < 0 || h.kind < 0 {
		return fmt.Errorf("invalid: %+v", h) // fix
	}
	return nil
}

func Pointer(kind, size int) error { return validate(&header{kind, size}) }

func MayBeNil(kind int) error {
	var h *header
	if kind == 0 || h.size < 0 {
		return fmt.Errorf("invalid: %v", h) // leave
	}
	return nil
}

type holding struct{ data []byte }

func Shared(data []byte) holding {
	if len(data) > 2 {
		return holding{data} // leave
	}
	return holding{}
}
