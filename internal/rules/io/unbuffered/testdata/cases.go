package fixture

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
)

func writesLines(f *os.File) {
	for range 20 {
		fmt.Fprint(f, "a line") // want unbuffered-io lines=2 "bufio.Writer" "Flush"
		_, _ = f.WriteString("\n")
	}
}

func readsBytes(r io.Reader) {
	var one [1]byte
	for range 40 {
		_, _ = r.Read(one[:]) // want unbuffered-io "bufio.Reader" "1 B at most"
	}
}

func writesThroughBuffer(w *bufio.Writer) {
	for range 20 {
		_, _ = w.WriteString("a line\n") // not unbuffered-io
		_ = w.Flush()                    // not unbuffered-io
	}
}

var block = make([]byte, 64<<10)

func writesBlocks(f *os.File, data []byte) {
	for range 40 {
		_, _ = f.Write(data) // want hot-spot "a buffer would gain little" // not unbuffered-io
	}
}

type counted struct {
	file  *os.File
	bytes int
}

func (c *counted) Write(p []byte) (int, error) {
	c.bytes += len(p)
	return c.file.Write(p) // not unbuffered-io
}

// What it writes is defined by way of itself.
func dribbles(f *os.File, message []byte) {
	for body, _, _ := bytes.Cut(message, []byte(":")); len(body) > 0; body = body[1:] {
		_, _ = f.Write(body) // want unbuffered-io "assumes"
	}
}

func seeksBeforeEach(f *os.File) {
	var record [8]byte
	for i := range 20 {
		_, _ = f.Seek(int64(i)<<20, io.SeekStart)
		_, _ = f.Read(record[:]) // not unbuffered-io
	}
}

func opensForEach() {
	for range 5 {
		f, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		_, _ = f.WriteString("a line\n") // not unbuffered-io
		f.Close()
	}
}
