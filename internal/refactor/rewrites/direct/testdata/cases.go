package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
)

func Records(data []byte, size uint8) (sum int, end error) {
	input := bytes.NewReader(data)
	var record [8]byte
	for range 50 {
		n, err := io.ReadFull(input, record[:size%9]) // fix
		if sum += n + int(record[0]); err != nil {
			return sum, err
		}
	}
	return sum, nil
}

// An empty buffer must not reach Read, which would forget the last rune, or report the end.
func Unread(text string, buf []byte) (int, error, error) {
	input := strings.NewReader(text)
	input.ReadRune()
	if n, err := io.ReadFull(input, buf); err != nil { // fix
		return n, err, input.UnreadRune()
	}
	err := input.UnreadRune()
	return -1, nil, err
}

func Drained(data, buf []byte) (n int, err, unread error) {
	var input bytes.Buffer
	input.Write(data)
	n, err = io.ReadFull(&input, buf) // fix
	return n, err, input.UnreadByte()
}

func AtLeast(text string, buf []byte, least int) (int, error) {
	return io.ReadAtLeast(strings.NewReader(text), buf, least) // fix
}

func Header(data []byte) (kind [2]byte, size [3]byte, err error) {
	input := bytes.NewReader(data)
	if _, err := io.ReadFull(input, kind[:]); err != nil { // fix
		return kind, size, err
	}
	_, err = io.ReadFull(input, size[:])
	return
}

// trickle gives short reads, and an error together with its last bytes.
type trickle struct {
	rest []byte
	end  error
}

func (t *trickle) Read(p []byte) (int, error) {
	n := copy(p[:min(len(p), 2)], t.rest)
	if t.rest = t.rest[n:]; len(t.rest) == 0 {
		return n, t.end
	}
	return n, nil
}

func Trickled(data, buf []byte, breaks bool) (int, error) {
	input := &trickle{data, io.EOF}
	if breaks {
		input.end = errors.New("broken")
	}
	n := len(buf)
	{
		n, err := io.ReadFull(input, buf[:n]) // fix
		return n, err
	}
}

func Missing(buf []byte) {
	var input *bytes.Reader
	io.ReadFull(input, buf) // fix
}

func Written(text string) int {
	var out strings.Builder
	io.WriteString(&out, text) // fix
	input := strings.NewReader(text)
	io.Copy(&out, input) // fix
	return out.Len()
}

func Unknown(data, buf []byte) (int, error) {
	return func(input io.Reader) (int, error) {
		return io.ReadFull(input, buf) // leave
	}(bytes.NewReader(data))
}

func Printed(data, buf []byte) string {
	return fmt.Sprint(io.ReadFull(bytes.NewReader(data), buf)) // refuse: not a statement of its own
}

func Deferred(data, buf []byte) {
	defer io.ReadFull(bytes.NewReader(data), buf) // refuse: not a statement of its own
	clear(data)
}

func Swapped(a, b, buf []byte) (int, error) {
	input := bytes.NewReader(a)
	swap := func() []byte { input = bytes.NewReader(b); return buf }
	return io.ReadFull(input, swap()) // refuse: might change another
}

type nosy struct{}

func (*nosy) Read(p []byte) (int, error) {
	_, file, _, _ := runtime.Caller(1)
	return copy(p, file), io.EOF
}

func Nosy(buf []byte) (int, error) {
	return io.ReadFull(new(nosy), buf) // refuse: runtime.Caller
}

func Trailer(data, first, second []byte) (error, error) {
	input := bytes.NewReader(data)
	_, early := io.ReadFull(input, first) // fix
	_, late := io.ReadFull(input, second)
	return early, late
}

func Masked(text string, buf []byte, least int) (int, error) {
	return io.ReadAtLeast(strings.NewReader(text), buf, least&3) // fix
}

func redirected(out *struct{ *bytes.Buffer }, other *bytes.Buffer) {
	defer io.WriteString(out, "end") // refuse: go or defer
	out.Buffer = other
}
