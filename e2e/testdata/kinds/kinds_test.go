package kinds

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func BenchmarkEscapes(b *testing.B) {
	page, c, m, h, list, p := []byte("a page"), make(chan *point, 1), map[int]*point{0: nil}, new(holder), make([]*point, 1), new(point)
	empty, numbers := strings.NewReader(""), []int{1, 2}
	sequence := slices.Values(numbers)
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
		generic(i)
		coldBranch(i)
		sinkPoint = alsoReturned(i)
		sinkBytes = alsoSliced(empty, 64)
		sinkPoint = namedResult(i)
		sinkPoint, _ = onlyInNamedResults(i)
		sinkPoint = literalWithNamedResult(i)
		interfaceAtSecondCall(empty)
		sinkAny = newBuffer()
		rangesOver(sequence)
		rangesOverInlined(numbers)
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
		boxed(i)
		boxedSmall(i)
		boxedStruct(i)
		boxedForFmt(io.Discard, "name", i)
		closures(i)
		closureThatStays(i)
		methodValue(p)
	}
}

func BenchmarkData(b *testing.B) {
	long, words := strings.Repeat("x", 33), slices.Repeat([]string{"word"}, 100)
	longBytes, runes, i := []byte(long), []rune(long), 0
	for b.Loop() {
		variableSize(100)
		variableSizeThatFits(32)
		escapingSlice(100)
		tooLargeSlice(i)
		tooLargeVariable(i)
		sinkBytes, _ = tooLargeAndReturned()
		setByReflection(longBytes)
		formatsAnything("constant")
		longJoin(long, long)
		escapingJoin("a", "b")
		joinInLoop(words)
		conversions(io.Discard, long, longBytes)
		growSlice(words)
		growBuilder(words)
		growMap(100)
		growLargeMap(3000)
		growMapByLaterCount(words)
		runesToString(runes)
		formatting("name", i)
		library("a,b,c", i)
		constantSetup("name")
		variableSetup("a|b")
		setupOnce()
		i++
	}
}

func BenchmarkHarness(b *testing.B) {
	sinkBytes = make([]byte, 1<<20) // want harness "before the benchmark's loop" "ResetTimer"
	for i := 0; i < b.N; i++ {
		lookup(strconv.Itoa(i + 1000)) // want harness allocs=1 "benchmark's own work" "safe only if"
		keepAny(i + 1000)              // want boxing allocs=1 "passed to kinds.keepAny"
	}
}
