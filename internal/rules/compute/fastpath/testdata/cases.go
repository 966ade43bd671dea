// fixture: bench -benchtime=50ms

package fixture

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func reverse(text string) string {
	runes := []rune(text) // want fast-path "all ASCII" "like the benchmark's"
	slices.Reverse(runes)
	return string(runes)
}

func ideographs(text string) (n int) {
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hangul) { // want fast-path "got ASCII in 100%"
			n++
		}
	}
	return n
}

func scaled(a, b, c *big.Int) int64 {
	product := new(big.Int).Mul(a, b) // want fast-path "math/big" "int64"
	return product.Quo(product, c).Int64()
}

func squares(values []float64) (sum float64) {
	for _, v := range values {
		sum += math.Pow(v, 2) // want fast-path "always 2"
	}
	return sum
}

func escape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if text[i] == '<' {
			out.WriteString("&lt;")
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

func escaped(texts []string) (last string) {
	for _, text := range texts {
		last = escape(text) // want fast-path "equal to the one that it got"
	}
	return last
}

func mirror(b byte) (out byte) {
	for range 3 * 8 {
		out, b = out<<1|b&1, b>>1|b<<7
	}
	return out
}

func mirrored(data []byte) (sum byte) {
	for _, b := range data {
		sum += mirror(b) // want fast-path "all 256 results"
	}
	return sum
}

var (
	image = regexp.MustCompile(`\.(png|jpg)$`)
	date  = regexp.MustCompile(`\b\d+(st|nd|th) of \w+ing\b`)
)

func isImage(name string) bool {
	return image.MatchString(name) // want fast-path "fixed text" "strings.HasSuffix"
}

var version = regexp.MustCompile(`^v?(\d+)(\.\d+)?(\.\d+)?(-[a-z]+)?$`)

func major(text string) string {
	return version.FindStringSubmatch(text)[1] // want fast-path "one after another"
}

func quote(to []byte, text string) []byte {
	for i := 0; i < len(text); {
		if b := text[i]; b < utf8.RuneSelf && b != '"' {
			to = append(to, b) // want fast-path "only copy one character"
			i++
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		to = append(append(to, '\\'), text[i:i+size]...)
		i += size
	}
	return to
}

func hasDate(text string) bool {
	return date.MatchString(text) // not fast-path
}

func reverseGreek(text string) string { // not fast-path
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

func factorial(n int64) *big.Int { // not fast-path
	product := big.NewInt(1)
	for i := range n {
		product.Mul(product, big.NewInt(i+1))
	}
	return product
}

func roots(values []float64) (sum float64) { // not fast-path
	for _, v := range values {
		sum += math.Pow(v, v/1000)
	}
	return sum
}

func escapedMarkup(texts []string) (last string) { // not fast-path
	for _, text := range texts {
		last = escape(text)
	}
	return last
}

func quoted(out []byte, text string) []byte {
	for i := range len(text) {
		c := text[i]
		if c == '"' {
			out = append(out, '\\')
		}
		out = append(out, c) // want fast-path "only copy one character" "unchanged run"
	}
	return out
}

var ten = big.NewInt(10)

func shifted(n *big.Int, digits int64) *big.Int {
	scale := new(big.Int).Exp(ten, big.NewInt(digits), nil) // want fast-path "below 32" "table"
	return scale.Mul(scale, n)
}

func insert(sorted []int, v int) []int {
	at, _ := slices.BinarySearch(sorted, v) // want fast-path "nearly always the end"
	sorted = append(sorted, 0)
	copy(sorted[at+1:], sorted[at:])
	sorted[at] = v
	return sorted
}

func inRanges(r rune, ranges [][2]rune) bool {
	for _, span := range ranges {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

func width(text string, wide [][2]rune) (n int) {
	for _, r := range text {
		if n++; inRanges(r, wide) { // want fast-path "only r varies" "ASCII first"
			n++
		}
	}
	return n
}

func mask(data []byte, key [4]byte) {
	for i := range data {
		data[i] ^= key[i&3] // want hot-spot "eight bytes at a time" "200,000 passes"
	}
}

// What is copied makes no runs.
func widened(out []byte, text string) []byte { // not fast-path
	for i := range len(text) {
		out = append(out, text[i])
		out = append(out, 0)
	}
	return out
}

func dealt(lanes [][]byte, data []byte) { // not fast-path
	for i, c := range data {
		lanes[i%3] = append(lanes[i%3], c)
	}
}

// It copies what it has just written.
func extended(out []byte, n int) []byte { // not fast-path
	for i := 0; i < n; i++ {
		out = append(out, out[i])
	}
	return out
}

var key = make([]byte, 16)

func keyed(c byte) byte {
	for _, k := range key {
		c = c*3 ^ k
	}
	return c
}

func allKeyed(data []byte) (sum int) {
	for _, c := range data {
		sum += int(keyed(c)) // want fast-path "whenever key changes"
	}
	return sum
}
