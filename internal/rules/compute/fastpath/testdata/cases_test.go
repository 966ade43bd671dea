package fixture

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
)

var sink int

func inputs(format string) (texts []string, values []float64, data []byte) {
	for i := range 8000 {
		texts, values, data = append(texts, fmt.Sprintf(format, i)), append(values, float64(i)+0.5), append(data, byte(i*7))
	}
	return texts, values, data
}

func BenchmarkSimple(b *testing.B) {
	texts, values, data := inputs("a plain text with the number %d in it, and nothing else")
	x, y, z := big.NewInt(123456), big.NewInt(789), big.NewInt(1000)
	for b.Loop() {
		for _, text := range texts[:250] {
			sink += len(reverse(text)) + ideographs(text)
		}
		for _, text := range texts[:1500] {
			if isImage(text) {
				sink++
			}
		}
		for range 1500 {
			sink += int(scaled(x, y, z))
		}
		sink += int(squares(values)) + len(escaped(texts[:400])) + int(mirrored(data[:3000]))
	}
}

func BenchmarkLoops(b *testing.B) {
	texts, _, _ := inputs("a plain text with the number %d in it, and nothing else")
	out, sorted, wide := make([]byte, 0, 100), make([]int, 0, 8000), make([][2]rune, 20)
	for i := range wide {
		wide[i] = [2]rune{rune(0x1100 + 0x100*i), rune(0x1150 + 0x100*i)}
	}
	for b.Loop() {
		sorted = sorted[:0]
		for i, text := range texts {
			out, sorted = quoted(out[:0], text), insert(sorted, i)
		}
		for i := range 1000 {
			sink += shifted(ten, int64(i%30)).Sign() + width(texts[i][:16], wide)
		}
	}
}

func BenchmarkLookAlikes(b *testing.B) {
	texts, values, _ := inputs("ένα <απλό> κείμενο με τον αριθμό %d")
	data := make([]byte, 200_000)
	for b.Loop() {
		mask(data, [4]byte{1, 2, 3, 4})
		for _, text := range texts[:150] {
			if sink += len(reverseGreek(text)); hasDate(text) {
				sink++
			}
		}
		sink += factorial(1000).Sign() + int(roots(values[:2000])) + len(escapedMarkup(texts[:400]))
	}
}

func BenchmarkNoRuns(b *testing.B) {
	_, _, data := inputs("%d")
	text, out := string(data), make([]byte, 3, 20_000)
	for b.Loop() {
		sink += len(widened(out, text)) + len(extended(out, 8000))
		dealt([][]byte{out, out, out}, data)
	}
}

func BenchmarkKeyed(b *testing.B) {
	_, _, data := inputs("%d")
	copy(key, data)
	for b.Loop() {
		sink += allKeyed(data)
	}
}

func BenchmarkScanners(b *testing.B) {
	text, to := strings.Repeat("plain words ", 30), []byte(nil)
	for b.Loop() {
		to = quote(to[:0], text)
		sink += len(major("v1.22.3-beta"))
	}
}
