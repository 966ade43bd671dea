package fixture

import (
	"bufio"
	"bytes"
	"io"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	r, w, c := bytes.NewReader(nil), bufio.NewWriter(io.Discard), make(chan []byte, 1)
	for b.Loop() {
		twoTables(1000)
		readBuffer(r)
		sizedMap(100)
		droppedBuffer(w)
		droppedReader(r)
		fieldsOfDroppedStruct()
		kept = returnedBuffer(r)
		kept = returnedBytes()
		givenAway(global{})
		sentAway(r, c)
		needsTheRowBefore(1000)
		heldByWhatIsReturned(func(*tree) {})
		keptThroughARangeVariable()
		keptThroughALocalPointer()
		kept = keptByAHelper(r)
		returnedAndInlined(1000)
		kept = oneOfTwoIsReturned(8000)
		allInUseAtOnce(1000)
		keptThroughAResult()
	}
}
