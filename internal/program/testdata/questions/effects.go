package questions

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
	"unsafe"
)

var calls int

func next() int { calls++; return calls }

func shout(s string) string {
	var b strings.Builder
	b.WriteString(s)
	return b.String()
}

func who() string {
	_, file, _, _ := runtime.Caller(1)
	return file
}

func pause() { time.Sleep(1) }

func effects(s string, n int, list []int, f func() int, v fmt.Stringer) {
	_ = /*inert: yes*/ shout(s) + strings.ToUpper(s)
	_ = /*inert: no*/ next()
	_ = /*inert: unknown*/ f()
	_ = /*inert: unknown*/ fmt.Sprint(v)
	_ = /*no panic: yes*/ n*n + len(s)
	_ = /*no panic: unknown*/ list[n]
	_ = /*no panic: unknown*/ 1 / n
	_ = /*no frames: yes*/ shout(s)
	_ = /*no frames: no it calls runtime.Caller*/ who()
	/*no wait: no it calls time.Sleep*/ pause()
	_ = /*no wait: yes*/ next()
}

type cursor struct{ file, part string }

func (c *cursor) swap() int { c.file, c.part = c.part, c.file; return 0 }

func formats(c *cursor, s string, n int, d time.Duration) (string, int) {
	_ = /*plain: s + "  " + strconv.Itoa(n)*/ fmt.Sprintf("%s  %d", s, n)
	_ = /*plain: no fmt would call a method*/ fmt.Sprint(d)
	_ = /*plain: unknown s may share its bytes*/ fmt.Sprintf("%s%s", s, c.file)
	return /*plain: no c.swap()*/ fmt.Sprintf("%s/%s", c.file, c.part), c.swap()
}

const (
	own       = "a" + "b"
	separator = string(os.PathSeparator)
)

func builds(info os.FileInfo) {
	_ = /*portable: yes*/ own
	_ = /*portable: yes*/ info.Size()
	_ = /*portable: unknown*/ separator
	_ = /*portable: unknown*/ unsafe.Sizeof(calls)
	_ = /*portable: unknown*/ onThisSystem
}

var setting = "a"

func inputs(s string) {
	fixed := "a"
	_ = /*invariant: yes*/ strings.ToUpper(fixed + own)
	_ = /*invariant: unknown setting*/ strings.ToUpper(setting)
	_ = /*invariant: no s*/ strings.ToUpper(fixed + s)
}
