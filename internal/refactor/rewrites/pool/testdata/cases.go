package cases

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"sort"
	"strings"
)

// Sieve relies on getting zeros.
func Sieve(n int) (primes, room int) {
	composite := make([]bool, n*40) // fix
	for i := 2; i < len(composite); i++ {
		if !composite[i] {
			primes++
			for j := 2 * i; j < len(composite); j += i {
				composite[j] = true
			}
		}
		composite[i] = true
	}
	return primes, cap(composite)
}

func Digest(data []byte) string {
	block := make([]byte, 70_000) // fix
	n := copy(block, data)
	hash := sha256.New()
	hash.Write(reverse(block[:n+1]))
	return hex.EncodeToString(hash.Sum(nil)) + string(block[:n])
}

func reverse(data []byte) []byte {
	for i, j := 0, len(data)-1; i < j; i, j = i+1, j-1 {
		data[i], data[j] = data[j], data[i]
	}
	return data
}

func Median(numbers []int) int {
	sorted := make([]int, 0, len(numbers)) // fix
	sorted = append(sorted, numbers...)
	sort.Slice(sorted, func(i, j int) bool { return sorted[i] < sorted[j] })
	return sorted[len(sorted)/2]
}

func Rendered(words []string) string {
	var out bytes.Buffer
	for i, word := range words {
		fmt.Fprintf(&out, "%d=", i) // fix
		out.WriteString(word)
	}
	return out.String()
}

func Encoded(words []string) ([32]byte, error) {
	out := new(bytes.Buffer) // fix
	err := json.NewEncoder(out).Encode(words)
	return sha256.Sum256(out.Bytes()), err
}

func Returned(data []byte) []byte {
	block := make([]byte, len(data)) // refuse: it is returned
	copy(block, data)
	return block[:len(data)/2]
}

func ThroughHelper(data []byte) []byte {
	block := make([]byte, len(data)) // refuse: it is returned
	copy(block, data)
	return reverse(block)
}

func ThroughLibrary(data []byte) []byte {
	block := make([]byte, len(data)) // refuse: it is returned
	copy(block, data)
	trimmed := bytes.TrimSpace(block)
	return trimmed
}

func InPieces(data []byte) [][]byte {
	block := make([]byte, len(data)) // refuse: it is returned
	copy(block, data)
	return bytes.Fields(block)
}

var last []byte

func remember(data []byte) { last = data }

func Remembered(data []byte) string {
	before := string(last)
	block := make([]byte, len(data)) // refuse: it is stored
	copy(block, data)
	remember(block)
	return before
}

func Element(n int) int {
	counts := make([]int, n+3) // refuse: it is stored
	kept = &counts[0]
	return *kept
}

var kept *int

func toWriter(w io.Writer, n int) {
	block := make([]byte, n) // refuse: may keep it
	w.Write(block)
}

func InGoroutine(n int) int {
	block, done := make([]byte, n+3), make(chan int) // refuse: a new goroutine
	go func() { done <- len(block) }()
	return <-done
}

func NamedResult(n int) (out []byte) {
	block := make([]byte, n+3) // refuse: it is returned
	out = block
	return
}

func InLoop(sizes []int) (n int) {
	for _, size := range sizes {
		block := make([]byte, size+3) // refuse: in a loop
		n += len(block)
	}
	return n
}

func Strings(words []string) string {
	spaced := make([]string, 2*len(words)+1) // fix
	for i, word := range words {
		spaced[len(spaced)-1-2*i] += word
	}
	return strings.Join(spaced, "-")
}

func Cloned(data []byte) []byte {
	block := make([]byte, len(data)) // fix
	copy(block, data)
	return bytes.Clone(reverse(block))
}

func ClonedBuffer(s string) []byte {
	var out bytes.Buffer
	out.WriteString(s) // refuse: bytes.Clone
	return bytes.Clone(out.Bytes())
}

func BufferBytes(s string) []byte {
	var out bytes.Buffer
	out.WriteString(s) // refuse: it is returned
	return out.Bytes()
}

func BufferIsNil(s string) bool {
	var out bytes.Buffer
	out.WriteString(s) // refuse: it is compared
	return out.Bytes() == nil
}

func BufferRoom(s string) int {
	out := bytes.NewBuffer(nil)
	out.WriteString(s) // refuse: out.Cap
	return out.Cap()
}

func asReader(s string) io.Reader {
	out := &bytes.Buffer{}
	out.WriteString(s) // refuse: it is returned
	return out
}
