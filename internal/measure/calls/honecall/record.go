package honecall

import (
	"encoding/json"
	"hash/crc64"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
)

// tally is what has been recorded of one function.
type tally struct {
	calls, next atomic.Int64
	bytes       int
	seen        map[uint64]bool
}

var recording struct {
	tallies [MostMarks]tally
	sync.Mutex
}

// Wants reports whether this call of a function is to be recorded: each of the first, and then ever fewer.
func Wants(function int) bool {
	const first, growth = 64, 8
	t := &recording.tallies[function]
	n := t.calls.Add(1)
	if n < t.next.Load() {
		return false
	}
	t.next.Store(n + max(n-first, 0)/growth)
	return true
}

// Record appends a call to the file that the environment names. Each argument is given by its address, or as nil if it has no name.
func Record(function int, name string, addresses ...any) {
	const mostCalls, mostBytes = 100, 4 << 20
	recording.Lock()
	defer recording.Unlock()
	t := &recording.tallies[function]
	if len(t.seen) >= mostCalls || t.bytes > mostBytes {
		return
	}
	call, e := Call{Func: name}, newEncoder(nil)
	for _, address := range addresses {
		if call.Args = append(call.Args, Value{}); address != nil {
			call.Args[len(call.Args)-1] = e.value(reflect.ValueOf(address).Elem(), 0)
		}
	}
	line := append(must(json.Marshal(call)), '\n')
	sum := crc64.Checksum(line, crc64.MakeTable(crc64.ISO))
	if t.bytes += len(line); t.seen[sum] {
		return
	} else if t.seen == nil {
		t.seen = map[uint64]bool{}
	}
	t.seen[sum] = true
	// Several test binaries may write at once, so each has a file of its own.
	if file, err := os.OpenFile(filepath.Join(os.Getenv(RecordsVariable), strconv.Itoa(os.Getpid())), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		defer file.Close()
		_, _ = file.Write(line)
	}
}

// AddressOf returns a pointer to a copy of a value.
func AddressOf(value any) any { return exposed(reflect.ValueOf(value)).Addr().Interface() }
