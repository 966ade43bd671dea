// Package format reads a profile from bytes: it unzips, enforces the size limit,
// and tells the format from the content. Its folders hold the readers and writers.
package format

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/hone/hone/internal/data/format/exectrace"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
)

// DefaultLimit is how large an input may be once unzipped.
const DefaultLimit = 1 << 30

const chunkSize = 128 << 10

// ReadFile reads the profile in a file.
func ReadFile(path string, limit int64) (*profile.Profile, error) {
	return readFile(path, limit, pprof.Read)
}

// ReadFileFor is ReadFile for a caller that will use only the stacks that count towards one metric; "" is the default one.
func ReadFileFor(path string, limit int64, metric string) (*profile.Profile, error) {
	// A pipe cannot be read twice, a small file gains nothing, and all stacks count towards what was allocated.
	const worthIt = 1 << 20
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > worthIt && (metric == "" || slices.Contains(profile.InUseMetrics, metric)) {
		p, err := readFile(path, limit, func(r io.Reader, sizeHint int) (*profile.Profile, error) {
			return pprof.ReadSparse(r, sizeHint, metric)
		})
		if !errors.Is(err, pprof.ErrSkippedTooMuch) {
			return p, err
		}
	}
	return ReadFile(path, limit)
}

func readFile(path string, limit int64, protobuf decoder) (*profile.Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a profile; to measure a package use hone bench", path)
	}
	claimed, hint := unzippedSize(file, info.Size())
	p, err := read(file, protobuf, hint, &limited{limit: limit, claimed: claimed, measure: func() int64 { return measureUnzipped(file, info.Size(), limit) }})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	for i, warning := range p.Warnings {
		p.Warnings[i] = path + ": " + warning
	}
	return p, nil
}

// Read reads a profile from a stream.
func Read(r io.Reader, limit int64) (*profile.Profile, error) {
	return read(r, pprof.Read, 0, &limited{limit: limit})
}

var gzipMagic = []byte{0x1f, 0x8b}

// unzippedSize returns what gzip's trailer claims, and a guess that a damaged trailer cannot blow up.
func unzippedSize(file io.ReaderAt, size int64) (claimed, guess int64) {
	var head [2]byte
	var trailer [4]byte
	_, headErr := file.ReadAt(head[:], 0)
	_, trailerErr := file.ReadAt(trailer[:], size-4)
	if headErr != nil || trailerErr != nil || !bytes.Equal(head[:], gzipMagic) {
		return size, size
	}
	claimed = int64(binary.LittleEndian.Uint32(trailer[:]))
	return claimed, min(claimed, size*64)
}

// measureUnzipped counts a file's bytes up to just past the limit, without keeping them.
func measureUnzipped(file io.ReaderAt, size, limit int64) int64 {
	zip, err := gzip.NewReader(io.NewSectionReader(file, 0, size))
	if err != nil {
		return size
	}
	count, _ := io.CopyN(io.Discard, zip, limit+1)
	return count
}

func read(r io.Reader, protobuf decoder, sizeHint int64, bound *limited) (*profile.Profile, error) {
	kit := kits.Get().(*kit)
	content := kit.file
	content.Reset(r)
	if head, _ := content.Peek(2); bytes.Equal(head, gzipMagic) {
		if err := kit.zip.Reset(content); err != nil {
			return nil, describeGzip(err)
		}
		content = kit.unzipped
		if 0 < sizeHint && sizeHint < chunkSize {
			content.Reset(unzipper{&kit.zip})
		} else {
			ahead := unzipAhead(unzipper{&kit.zip})
			defer close(ahead.stop)
			content.Reset(ahead)
		}
	}
	head, err := content.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// A trace that is too long is cut, not refused: its first part is whole.
	if exectrace.Is(head) {
		return exectrace.Read(content, exectrace.Options{Limit: bound.limit})
	}
	decode, err := decoderFor(head, protobuf)
	if err != nil {
		return nil, err
	}
	bound.r = content
	p, err := decode(bound, int(min(sizeHint, bound.limit, 1<<30)))
	if err == nil {
		// After an error, another core may still be unzipping with the kit.
		kits.Put(kit)
	}
	return p, err
}

// kit is the buffers for one file. When hundreds are merged, making them would cost more than reading.
type kit struct {
	file, unzipped *bufio.Reader
	zip            gzip.Reader
}

var kits = sync.Pool{New: func() any { return &kit{file: bufio.NewReaderSize(nil, 64<<10), unzipped: bufio.NewReader(nil)} }}

// limited ends a stream at the limit. A file is refused long before that, and so
// before it has filled the memory, if its size gives cause to measure it.
type limited struct {
	r                     io.Reader
	taken, limit, claimed int64
	measure               func() int64
}

func (l *limited) Read(buffer []byte) (int, error) {
	const harmless = 16 << 20
	n, err := l.r.Read(buffer)
	l.taken += int64(n)
	size := l.taken
	if l.measure != nil && l.taken > harmless && (l.claimed > l.limit || l.claimed < l.taken) {
		size, l.measure = max(l.measure(), size), nil
	}
	if size > l.limit {
		return 0, fmt.Errorf("it holds more than %d bytes once unzipped; --max-input raises the limit", l.limit)
	}
	return n, err
}
