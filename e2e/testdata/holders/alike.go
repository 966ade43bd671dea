package main

import (
	"container/list"
	"reflect"
	"sync"
)

// Most of these only look like the leaks in main.go.

const piece = 24 * kib

type (
	Log     struct{ lines [][]byte }
	Batch   struct{ pages map[int][]byte }
	View    struct{ pages map[int][]byte }
	Index   struct{ pages map[int][]byte }
	Given   struct{ pages map[int][]byte }
	Table   struct{ sync.Map }
	Backlog struct{ list.List }
	Twin    struct{ pages map[int][]byte }
	Other   struct{ pages map[int][]byte }
	Job     struct{ data []byte }
)

var (
	journal   Log
	batch     = &Batch{pages: map[int][]byte{}}
	index     = &Index{pages: map[int][]byte{}}
	source    = map[int][]byte{}
	view      = View{source}
	given     = Given{pagesOf()}
	table     Table
	backlog   Backlog
	bounded   map[int][]byte
	reflected = map[int][]byte{}
	byValue   sync.Map
	slots     [][]byte
	groups    = map[int]map[int][]byte{}
	jobs      []*Job
	line      []byte
	chosen    *Job
	twin      = Twin{pages: map[int][]byte{}}
)

func (l *Log) reset() { *l = Log{} }

func pagesOf() map[int][]byte { return map[int][]byte{} }

func release(all [][]byte, i int) { all[i] = nil }

func keepAlike(i int) {
	if bounded == nil || len(bounded) > rounds {
		bounded = map[int][]byte{}
	}
	if _, ok := groups[i%2]; !ok {
		groups[i%2] = map[int][]byte{}
	}
	groups[i%2][i] = alloc(piece)                       // want retained "summed over all" "only grows"
	bounded[i] = alloc(piece)                           // want retained "replaces it" // not retained "only grows"
	journal.lines = append(journal.lines, alloc(piece)) // want retained "struct that has it is replaced" // not retained "only grows"
	batch.pages[i] = alloc(piece)                       // want retained "what it is a part of" // not retained "only grows"
	index.pages[i] = alloc(piece)                       // want retained "replaces it" // not retained "only grows"
	view.pages[i] = alloc(piece)                        // not retained "only grows"
	given.pages[i] = alloc(piece)                       // want retained "comes from other code" // not retained "only grows"
	twin.pages[i] = alloc(piece)                        // want retained "is converted" // not retained "only grows"
	reflected[i] = alloc(piece)                         // want retained "cannot see all" // not retained "only grows"
	slots = append(slots, alloc(piece))                 // want retained "may be cleared" // not retained "only grows"
	byValue.Store(i, alloc(piece))                      // want retained "cannot see all" // not retained "only grows"
	table.Map.Store(i, alloc(piece))                    // want retained "cannot see all" // not retained "only grows"
	backlog.List.PushBack(alloc(piece))                 // want retained "Backlog.List" // not retained "several ways"
}

func dropAlike() {
	journal.reset()
	batch = &Batch{pages: map[int][]byte{}}
	index.pages = map[int][]byte{}
	delete(source, 0)
	reflect.ValueOf(reflected).Clear()
	release(slots, 0)
	forget := byValue.Delete
	forget(0)
	table.Delete(0)
	delete(Other(twin).pages, 0)
}

func popJobs() {
	for range rounds {
		jobs = append(jobs, &Job{alloc(piece)})
	}
	jobs = jobs[:1] // want retained "has 1 entry" "still points to 200 objects" "Clear each element"
}

func choose() {
	all := make([]Job, 200*kib)
	chosen = &all[kib] // want retained "pointer to one element"
}

func refill(text []byte) {
	line = append(line[:0], text...) // want retained "used again" // not retained "pins"
}
