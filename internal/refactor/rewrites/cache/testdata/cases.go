package cases

import (
	"errors"
	"strings"
)

// paths counts those through a grid.
func paths(rows, columns int) int {
	if rows == 0 || columns == 0 {
		return 1
	}
	return paths(rows-1, columns) + paths(rows, columns-1) // fix
}

func Paths(a, b uint8) int { return paths(int(a%8), int(b%8)) }

var errEmpty = errors.New("empty")

func shouted(word string) (string, error) {
	if word == "" {
		return "", errEmpty
	}
	return strings.Repeat(strings.ToUpper(word), 2), nil
}

func Shouted(words []string) (length int, err error) {
	for _, word := range words {
		var loud string
		loud, err = shouted(word) // fix
		length += len(loud)
	}
	return length, err
}

func ones(b byte) (n int) {
	for ; b > 0; b >>= 1 {
		n += int(b & 1)
	}
	return n
}

func Ones(data []byte) (sum int) {
	for _, b := range data {
		sum += ones(b) // fix
	}
	return sum
}

var calls int

func counted(n int) int {
	calls++
	return n
}

func Counted(n int) int {
	return counted(n) // refuse: more than compute
}

var factor = 2

func scaled(n int) int { return n * factor }

func Scaled(n int) int {
	factor = n % 3
	return scaled(7) // refuse: factor, which changes
}

func fields(text string) []string { return strings.Fields(text) }

func Fields(text string) []string {
	return fields(text) // refuse: would share a result
}

func inverse(x float64) float64 { return 1 / x }

func Inverse(x float64) float64 {
	return inverse(x) // refuse: not all integers
}

func Upper(text string) string {
	return strings.ToUpper(text) // leave
}
