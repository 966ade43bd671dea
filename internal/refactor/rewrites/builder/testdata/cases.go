package cases

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

func Join(parts []string) string {
	var out string
	for i, part := range parts {
		if i > 0 {
			out += ", " // the separator
		}
		out += part // fix
	}
	return out
}

func Long(numbers []int) string {
	s := "["
	for _, n := range numbers {
		s = s + strconv.Itoa(n) + ";" + fmt.Sprintf("%03d", n) // fix
	}
	return s + "]"
}

func Trimmed(parts []string) string {
	s := ""
	for _, part := range parts {
		s += part + "," // fix
	}
	s = strings.TrimSuffix(s, ",")
	return s
}

func Runes(text string, data []byte) (out string) {
	for _, r := range text {
		out += string(r) // fix
		for _, b := range data[:min(len(data), 2)] {
			out += string(b) + string(data[:1])
		}
	}
	return
}

func Pad(s string, width int) string {
	for len(s) < width {
		s += " " // fix
	}
	return s
}

func Fields(text string) (fields []string) {
	field := ""
	for _, r := range text {
		switch r {
		case ',':
			fields = append(fields, field)
			field = ""
		case '<':
			field = "tag:"
		default:
			field += string(r) // fix
		}
	}
	if field != "" {
		fields = append(fields, field)
	}
	return fields
}

func Doubling(n int) string {
	s := "ab"
	for range n % 5 {
		s += s + "-" + s // fix
	}
	return s
}

func EarlyReturn(parts []string) (s string, err error) {
outer:
	for _, part := range parts {
		for _, r := range part {
			if r == 'Z' {
				return s, errors.New("Z")
			} else if r == '7' {
				continue outer
			}
			s += string(r) // fix
		}
	}
	return s, nil
}

var counter string

func bump() string {
	counter += "i"
	return "."
}

func Ordered(n int) string {
	counter = ""
	s := ""
	for range n % 9 {
		s += counter + bump() // fix
	}
	return s
}

func Shadowed(strings []string) string {
	s := ""
	for _, part := range strings {
		s += part // fix
	}
	return s
}

func Prepending(parts []string) string {
	s := ""
	for _, part := range parts {
		s = part + s // leave
	}
	return s
}

func Captured(parts []string) (seen []int) {
	s := ""
	note := func() { seen = append(seen, len(s)) }
	for _, part := range parts {
		s += part // refuse: closure
		note()
	}
	return seen
}

func Pointed(parts []string) string {
	s := ""
	p := &s
	for _, part := range parts {
		s += part // refuse: pointer
	}
	return *p
}

func Recovered(parts []string) (s string) {
	defer func() { _ = recover() }()
	for i := range parts {
		s += parts[i+1] // refuse: named result
	}
	return s
}

func BareReturn(parts []string) (s string) {
	for _, part := range parts {
		if s += part; len(s) > 9 { // refuse: named result
			return
		}
	}
	return "short"
}

func Chopped(parts []string) string {
	s := ""
	for _, part := range parts {
		s += part // refuse: other than by appending
		s = s[:len(s)/2]
	}
	return s
}

type page struct{ text string }

func (p *page) add(parts []string) {
	for _, part := range parts {
		p.text += part // refuse: not a local variable
	}
}

type label string

func (l label) String() string { return "label" }

func Labelled(parts []string) string {
	var l label
	for _, part := range parts {
		l += label(part) // refuse: not string itself
	}
	return fmt.Sprint(l)
}

func Jumping(rows [][]string) (all []string) {
rows:
	for _, row := range rows {
		s, n := "", 0
		for _, cell := range row {
			if n++; n > 2 {
				continue rows
			}
			s += cell // refuse: a jump
		}
		all = append(all, s)
	}
	return all
}

func InOuterHeader(parts []string) (sum int) {
	for text, round := "", 0; round < 2; round++ {
		for _, part := range parts {
			text += part // fix
		}
		sum += len(text)
	}
	return sum
}

func InTypeSwitch(first string, parts []string) string {
	switch s := any(first).(type) {
	case string:
		for _, part := range parts {
			s += part // fix
		}
		return s
	}
	return ""
}

func wiped(data []byte) string {
	clear(data)
	return "."
}

func BytesChangedMeanwhile(data []byte) string {
	s := ""
	for range 2 {
		s += string(data) + wiped(data) // fix
	}
	return s
}
