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
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/hone/hone/internal/profile"
)

// DefaultLimit is how large an input may be once unzipped.
const DefaultLimit = 1 << 30

const chunkSize = 128 << 10

// ReadFile reads the profile in a file.
func ReadFile(path string, limit int64) (*profile.Profile, error) {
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
	p, err := read(file, unzippedSize(file, info.Size()), limit)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	for i, warning := range p.Warnings {
		p.Warnings[i] = path + ": " + warning
	}
	return p, nil
}

// Read reads a profile from a stream.
func Read(r io.Reader, limit int64) (*profile.Profile, error) { return read(r, 0, limit) }

var gzipMagic = []byte{0x1f, 0x8b}

// unzippedSize guesses from gzip's trailer, which a damaged file can overstate.
func unzippedSize(file io.ReaderAt, size int64) int64 {
	var head [2]byte
	var trailer [4]byte
	_, headErr := file.ReadAt(head[:], 0)
	_, trailerErr := file.ReadAt(trailer[:], size-4)
	if headErr != nil || trailerErr != nil || !bytes.Equal(head[:], gzipMagic) {
		return size
	}
	return min(int64(binary.LittleEndian.Uint32(trailer[:])), size*64)
}

func read(r io.Reader, sizeHint, limit int64) (*profile.Profile, error) {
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
	decode, err := decoderFor(head)
	if err != nil {
		return nil, err
	}
	p, err := decode(&limited{content, limit, limit}, int(min(sizeHint, limit, 1<<30)))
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

type limited struct {
	r           io.Reader
	left, limit int64
}

func (l *limited) Read(buffer []byte) (int, error) {
	n, err := l.r.Read(buffer)
	if l.left -= int64(n); l.left < 0 {
		return 0, fmt.Errorf("it holds more than %d bytes once unzipped; --max-input raises the limit", l.limit)
	}
	return n, err
}
