package text

import (
	"bytes"
	"fmt"
	"strings"
	"unsafe"
)

func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func Bracket(out *bytes.Buffer) {
	held := view(out.Bytes())
	out.Reset()
	fmt.Fprintf(out, "[%s]", held) // format: share its bytes
}

func IntoNewBuffer(name string) string {
	var out bytes.Buffer
	fmt.Fprintf(&out, "[%s]", name) // format: out.WriteString(name)
	return out.String()
}

func Joined(first string, data []byte) string {
	return fmt.Sprintf("%s%s", first, view(data)) // format: share its bytes
}

func Labelled(data []byte) string {
	return fmt.Sprintf("=%s", view(data)) // format: "=" + view(data)
}

func blank(data []byte) int {
	clear(data)
	return len(data)
}

func Quoted(text string, data []byte) string {
	return fmt.Sprintf("%q %d", text, blank(data)) // format: share its bytes
}

func Beside(text string, data []byte) (string, int) {
	return fmt.Sprintf("=%s", text), blank(data) // format: in the same statement
}

func Words(data []byte) (n int) {
	for range strings.Fields(view(data)) { // split: share its bytes
		n += blank(data)
	}
	return n
}

func Counted(text string) (n int) {
	for _, word := range strings.Fields(text) { // split: FieldsSeq
		n += len(word)
	}
	return n
}
