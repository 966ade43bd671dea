package input

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/data/heap"
	"github.com/hone/hone/internal/model/profile"
)

// readHeapDump reads a heap dump if it is a plain file. It is never held in memory, so the limit on inputs does not apply.
func (l *Loader) readHeapDump(path string) (p *profile.Profile, isPlain bool, err error) {
	file := openHeapDump(path)
	if file == nil {
		return nil, false, nil
	}
	defer file.Close()
	var program *heap.Program
	if l.Binary == "" {
		err = errors.New("it has no types; give the executable that wrote it too, with --binary")
	} else if program, err = heap.OpenProgram(l.Binary); err == nil {
		p, err = program.Holders(context.Background(), file)
	}
	if err != nil {
		return nil, true, fmt.Errorf("cannot read the heap dump %s: %w", path, err)
	}
	return p, true, nil
}

// openHeapDump returns nil for one that is zipped, or in a pipe.
func openHeapDump(path string) *os.File {
	// Opening a pipe again would wait for another writer.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	head := make([]byte, len(heapdump.Header))
	if _, err := file.ReadAt(head, 0); err != nil || !heapdump.Is(head) {
		file.Close()
		return nil
	}
	return file
}
