// Shapes keeps memory in each way that hone knows of, and dumps its heap to the file that it is given.
package main

import (
	"container/list"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

const kib, mib = 1 << 10, 1 << 20

//go:noinline
func alloc(size int) []byte { return make([]byte, size) }

type Session struct {
	Name   string
	Avatar []byte
}

type Node struct {
	next *Node
	data [7]uintptr
}

type Tree struct {
	left, right *Tree
	leaf        []byte
}

type Blob struct{ bytes []byte }

func (b *Blob) Read([]byte) (int, error) { return len(b.bytes), nil }

type Box[T any] struct{ items []T }

type Cache struct {
	byKey map[int]*list.Element
	order list.List
}

type Server struct {
	mu    sync.Mutex
	pages [][]byte
}

type Slot struct {
	id   int
	blob []byte
}

var (
	sessions  = map[string]*Session{}
	chain     *Node
	tree      *Tree
	reader    io.Reader
	anything  []any
	queue     = make(chan *Blob, 100)
	callbacks []func() int
	method    func([]byte) (int, error)
	box       Box[*Blob]
	static    = &Blob{}
	current   atomic.Pointer[Blob]
	registry  sync.Map
	pool      sync.Pool
	cache     = &Cache{byKey: map[int]*list.Element{}}
	first     *Blob
	second    *Blob
	opaque    unsafe.Pointer
	heads     [][]byte
	words     []string
	roomy     []int64
	emptied   = map[int64]int64{}
	parent    context.Context
	lock      *sync.Mutex
	server    []*Server
	slot      *Slot
	nested    struct{ inner map[int][]byte }
	document  any
	quit      = make(chan bool)
)

func grow(depth int) *Tree {
	if depth == 0 {
		return nil
	}
	return &Tree{grow(depth - 1), grow(depth - 1), alloc(kib)}
}

func nest(depth int) any {
	if depth == 0 {
		return alloc(mib)
	}
	return map[string]any{"in": []any{nest(depth - 1)}}
}

func waiter(started *sync.WaitGroup) {
	buffer := alloc(64 * kib)
	started.Done()
	<-quit
	fmt.Println(buffer[len(os.Args)], len(buffer))
}

func sender(started *sync.WaitGroup) {
	results := make(chan *Blob)
	started.Done()
	results <- &Blob{alloc(32 * kib)}
}

//go:noinline
func await(started *sync.WaitGroup, s *Session) {
	started.Done()
	<-quit
	fmt.Println(len(s.Avatar))
}

// lender's variable is on the stack, and only the callee's pointer to it keeps it live.
func lender(started *sync.WaitGroup) {
	var own Session
	own.Avatar = alloc(2 * mib)
	await(started, &own)
}

func fill() {
	for i := range 2000 {
		sessions[strconv.Itoa(i)] = &Session{Avatar: alloc(4 * kib)}
	}
	for range 1_000_000 {
		chain = &Node{next: chain}
	}
	tree, reader, method = grow(11), &Blob{alloc(mib)}, (&Blob{alloc(mib)}).Read
	for i := range 64 {
		anything = append(anything, Blob{alloc(16 * kib)})
		queue <- &Blob{alloc(16 * kib)}
		captured := alloc(16 * kib)
		callbacks = append(callbacks, func() int { return len(captured) })
		box.items = append(box.items, &Blob{alloc(16 * kib)})
		registry.Store(i, &Blob{alloc(16 * kib)})
		pool.Put(&Blob{alloc(16 * kib)})
		cache.byKey[i] = cache.order.PushBack(&Blob{alloc(16 * kib)})
		heads = append(heads, alloc(64 * kib)[:16:16])
		words = append(words, string(alloc(16 * kib))[100:110])
		late := alloc(16 * kib)
		time.AfterFunc(time.Hour, func() { fmt.Println(len(late)) })
	}
	static.bytes, document = alloc(mib), nest(200)
	current.Store(&Blob{alloc(mib)})
	both := alloc(3 * mib)
	first, second = &Blob{both}, &Blob{both}
	opaque = unsafe.Pointer(&Blob{alloc(mib)})
	roomy = make([]int64, 1000, mib/8)
	for i := range int64(100_000) {
		emptied[i] = i
	}
	for i := range int64(99_990) {
		delete(emptied, i)
	}
	var cancel func()
	parent, cancel = context.WithCancel(context.Background())
	runtime.KeepAlive(cancel)
	for range 64 {
		_, cancel = context.WithCancel(context.WithValue(parent, Blob{}.bytes == nil, alloc(16*kib)))
		runtime.KeepAlive(cancel)
	}
	// The pointer to its first field is the shorter way to this struct, and says nothing of the rest.
	server = []*Server{{pages: [][]byte{alloc(mib)}}}
	lock = &server[0].mu
	slab := make([]Slot, 4096)
	slab[7].blob, slot = alloc(mib), &slab[100]
	nested.inner = map[int][]byte{1: alloc(mib)}
}

func main() {
	// A second collection would empty the pool.
	debug.SetGCPercent(-1)
	fill()
	var started sync.WaitGroup
	for range 32 {
		started.Add(2)
		go waiter(&started)
		go sender(&started)
	}
	started.Add(1)
	go lender(&started)
	started.Wait()
	time.Sleep(50 * time.Millisecond)
	file, err := os.Create(os.Args[1])
	if err != nil {
		panic(err)
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	// Garbage is in the dump, and must not be counted.
	for range 100 {
		alloc(64 * kib)
	}
	debug.WriteHeapDump(file.Fd())
	fmt.Println(stats.HeapAlloc, stats.HeapObjects)
	if len(os.Args) > 2 {
		fmt.Println(sessions, chain, tree, reader, anything, callbacks, method != nil, box, first, second, opaque, heads, words, roomy, lock, server, slot, nested, document)
	}
}
