package write

import (
	"fmt"
	"io"

	"example.com/m/lib"
)

func Direct(q *lib.Queue, n int) {
	q.Write([]byte(fmt.Sprintf("%3d", n))) // format: reuses its buffer
}

func Dynamic(w io.Writer, n int) {
	w.Write([]byte(fmt.Sprintf("%3d", n))) // format: reuses its buffer
}
