package exectrace

import (
	"fmt"
	"io"

	"golang.org/x/exp/trace"
)

// batch is a run of events. The last has the error that ended the trace, which is io.EOF for a whole one.
type batch struct {
	events []trace.Event
	// tasks has the details of those events that begin or end one, since the table of their names changes as more is decoded.
	tasks []trace.Task
	taken int
	err   error
}

// decodeAhead decodes on another core, a few batches ahead. The caller must hand each batch back, and go on to the last.
func decodeAhead(content io.Reader) (full <-chan *batch, empty chan<- *batch) {
	const batches, size = 4, 1024
	filled, emptied := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		emptied <- &batch{events: make([]trace.Event, 0, size)}
	}
	go func() {
		defer close(filled)
		events, err := trace.NewReader(content)
		for isLast := false; !isLast; {
			b := <-emptied
			if b.events, b.tasks, b.taken = b.events[:0], b.tasks[:0], 0; err == nil {
				err = guarded(func() error { return b.fill(events) })
			}
			b.err, isLast = err, err != nil
			filled <- b
		}
	}()
	return filled, emptied
}

func (b *batch) fill(events *trace.Reader) error {
	for len(b.events) < cap(b.events) {
		e, err := events.ReadEvent()
		if err != nil {
			return err
		}
		if kind := e.Kind(); kind == trace.EventTaskBegin || kind == trace.EventTaskEnd {
			b.tasks = append(b.tasks, e.Task())
		}
		b.events = append(b.events, e)
	}
	return nil
}

// guarded is for calls of the library, which checks most of what it reads, and panics at some of the rest.
func guarded(call func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	return call()
}
