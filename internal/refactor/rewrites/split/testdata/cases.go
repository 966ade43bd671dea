package cases

import (
	"bytes"
	"strings"
)

func Lengths(text, separator string) (sum int, last string) {
	separator = separator[:min(len(separator), 1)]
	for _, part := range strings.Split(text, separator) { // fix
		if part == "Z" {
			break
		}
		text, sum, last = "changed meanwhile", sum*3+len(part), part
	}
	return sum, last
}

func FirstNumber(text string) string {
	words := strings.Fields(text) // fix
	for _, word := range words {
		if word[0] == '7' {
			return word
		}
	}
	return ""
}

func Lines(text string) (n int) {
	for range strings.SplitAfter(text, "\n") { // fix
		n++
	}
	return n
}

func Position(text string) int {
	for i, word := range strings.Fields(text) { // refuse: the index
		if word == "key" {
			return i
		}
	}
	return -1
}

func Recovering(text string) (caught any) {
	defer func() {
		for range strings.Split(text, ",") { // refuse: which function it runs in
			caught = recover()
		}
	}()
	panic("thrown")
}

func UsedTwice(text string) (n int) {
	words := strings.Fields(text) // leave
	for range words {
		n += len(words)
	}
	return n
}

func Overwritten(data []byte) (n int) {
	for range bytes.Split(data, []byte{0}) { // leave
		clear(data)
		n++
	}
	return n
}
