// Holders leaks in each of the usual ways. All of its memory comes from one line.
package main

import (
	"bytes"
	"container/list"
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"
)

const kib, rounds = 1 << 10, 200

//go:noinline
func alloc(size int) []byte { return make([]byte, size) } // not retained

type Session struct {
	Avatar []byte
}

type Record struct {
	header []byte
	scores []int
}

type Store struct {
	orders  map[int][]byte
	records []*Record
	ranks   []*Record
}

var (
	sessions = map[string]*Session{}
	store    = &Store{orders: map[int][]byte{}}
	seen     = map[int]int{} // want retained "emptied but keeps its table" "10 entries" "deleted here"
	hooks    []func() int
	history  list.List
	lent     = map[int][]byte{}
	shelves  []map[int]int
	left     [][]byte
	right    [][]byte
	buffers  = sync.Pool{New: func() any { return new(bytes.Buffer) }}

	background, stop = context.WithCancel(context.Background())
)

func login(i int) {
	session := &Session{Avatar: alloc(40 * kib)}
	sessions[strconv.Itoa(i)] = session // want retained "main.sessions → [value] → Session.Avatar" "only grows" "main.go:18 most of it is allocated here"
}

func order(i int) {
	store.orders[i] = alloc(40 * kib) // want retained "Store.orders" "takes entries out" "deleted here" // not retained "only grows"
	if i%2 == 0 {
		delete(store.orders, i)
	}
}

func parse() {
	r := new(Record)
	r.header = alloc(64 * kib)[:16] // want retained "small slice pins a large array" "16 B of 64 KiB"
	store.records = append(store.records, r)
}

func rank() {
	scores := make([]int, 0, 4096)
	r := &Record{scores: append(scores, 1, 2)} // want retained "spare capacity" // not retained "pins"
	store.ranks = append(store.ranks, r)
}

func ask() {
	answer := make(chan int)
	go func() {
		page := alloc(32 * kib)
		answer <- len(page) // want retained "200 goroutines" "chan send" "page is declared here"
		fmt.Println(page[0])
	}()
}

func hook() {
	page := alloc(24 * kib)
	hooks = append(hooks, func() int { return len(page) }) // want retained "closure keeps" "captures page"
}

func remind() {
	note := alloc(24 * kib)
	time.AfterFunc(time.Hour, func() { fmt.Println(len(note)) }) // want retained "200 timers" "Stop each timer"
}

type key struct{}

func call() {
	with := context.WithValue(background, key{}, alloc(24*kib))
	for range 50 {
		_, cancel := context.WithCancel(with) // want retained "not cancelled" "defer cancel()"
		if len(os.Args) > 9 {
			cancel()
		}
	}
}

func note() {
	history.PushBack(alloc(24 * kib)) // want retained "only grows" // not retained "several ways"
}

func tidy(m map[int][]byte) { delete(m, -1) }

func lend(i int) {
	lent[i] = alloc(24 * kib) // want retained "cannot see all" // not retained "only grows"
	tidy(lent)
}

func shelf(i int) map[int]int {
	if i == len(shelves) {
		shelves = append(shelves, map[int]int{}) // not retained
	}
	return shelves[i]
}

func stock(i int) {
	for j := range 800 {
		shelf(0)[i<<10+j] = j // want retained "main.shelves → [element]"
	}
}

func share() {
	page := alloc(24 * kib)
	left = append(left, page)   // want retained "shared with main.right"
	right = append(right, page) // not retained
}

func render() {
	buffer := buffers.Get().(*bytes.Buffer)
	buffer.Grow(4 << 20)
	buffers.Put(buffer) // want retained "oversized buffer"
}

func main() {
	for i := range 200_000 {
		seen[i] = i
	}
	for i := range 199_990 {
		delete(seen, i)
	}
	keepAlike(0)
	dropAlike()
	popJobs()
	choose()
	refill(alloc(4 << 20))
	refill(alloc(kib))
	for i := range rounds {
		keepAlike(i)
		login(i)
		order(i)
		parse()
		rank()
		ask()
		hook()
		remind()
		call()
		note()
		lend(i)
		stock(i)
		share()
		time.Sleep(time.Millisecond)
	}
	render()
}
