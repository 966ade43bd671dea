package cases

import (
	"bytes"
	"fmt"
	"io"
)

type window struct {
	room [4]byte
	view []byte
}

type badWindow struct{ w *window }

func (e badWindow) Error() string { return fmt.Sprint(e.w.view) }

func PointsIntoItself(b byte) error {
	var w window // leave
	w.view = w.room[:]
	if b > 0 {
		w.room[0] = b
		return badWindow{&w}
	}
	return nil
}

func SeenThroughReader(b byte) (byte, error) {
	var raw [1]byte // refuse: points to the original
	r := bytes.NewReader(raw[:])
	if b > 0 {
		raw[0] = b
		first, _ := r.ReadByte()
		return first, fmt.Errorf("%v", &raw)
	}
	return 0, nil
}

func AppendedTo(b byte) byte {
	var raw [4]byte // refuse: goes on after the branch
	if b > 0 {
		fmt.Fprint(io.Discard, append(raw[:0], b))
	}
	return raw[0]
}
