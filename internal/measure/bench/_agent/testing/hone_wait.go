package testing

import (
	"runtime"
	"slices"
	_ "unsafe" // for go:linkname
)

//go:linkname honeCyclesPerSecond runtime/pprof.runtime_cyclesPerSecond
func honeCyclesPerSecond() int64

// honeSetWaitRate samples blocking once in so many microseconds, and one in so many contended locks.
func honeSetWaitRate(rate int) {
	runtime.SetBlockProfileRate(rate * 1000)
	runtime.SetMutexProfileFraction(rate)
}

// honeEarlierWaits holds the block and mutex records as they were when the timer was last reset.
var honeEarlierWaits [2][]runtime.BlockProfileRecord

func honeForgetWaits() { honeEarlierWaits = honeWaitRecords() }

// honeWaitRecords returns the runtime's records, oldest first. None is ever removed.
func honeWaitRecords() (all [2][]runtime.BlockProfileRecord) {
	for i, read := range []func([]runtime.BlockProfileRecord) (int, bool){runtime.BlockProfile, runtime.MutexProfile} {
		n, ok := read(nil)
		for ; !ok; n, ok = read(all[i]) {
			all[i] = make([]runtime.BlockProfileRecord, n+64)
		}
		all[i] = all[i][:n]
		slices.Reverse(all[i])
	}
	return all
}

// honeReportWaits adds stacks whose size is a delay in nanoseconds, and whose label is the kind of profile.
func honeReportWaits(event *honeObject) {
	var stacks []honeStack
	for kind, records := range honeWaitRecords() {
		for i, record := range records {
			if earlier := honeEarlierWaits[kind]; i < len(earlier) {
				record.Count, record.Cycles = record.Count-earlier[i].Count, record.Cycles-earlier[i].Cycles
			}
			if record.Cycles > 0 {
				delay := int64(float64(record.Cycles) * 1e9 / float64(honeCyclesPerSecond()))
				stacks = append(stacks, honeStack{record.Count, delay, slices.Clone(record.Stack()), []string{[]string{"block", "mutex"}[kind]}})
			}
		}
	}
	honeAddStacks(event, stacks)
}
