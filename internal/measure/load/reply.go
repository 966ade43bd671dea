package load

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"strconv"
)

// reply is what a response's header says about its outcome and its framing. It is
// read here because the HTTP libraries refuse any transfer coding but chunked alone.
type reply struct {
	status int
	length int
	// last is true if the connection cannot be used again.
	last bool
}

// The lengths of a body that declares none.
const chunked, untilClose = -1, -2

var (
	errNotHTTP = errors.New("its reply is not HTTP, or has a header over 32 KiB")
	errLength  = errors.New("its reply has a Content-Length that is not one number")
)

// skim reads one whole response, and keeps none of its body.
func skim(r *bufio.Reader, method string) (h reply, err error) {
	for h.status < http.StatusOK && h.status != http.StatusSwitchingProtocols {
		if h, err = readHeader(r); err != nil {
			return h, err
		}
	}
	switch {
	case h.status == http.StatusSwitchingProtocols:
		h.last = true
	case method == http.MethodHead || h.status == http.StatusNoContent || h.status == http.StatusNotModified:
	case h.length == chunked:
		if _, err = io.Copy(io.Discard, httputil.NewChunkedReader(r)); err == nil {
			err = new(reply).readFields(r) // the trailer
		}
	case h.length == untilClose:
		h.last = true
		_, err = io.Copy(io.Discard, r)
	default:
		_, err = r.Discard(h.length)
	}
	return h, err
}

func readHeader(r *bufio.Reader) (h reply, err error) {
	var line []byte
	for len(line) == 0 {
		if line, err = readLine(r); err != nil {
			return h, err
		}
	}
	version, rest, _ := bytes.Cut(line, []byte(" "))
	digits, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(" "))
	if h.status, err = strconv.Atoi(string(digits)); err != nil || h.status < 100 || h.status > 999 || !bytes.HasPrefix(version, []byte("HTTP/1.")) {
		return h, errNotHTTP
	}
	h.length, h.last = untilClose, string(version) == "HTTP/1.0"
	return h, h.readFields(r)
}

func (h *reply) readFields(r *bufio.Reader) error {
	coded, closes := false, false
	for {
		line, err := readLine(r)
		if err != nil || len(line) == 0 {
			h.last = h.last || closes
			return err
		}
		switch name, value, _ := bytes.Cut(line, []byte(":")); {
		case is(name, "Transfer-Encoding"):
			if coded, h.length = true, untilClose; endsChunked(value) {
				h.length = chunked
			}
		case is(name, "Content-Length") && !coded:
			length, err := strconv.Atoi(string(bytes.TrimSpace(value)))
			if err != nil || length < 0 || h.length >= 0 && h.length != length {
				return errLength
			}
			h.length = length
		case is(name, "Connection"):
			for option := range bytes.SplitSeq(value, []byte(",")) {
				closes, h.last = closes || is(option, "close"), h.last && !is(option, "keep-alive")
			}
		}
	}
}

func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		err = errNotHTTP
	}
	return bytes.TrimRight(line, "\r\n"), err
}

func is(text []byte, word string) bool {
	text = bytes.TrimSpace(text)
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}

// endsChunked reports whether the last of a list of transfer codings, which alone frames the body, is chunked.
func endsChunked(codings []byte) bool {
	return is(codings[bytes.LastIndexByte(codings, ',')+1:], "chunked")
}
