package causes

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math"
	"os"
	"reflect"
)

func logs(logger *log.Logger) {
	for i := range 4 {
		logger.Printf("station %v has %d", stations[i], i+1000) // want logging "log.(*Logger).Printf" "caller's file" // not boxing // not unbuffered-io
	}
}

func logsWithLevels(logger *slog.Logger) {
	for i := range 8 {
		logger.Info("arrived", // want logging "slog"
			"train", fmt.Sprint("T", i)) // not formatting
	}
}

type ledger struct{ total float64 }

// Log is no logger.
func (l *ledger) Log(x float64) { l.total += math.Log(x) } // not logging

func takesLogarithms(l *ledger) {
	for i := range 500 {
		l.Log(float64(i + 1)) // not logging
	}
}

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

type header struct {
	Kind, Length, Flags, Sum uint32
	Times                    [8]int64
}

func readsFields(h any) {
	for range 20 {
		value := reflect.ValueOf(h).Elem()
		sink += int(value.FieldByName("Sum").Uint()) // want reflection "FieldByName" "once for each type"
		sink += int(value.FieldByName("Flags").Uint())
	}
}

func makesByReflection(like any) {
	for range 4 {
		sink += reflect.MakeSlice(reflect.TypeOf(like), 1000, 1000).Len() // want reflection "would have to allocate"
	}
}

func callsReflectedMethod(log func(float64)) {
	for range 100 {
		log(2) // want reflection "was made by package reflect"
	}
}

func encodesStruct(h *header) {
	for range 20 {
		_, _ = binary.Encode(block, binary.BigEndian, h) // want reflection? // not logging
	}
}

func comparesDeeply(a, b []*station) {
	if reflect.DeepEqual(a, b) { // want reflection "slices.Equal"
		sink++
	}
}

func switchesOnType(values []any) {
	for range 1000 {
		for _, value := range values {
			if n, ok := value.(int); ok { // not reflection
				sink += n
			}
		}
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
