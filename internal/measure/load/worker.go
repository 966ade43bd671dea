package load

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/hone/hone/internal/data/remote"
)

// Kinds of error.
const (
	errorConnect = "connect"
	errorWrite   = "write"
	errorRead    = "read"
	errorTimeout = "timeout"
)

const (
	// redialPause keeps a dead server from being dialled in a tight loop.
	redialPause = 20 * time.Millisecond
	// timerSlack is how late Go's timers wake an idle process. That much is hone's delay, not the server's.
	timerSlack = 2 * time.Millisecond
	// bufferSize is also the limit on a response's header.
	bufferSize = 32 << 10
)

// worker is one connection.
type worker struct {
	*Generator
	tally *tally

	conn   net.Conn
	unhook func() bool
	reader *bufio.Reader
	header fasthttp.ResponseHeader
	// received counts the bytes of the current response, and reused is true once the connection has given one.
	received int64
	reused   bool
	readErr  error
}

func (w *worker) Read(p []byte) (int, error) {
	n, err := w.conn.Read(p)
	w.received, w.readErr = w.received+int64(n), err
	return n, err
}

func (w *worker) connect() (err error) {
	dialer := &net.Dialer{Timeout: w.Timeout}
	dial := dialer.DialContext
	if w.tls != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: w.tls}).DialContext
	}
	conn, err := dial(w.ctx, "tcp", w.address)
	if err != nil {
		return err
	}
	if w.reader == nil {
		w.reader = bufio.NewReaderSize(w, bufferSize)
	}
	w.reader.Reset(w)
	w.conn, w.reused, w.unhook = conn, false, context.AfterFunc(w.ctx, func() { _ = conn.Close() })
	return nil
}

func (w *worker) disconnect() {
	if w.conn != nil {
		w.unhook()
		_ = w.conn.Close()
		w.conn = nil
	}
}

func (w *worker) work() {
	defer w.disconnect()
	for {
		start, ok := w.awaitTurn()
		if !ok {
			return
		}
		kind, err := w.exchange()
		// A server may close an idle connection at any time, which is no failure.
		if err != nil && w.reused && w.received == 0 && remote.IsDropped(err) {
			w.disconnect()
			kind, err = w.exchange()
		}
		if err == nil {
			now := w.elapsed()
			w.tally.response(w.header.StatusCode(), w.received, now-start, now)
			if w.reused = true; !w.KeepAlive || w.mustClose() {
				w.disconnect()
			}
			continue
		}
		w.disconnect()
		if w.ctx.Err() != nil {
			return
		}
		if kind == errorConnect && w.Rate == 0 {
			w.sleep(redialPause)
		} else if kind != errorConnect && remote.IsTimeout(err) {
			kind = errorTimeout
		}
		w.tally.failure(kind, err, start)
	}
}

// mustClose allows for the parser, which takes any reply to HEAD without a length for the last.
func (w *worker) mustClose() bool {
	return w.header.ConnectionClose() && (w.Method != http.MethodHead || w.header.ContentLength() != untilClose)
}

func (w *worker) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-w.ctx.Done():
	}
}

// awaitTurn returns the time from which the next request's latency counts, or false at the end.
// At a fixed rate that is when it was due, so a stall counts for every request that it holds up.
func (w *worker) awaitTurn() (start time.Duration, ok bool) {
	now := w.elapsed()
	if w.Rate == 0 {
		return now, now < w.end()
	}
	// A backlog gets one more timeout to clear.
	if now > w.end()+w.Timeout || w.ctx.Err() != nil {
		return 0, false
	}
	due := time.Duration(min(float64(w.next.Add(1)-1)/w.Rate*1e9, float64(w.end())))
	if due >= w.end() {
		return 0, false
	}
	if due <= now {
		w.tally.delayed(now-due > timerSlack, false)
		return due, true
	}
	w.sleep(due - now)
	late := w.elapsed() - due
	w.tally.delayed(false, late > timerSlack)
	return due + min(late, timerSlack), w.ctx.Err() == nil
}

func (w *worker) exchange() (errorKind string, err error) {
	w.received = 0
	if w.conn == nil {
		if err := w.connect(); err != nil {
			w.reused = false
			return errorConnect, err
		}
	}
	if err = w.conn.SetDeadline(time.Now().Add(w.Timeout)); err == nil {
		_, err = w.conn.Write(w.request)
	}
	if err != nil {
		return errorWrite, err
	}
	err = w.readResponse()
	if errors.Is(err, io.EOF) && w.received > 0 {
		err = io.ErrUnexpectedEOF
	}
	return errorRead, err
}

// The parser's lengths for a body that has none.
const chunked, untilClose = -1, -2

var errNotHTTP = errors.New("its reply is not HTTP, or has a header over 32 KiB")

func (w *worker) readResponse() error {
	for status := 0; status < 200 && status != http.StatusSwitchingProtocols; status = w.header.StatusCode() {
		if err := w.readHeader(); err != nil {
			return err
		}
	}
	switch status, length := w.header.StatusCode(), w.header.ContentLength(); {
	case status == http.StatusSwitchingProtocols:
		w.header.SetConnectionClose()
		return nil
	case w.Method == http.MethodHead || status == http.StatusNoContent || status == http.StatusNotModified:
		return nil
	case length == chunked:
		if _, err := io.Copy(io.Discard, httputil.NewChunkedReader(w.reader)); err != nil {
			return err
		}
		_, err := textproto.NewReader(w.reader).ReadMIMEHeader() // the trailer
		return err
	case length == untilClose:
		w.header.SetConnectionClose()
		_, err := io.Copy(io.Discard, w.reader)
		return err
	default:
		_, err := w.reader.Discard(length)
		return err
	}
}

// readHeader keeps the network's own error, which the parser would replace with one that quotes the reply.
func (w *worker) readHeader() error {
	w.readErr = nil
	if err := w.header.Read(w.reader); err == nil {
		return nil
	}
	if w.readErr != nil {
		return w.readErr
	}
	return errNotHTTP
}
