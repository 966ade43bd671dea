package cases

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"text/template"
)

func PastItsEnd(s string) string {
	var out bytes.Buffer
	out.Grow(len(s) + 4) // refuse: could tell a used buffer
	out.WriteString(s)
	return hex.EncodeToString(out.Bytes()[:len(s)+4])
}

func widened[S ~[]byte](s S, n int) S { return s[:n] }

func PastItsEndInGenericCode(s string) string {
	var out bytes.Buffer
	out.Grow(len(s) + 4) // refuse: could tell a used buffer
	out.WriteString(s)
	return hex.EncodeToString(widened(out.Bytes(), len(s)+4))
}

func FromLiteral(s string) string {
	out := bytes.Buffer{}
	out.WriteString(s) // fix
	io.Copy(&out, strings.NewReader(s))
	return out.String()
}

func NullIfEmpty(s string) string {
	var text strings.Builder
	var out bytes.Buffer
	out.WriteString(s) // refuse: could tell a used buffer
	json.NewEncoder(&text).Encode(out.Bytes())
	return text.String()
}

func Adopting(data []byte) int {
	out := new(bytes.Buffer) // refuse: other storage
	*out = *bytes.NewBuffer(data)
	return out.Len()
}

type rawError []byte

func (e rawError) Error() string { return string(e) }

func AsError(s string) error {
	var out bytes.Buffer
	out.WriteString(s) // refuse: it is returned
	return rawError(out.Bytes())
}

func Iterated(data []byte) (words [][]byte) {
	block := make([]byte, len(data)) // refuse: outlive the call
	copy(block, data)
	for word := range bytes.FieldsSeq(block) {
		words = append(words, word)
	}
	return words
}

func IteratedAndCopied(data []byte) (words []string) {
	block := make([]byte, len(data)) // fix
	copy(block, data)
	for word := range bytes.FieldsSeq(block) {
		words = append(words, string(word))
	}
	return words
}

func InIteratorsBody(text string) int {
	lengths := make([]int, len(text)+1) // fix
	for word := range strings.FieldsSeq(text) {
		lengths[len(word)]++
	}
	return slices.Max(lengths)
}

var anyByte = regexp.MustCompile(`.`)

func ShownToCallback(data []byte) (found [][]byte) {
	block := make([]byte, len(data)) // refuse: may keep it
	copy(block, data)
	anyByte.ReplaceAllFunc(block, func(match []byte) []byte {
		found = append(found, match)
		return nil
	})
	return found
}

type verbatim struct{ text []byte }

func (v *verbatim) UnmarshalJSON(text []byte) error {
	v.text = text
	return nil
}

func ShownToDecoder(s string) []byte {
	block := make([]byte, len(s)) // refuse: may keep it
	copy(block, s)
	var v verbatim
	json.Unmarshal(block, &v)
	return v.text
}

type level int

func (l level) IsHigh() bool { return l > 9 }

func DecodedPlainly(s string) bool {
	var n level
	block := make([]byte, len(s)) // fix
	copy(block, s)
	json.Unmarshal(block, &n)
	return n.IsHigh()
}

func shownToTemplate(page *template.Template, n int) {
	block := make([]byte, n) // refuse: may keep it
	page.Execute(io.Discard, block)
}

func copiedTo(w io.Writer, s string) {
	var out bytes.Buffer
	out.WriteString(s) // refuse: hands it to a reader or writer
	io.Copy(w, &out)
}

func encodedTo(w io.Writer, n int) {
	block := make([]byte, n) // refuse: may keep it
	binary.Write(w, binary.BigEndian, block)
}

func decoder(n int) io.Reader {
	block := make([]byte, n) // refuse: it is returned
	return hex.NewDecoder(bytes.NewReader(block))
}

func number(data []byte) *big.Int {
	numbers := make([]big.Int, len(data)+1) // refuse: it is returned
	return numbers[0].SetBytes(data)
}

func summed(n int) []byte {
	block := make([]byte, 0, n) // refuse: it is returned
	return sha256.New().Sum(block)
}

type tattler []byte

func (t tattler) String() string {
	last = t
	return ""
}

func printed[T any](value T) string { return fmt.Sprint(value) }

func printedInGenericCode(n int) string {
	block := make([]byte, n) // refuse: may keep it
	return printed(tattler(block))
}

func NegativeRoom(n int) int {
	list := make([]int, 0, n) // fix
	return cap(list)
}

func SortedCopy(numbers []int) []int {
	scratch := make([]int, len(numbers)) // fix
	copy(scratch, numbers)
	slices.Sort(scratch)
	return slices.Clone(scratch)
}

func ShallowCopy(n int) [][]byte {
	block := make([]byte, n+3) // refuse: it is returned
	return slices.Clone([][]byte{block})
}
