package types

import (
	"fmt"

	"example.com/m/kinds"
)

func Node(e *entry) string {
	return fmt.Sprintf("node %d", e.node) // format: another system
}

func Chosen(c chosen) string {
	return fmt.Sprintf("size %d", c.size) // format: another system
}

func Legacy(n legacy) string {
	return fmt.Sprintf("legacy %d", n) // format: another system
}

func Called() string {
	get := func() legacy { return 1 }
	return fmt.Sprintf("called %d", get()) // format: another system
}

func Switched(value any) string {
	switch n := value.(type) {
	case legacy:
		return fmt.Sprintf("switched %d", n) // format: another system
	case int:
		return fmt.Sprintf("plain %d", n) // format: strconv.Itoa(n)
	}
	return ""
}

func Kind(k kinds.Kind) string {
	return fmt.Sprintf("kind %v", k) // format: a method such as String
}

func Send(out *sink, text string, n int) {
	out.Write([]byte(text))       // copy: another system
	fmt.Fprintf(out, "n=%d\n", n) // format: another system
}

func Log(j *journal, n int) {
	j.Write([]byte(fmt.Sprintf("%3d", n))) // format: another system
}

func Digest(data []byte) string {
	return fmt.Sprintf("#%x", data) // format: stdhex.EncodeToString
}

func Scratch(n int) int {
	block := make([]byte, n) // pool: Go's own clear
	return len(block)
}

type (
	small   struct{ size uint64 }
	large   struct{ size int32 }
	journal struct{ kept [][]byte }
)
