package causes

import (
	"bufio"
	"bytes"
	"log"
	"log/slog"
	"os"
	"reflect"
	"sync"
	"testing"
	"time"
)

func BenchmarkMaps(b *testing.B) {
	for b.Loop() {
		indexedKeys()
		keysWithNoIndex()
		denseKeys()
		hashedKeys()
		stringKeys()
		fixedSet()
		smallSets()
		largeSet()
	}
}

func BenchmarkScratch(b *testing.B) {
	r, w, c := bytes.NewReader(nil), bufio.NewWriter(open(b, os.DevNull)), make(chan []byte, 1)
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
		growsOnSeveralLines()
		needsTheRowBefore(1000)
		heldByWhatIsReturned(func(*tree) {})
		keptAfterACheck(block[:40])
		sink += len(returnedList(50))
	}
}

func open(b *testing.B, name string) *os.File {
	f, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		b.Skip(err)
	}
	b.Cleanup(func() { f.Close() })
	return f
}

func BenchmarkOutput(b *testing.B) {
	null, zero := open(b, os.DevNull), open(b, "/dev/zero")
	plain, levelled, buffered := log.New(null, "", log.Lshortfile), slog.New(slog.NewJSONHandler(null, nil)), bufio.NewWriter(&counted{file: null})
	for b.Loop() {
		logs(plain)
		logsWithLevels(levelled)
		takesLogarithms(new(ledger))
		writesLines(null)
		readsBytes(zero)
		writesThroughBuffer(buffered)
		writesBlocks(null, block)
	}
}

func BenchmarkComputing(b *testing.B) {
	h, numbers, values := new(header), make([]int, 4000), []any{1, "a", 2}
	twins := []*station{{name: "a"}, {name: "b"}}
	for range 5 {
		twins = append(twins, twins...)
	}
	others := append([]*station{}, twins[2:]...)
	for i, s := range others {
		others[i] = new(*s)
	}
	for b.Loop() {
		readsFields(h)
		removesOneByOne(numbers)
		encodesStruct(h)
		comparesDeeply(twins[2:], others)
		switchesOnType(values)
		for range 2 {
			sink += dot(numbers, numbers) + dot(numbers, numbers) + dot(numbers, numbers)
			scrambleAll(numbers)
		}
		sink += dotWithoutChecks(numbers, numbers) + gather(numbers, numbers)
	}
}

func BenchmarkCopyingAndReflection(b *testing.B) {
	numbers, method := make([]int, 4000), reflect.ValueOf(new(ledger)).Method(0).Interface().(func(float64))
	for b.Loop() {
		insertsOneByOne(numbers)
		copiesWhatOneCallReturns(numbers)
		makesByReflection([]int(nil))
		callsReflectedMethod(method)
	}
}

func BenchmarkLocks(b *testing.B) {
	t, a := new(tally), new(account)
	var holders sync.WaitGroup
	for b.Loop() {
		for _, lock := range []sync.Locker{&ticketLock, &t.mu, a} {
			holders.Go(func() { holdFor(lock, 4*time.Millisecond) })
		}
		time.Sleep(time.Millisecond)
		for _, use := range []func(){takeTicket, func() { t.next() }, a.deposit, restock, restock, restock, uncontended} {
			holders.Go(use)
		}
		holders.Wait()
	}
}

func BenchmarkChannels(b *testing.B) {
	slow, answering, stop := &pipeline{jobs: make(chan int)}, &pipeline{make(chan int, 1), make(chan string)}, make(chan struct{})
	spare := make(chan int, 100)
	go slow.work()
	go answering.work()
	for range 4 {
		go idle(spare, stop)
	}
	for b.Loop() {
		for range 3 {
			slow.submit()
		}
		answering.ask()
		spare <- 1
		join()
	}
	close(stop)
	close(slow.jobs)
	close(answering.jobs)
}
