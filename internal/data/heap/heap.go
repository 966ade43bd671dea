// Package heap turns a heap dump and the binary that wrote it into a profile of what holds the memory.
//
// The dump alone says which object points to which, and that decides who holds what: the dominators. Types only give names
// to the way there, so memory without a type, or with a wrong one, is still counted once and under the right root.
//
// There is no record for an object. Each has a place in a few arrays of numbers, and its bytes stay in the file.
package heap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/sys/pages"
)

// Program is the executable that wrote dumps. It is for one goroutine at a time.
type Program struct {
	binary *objfile.Binary
	debug  *objfile.Debug
	// Resolve, if set, gives the name by which the profile calls one of the binary's source files.
	Resolve func(file string) string
	// standard begins the names of the standard library's files.
	standard string
}

// OpenProgram reads an executable's types.
func OpenProgram(path string) (*Program, error) {
	binary, err := objfile.Open(path)
	if err != nil {
		return nil, err
	}
	p := &Program{binary: binary}
	p.debug, err = binary.Debug()
	p.findStandardLibrary()
	return p, err
}

// analysis is the work on one dump.
type analysis struct {
	*Program
	ctx  context.Context
	dump *heapdump.Dump
	// shift is how far from its linked addresses the system loaded the program.
	shift uint64

	paths
	typing
	roots []root
	holds []hold
	sets  rootSets

	// These go by the ID of an object. dominator and set go on to the roots, and the last is the top, above all roots.
	marks                       []mark
	dominator, set, state, seen []uint32
	frontier
	found []heapdump.Object
}

// Holders reads a dump.
func (p *Program) Holders(ctx context.Context, file *os.File) (*profile.Profile, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	held, err := p.holders(ctx, file, info.Size())
	if err == nil {
		held.TimeNanos = info.ModTime().UnixNano()
	}
	return held, err
}

func (p *Program) holders(ctx context.Context, file io.ReaderAt, size int64) (*profile.Profile, error) {
	dump, err := heapdump.Open(ctx, file, size)
	if err != nil {
		return nil, err
	}
	a := &analysis{Program: p, ctx: ctx, dump: dump, paths: newPaths(), typing: newTyping(), marks: pages.Make[mark](dump.Len(), dump.Len())}
	if err := a.checkBinary(); err != nil {
		return nil, err
	}
	a.findRoots()
	a.reclaim()
	g := a.graph()
	if err := cmp.Or(dump.Err(), ctx.Err()); err != nil {
		return nil, err
	}
	a.findSharers(g)
	a.reclaim()
	a.dominator = dominators(g, a.top())
	a.reclaim()
	a.walk()
	if err := cmp.Or(dump.Err(), ctx.Err()); err != nil {
		return nil, err
	}
	return a.profile(), nil
}

// reclaim lets the next step use the memory of the last. Left alone, the collector would first let the heap double.
func (a *analysis) reclaim() {
	const large = 1 << 20
	if a.dump.Len() > large {
		debug.FreeOSMemory()
	}
}

// checkBinary refuses another build, whose types would give names that look right and are not.
func (a *analysis) checkBinary() error {
	address := func(symbol string) uint64 {
		at, _ := a.binary.Symbol("runtime." + symbol)
		return at
	}
	d := a.dump
	a.shift = d.Data.Address - address("data")
	same := address("edata")-address("data") == uint64(len(d.Data.Bytes)) && address("bss")+a.shift == d.BSS.Address && address("ebss")-address("bss") == uint64(len(d.BSS.Bytes))
	for g := range d.Goroutines {
		for _, f := range g.Frames {
			same = same && a.binary.FunctionFrom(f.Entry-a.shift) == f.Function
		}
	}
	if !same {
		return errors.Join(d.Err(), fmt.Errorf("%s is not the binary that wrote it; give the very same build (%s for %s)", a.binary.Path, d.GoVersion, d.Arch))
	}
	return nil
}

func (a *analysis) rootVertex(root uint32) uint32 { return uint32(a.dump.Len()) + root }

func (a *analysis) top() uint32 { return a.rootVertex(uint32(len(a.roots))) }

// isStopped is cheap enough to ask for each object.
func (a *analysis) isStopped(count int) bool { return count%(1<<14) == 0 && a.ctx.Err() != nil }
