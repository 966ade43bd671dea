package honecall

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// MostMarks bounds the numbers that Reach takes.
const MostMarks = 1 << 14

var marks struct {
	passed [MostMarks]atomic.Bool
	sync.Mutex
	fresh []int
}

// Reach notes that a statement is about to run.
func Reach(mark int) {
	if !marks.passed[mark].Load() && !marks.passed[mark].Swap(true) {
		marks.Lock()
		defer marks.Unlock()
		marks.fresh = append(marks.fresh, mark)
	}
}

type driver struct {
	Table
	Script
	// writing guards out, which the watch also writes to.
	writing sync.Mutex
	out     *json.Encoder
	// began is when the call at hand did, or nil between calls.
	began atomic.Pointer[time.Time]
}

// Drive carries out the script that the environment names, writes an Outcome as each call ends, and exits.
func Drive(table Table) {
	d := &driver{Table: table, out: json.NewEncoder(must(os.Create(os.Getenv(OutcomesVariable))))}
	must(0, json.Unmarshal(must(os.ReadFile(os.Getenv(ScriptVariable))), &d.Script))
	// The package was initialised among its own files, and has no more business there.
	must(0, os.Chdir(filepath.Dir(os.Getenv(ScriptVariable))))
	for _, name := range d.Allowed {
		d.types[name] = d.added[name]
	}
	debug.SetMaxStack(int(d.MostBytes / 2))
	go d.watch()
	for _, sequence := range d.Sequences {
		d.run(sequence)
	}
	os.Exit(0)
}

// watch ends the process if a call passes a limit.
func (d *driver) watch() {
	const often = 5 * time.Millisecond
	for range time.Tick(often) {
		if began := d.began.Load(); began != nil {
			d.checkMemory(bytesOf("/memory/classes/heap/objects:bytes"))
			if time.Since(*began) > d.Patience {
				d.stop("it did not end in " + d.Patience.String())
			}
		}
	}
}

// OverMemory begins the reason for stopping a call that took too much.
const OverMemory = "it took over"

func bytesOf(metric string) uint64 {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func (d *driver) checkMemory(used uint64) {
	if used > d.MostBytes {
		d.stop(fmt.Sprintf("%s %d MiB", OverMemory, d.MostBytes>>20))
	}
}

func (d *driver) stop(why string) {
	d.writing.Lock()
	must(0, d.out.Encode(Outcome{Stopped: why}))
	os.Exit(0)
}

// state is what one sequence keeps between its calls.
type state struct {
	receiver reflect.Value
	results  [][]reflect.Value
	// last is the function that was called before.
	last string
}

func (d *driver) run(sequence []Call) {
	var s state
	for i, call := range sequence {
		outcome := d.call(&s, call, i == len(sequence)-1)
		marks.Lock()
		outcome.Reached, marks.fresh = marks.fresh, nil
		marks.Unlock()
		d.writing.Lock()
		must(0, d.out.Encode(outcome))
		d.writing.Unlock()
	}
}

func (d *driver) call(s *state, call Call, isLast bool) (outcome Outcome) {
	began := time.Now()
	d.began.Store(&began)
	defer d.began.Store(nil)
	function := reflect.ValueOf(d.Funcs[call.Func])
	var args, results []reflect.Value
	defer func() { s.results, s.last = append(s.results, results), call.Func }()
	if fault := caught(func() { args = d.arguments(s, function.Type(), call.Args) }); fault != nil {
		return Outcome{Unusable: fmt.Sprint(fault)}
	}
	e := newEncoder(d.Errors)
	e.callsMethods = true
	for i, arg := range args {
		if i > 0 || !d.Methods {
			e.regions = regionsOf(e.regions, arg, fmt.Sprint("$", i), 0)
		}
	}
	allocated := bytesOf("/gc/heap/allocs:bytes")
	if fault := caught(func() { results = invoke(function, args) }); fault != nil {
		text := fmt.Sprint(fault)
		_, outcome.IsFault = fault.(runtime.Error)
		outcome.Panic = &text
	}
	outcome.Took = time.Since(began)
	// A huge array may be collected already, but its pages stay mapped.
	d.checkMemory(min(bytesOf("/gc/heap/allocs:bytes")-allocated, bytesOf("/memory/classes/total:bytes")))
	// To write down a large result takes longer than many a call.
	later := time.Now().Add(time.Minute)
	d.began.Store(&later)
	outcome.Args = e.all(args)
	ofArguments := e.regions
	if s.last == call.Func && isExported(call.Func) {
		e.regions = withRepeated(e.regions, s.results, results)
	}
	outcome.Results, e.regions = e.all(results), ofArguments
	for i := 0; isLast && i < len(s.results); i++ {
		outcome.Earlier = append(outcome.Earlier, e.all(s.results[i]))
	}
	return outcome
}

func caught(run func()) (fault any) {
	defer func() { fault = recover() }()
	run()
	return nil
}

func (d *driver) arguments(s *state, signature reflect.Type, values []Value) (args []reflect.Value) {
	maker := &decoder{d, map[int]reflect.Value{}}
	for i, value := range values {
		t := signature.In(i)
		switch value.Kind {
		case Again:
			args = append(args, s.receiver.Convert(t))
		case Part:
			part := args[value.ID]
			if t.Kind() == reflect.Slice {
				part = part.Slice(value.Offset, part.Len())
			}
			args = append(args, part.Convert(t))
		default:
			args = append(args, maker.make(t, value))
		}
		if i == 0 && d.Methods {
			s.receiver = args[0]
		}
	}
	return args
}
