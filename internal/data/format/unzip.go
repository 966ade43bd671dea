package format

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// unzipper says in plain words what is wrong with damaged data.
type unzipper struct{ zip *gzip.Reader }

func (u unzipper) Read(buffer []byte) (int, error) {
	n, err := u.zip.Read(buffer)
	if errors.Is(err, io.EOF) {
		return n, err
	}
	return n, describeGzip(err)
}

// ahead inflates on another core, a few chunks ahead of the reader, so that neither waits for the other.
type ahead struct {
	full, empty chan []byte
	stop        chan struct{}
	chunk, rest []byte
	// err is set before full is closed.
	err error
}

func unzipAhead(zip io.Reader) *ahead {
	const chunks = 6
	a := &ahead{full: make(chan []byte, chunks), empty: make(chan []byte, chunks), stop: make(chan struct{})}
	for range chunks {
		a.empty <- make([]byte, chunkSize)
	}
	go func() {
		defer close(a.full)
		for a.err == nil {
			select {
			case <-a.stop:
				return
			case chunk := <-a.empty:
				filled := 0
				for n := 0; filled < len(chunk) && a.err == nil; filled += n {
					n, a.err = zip.Read(chunk[filled:])
				}
				a.full <- chunk[:filled]
			}
		}
	}()
	return a
}

func (a *ahead) Read(buffer []byte) (int, error) {
	for len(a.rest) == 0 {
		if a.chunk != nil {
			a.empty <- a.chunk
		}
		var more bool
		if a.chunk, more = <-a.full; !more {
			return 0, a.err
		}
		a.rest = a.chunk
	}
	n := copy(buffer, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}

func describeGzip(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("its gzip data is cut short; the program that wrote it may not have finished")
	}
	return fmt.Errorf("its gzip data is damaged: %w", err)
}
