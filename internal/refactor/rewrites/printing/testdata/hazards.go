package cases

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
)

type cell struct{ row, column string }

func (c *cell) transpose() bool {
	c.row, c.column = c.column, c.row
	return true
}

func ChangedLater(row, column string) (string, bool) {
	c := &cell{row, column}
	return fmt.Sprintf("%s:%s", c.row, c.column), c.transpose() // refuse: in the same statement
}

func blank(data []byte) bool {
	clear(data)
	return true
}

func BytesChangedLater(data []byte) (string, bool) {
	return fmt.Sprintf("<%s>", data), blank(data) // refuse: in the same statement
}

func BufferChangedLater(data []byte) (string, bool) {
	return fmt.Sprintf("<%s>", bytes.TrimSpace(data)), blank(data) // refuse: in the same statement
}

func ChangedByRecursion(text string, again bool) (string, int) {
	if !again {
		return "", 0
	}
	names := [1]string{text}
	return fmt.Sprintf("<%s>", names[0]), copy(names[:], none()) // refuse: in the same statement
}

func none() []string {
	if false {
		ChangedByRecursion("", false)
	}
	return []string{"none"}
}

func SettledBeside(name string, data []byte) (string, bool) {
	return fmt.Sprintf("<%s>", name), blank(data) // fix
}

func OverItsOwnInput(data []byte) string {
	out := *bytes.NewBuffer(data[:0])
	fmt.Fprintf(&out, "#%d", data[0]) // refuse: might see or interrupt
	return out.String()
}

func BytesIntoOwnBuffer(data []byte) string {
	var out bytes.Buffer
	fmt.Fprintf(&out, "#%d", data[0]) // fix
	return out.String()
}

func SystemFormat(dir, name string) string {
	return fmt.Sprintf("%s"+string(os.PathSeparator)+"%s", dir, name) // refuse: another system
}

type audited struct{ callers []string }

func (a *audited) Write(p []byte) (int, error) {
	pc, _, _, _ := runtime.Caller(1)
	a.callers = append(a.callers, runtime.FuncForPC(pc).Name())
	return len(p), nil
}

func Audited(n int) bool {
	a := &audited{}
	a.Write([]byte(fmt.Sprintf("%3d", n))) // refuse: looks at its caller
	return strings.HasSuffix(a.callers[0], "Audited")
}

func ChangedByLoopBody(name string) (text string) {
	once := func(yield func() bool) {
		text, _ = fmt.Sprintf("<%s>", name), yield() // refuse: in the same statement
	}
	for range once {
		name = "changed"
	}
	return text
}

type relay struct{ next io.Writer }

func (r *relay) Write(p []byte) (int, error) { return r.next.Write(p) }

func Relayed(n int) [][]byte {
	h := &hoarder{}
	r := &relay{h}
	r.Write([]byte(fmt.Sprintf("%3d", n))) // refuse: reuses its buffer
	return h.kept
}

func ChangedEarlier(row, column string) (bool, string) {
	c := &cell{row, column}
	return c.transpose(), fmt.Sprintf("%s:%s", c.row, c.column) // fix
}

func ChangedInTarget(row, column string) map[bool]string {
	c, names := &cell{row, column}, map[bool]string{}
	names[c.transpose()] += fmt.Sprintf("%s:%s", c.row, c.column) // fix
	return names
}

func Detached(page string) string {
	return fmt.Sprint(page[:len(page)/9]) // refuse: keep all of its string
}
