package fixture

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	page, c, m, h, list, p := []byte("a page"), make(chan *point, 1), map[int]*point{0: nil}, new(holder), make([]*point, 1), new(point)
	empty := strings.NewReader("")
	onward, reader, writer := &forwarder{io.Discard}, bufio.NewReader(empty), bufio.NewWriter(io.Discard)
	b.ResetTimer()
	for i := range b.N {
		throughTwoCalls(i)
		twoTinyObjects(i)
		everySecond(i)
		inlinedConstructor(page)
		inlinedConstructorThatStays(page)
		escapesAtOneCallSite(i)
		sinkPoint = returned(i)
		nested(i)
		sinkPoint = returnsAVariadicCall()
		generic(i)
		coldBranch(i)
		sinkPoint = alsoReturned(i)
		sinkBytes = alsoSliced(empty, 64)
		sinkPoint = namedResult(i)
		sinkPoint, _ = onlyInNamedResults(i)
		sinkPoint = literalWithNamedResult(i)
		interfaceAtSecondCall(empty)
		sinkAny = newBuffer()
		recurses(p, 1)
		copiedInto(list, i)
		madeOnceInALoop(i)
		publishes(i)
		filledInABranch(empty, i)
		onlyContentEscapes(i)
		sent(c, i)
		intoMap(m, i)
		h.set(i)
		appended(list, i)
		outlivesLoop(i)
		callback(func(*point) {}, i)
		freshError()
		escapingSlice(100)
		changedInABranch(i)
		throughSeveralKinds(shapes[i&1], i)
		throughALibrary(empty)
		twoWays(empty, io.Discard)
		passedOnByTheOnlyKind(onward)
		throughBuffers(reader, writer)
		sinkBytes = onlyItsBytesAreReturned(nil)
		sinkBytes = takesStorageAlready(nil, 100)
	}
}
