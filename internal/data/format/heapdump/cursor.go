package heapdump

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// ErrCutShort is for a dump that lacks its end. The runtime ignores errors as it writes one.
var ErrCutShort = errors.New("it is cut short: the disk was full, or the program ended while it wrote")

const leastRead, mostRead = 1 << 10, 512 << 10

// cursor reads a file through a window. After an error it gives zeros, so callers check once for each record.
type cursor struct {
	file     io.ReaderAt
	size, at int64
	window   []byte
	windowAt int64
	err      error
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *cursor) damaged(format string, args ...any) {
	c.fail(fmt.Errorf("it is damaged near byte %d: %s", c.at, fmt.Sprintf(format, args...)))
}

// view returns the bytes from an offset: n or more, unless the file ends first. They are good until the next call.
func (c *cursor) view(at int64, n int) []byte {
	if from := at - c.windowAt; from >= 0 && from+int64(n) <= int64(len(c.window)) {
		return c.window[from:]
	}
	return c.fill(at, n)
}

// fill reads more at a time while reads follow one another, and little when they jump about.
func (c *cursor) fill(at int64, n int) []byte {
	end, length := c.windowAt+int64(len(c.window)), leastRead
	if at >= c.size || c.err != nil {
		return nil
	} else if at >= c.windowAt && end == c.size {
		return c.window[at-c.windowAt:]
	} else if at >= c.windowAt && at < end+4*leastRead {
		length = min(2*len(c.window), mostRead)
	}
	length = int(min(int64(max(length, leastRead, n)), c.size-at))
	if cap(c.window) < length {
		c.window = make([]byte, length)
	}
	c.window, c.windowAt = c.window[:length], at
	if read, err := c.file.ReadAt(c.window, at); read < length {
		c.window = c.window[:0]
		c.fail(err)
	}
	return c.window
}

func (c *cursor) number() uint64 {
	data := c.view(c.at, binary.MaxVarintLen64)
	if len(data) > 0 && data[0] < 0x80 {
		c.at++
		return uint64(data[0])
	}
	value, n := binary.Uvarint(data)
	if n == 0 {
		c.fail(ErrCutShort)
	} else if n < 0 {
		c.damaged("a number is too long")
	}
	c.at += int64(max(n, 0))
	return value
}

func (c *cursor) skipNumbers(n int) {
	for range n {
		c.number()
	}
}

// skipBytes passes a length and so many bytes, and returns where they were.
func (c *cursor) skipBytes() (at int64, size uint64) {
	if size = c.number(); size > uint64(c.size-c.at) {
		c.fail(ErrCutShort)
		return c.at, 0
	}
	c.at += int64(size)
	return c.at - int64(size), size
}

func (c *cursor) appendBytes(to []byte) []byte {
	at, size := c.skipBytes()
	for left := int64(size); left > 0 && c.err == nil; {
		data := c.view(at, int(min(left, mostRead)))
		data = data[:min(int64(len(data)), left)]
		to, at, left = append(to, data...), at+int64(len(data)), left-int64(len(data))
	}
	return to
}

func (c *cursor) text() string { return string(c.appendBytes(nil)) }

// slot returns the next offset in a list of pointers, or false at its end.
func (c *cursor) slot() (offset uint64, ok bool) {
	const end, pointer = 0, 1
	if from := uint64(c.at - c.windowAt); from < uint64(len(c.window)) && from+1 < uint64(len(c.window)) {
		if kind, offset := c.window[from], c.window[from+1]; kind == end {
			c.at++
			return 0, false
		} else if kind == pointer && offset < 0x80 {
			c.at += 2
			return uint64(offset), c.err == nil
		}
	}
	switch kind := c.number(); kind {
	case pointer:
		return c.number(), c.err == nil
	case end:
	default:
		c.damaged("there is no field of kind %d", kind)
	}
	return 0, false
}
