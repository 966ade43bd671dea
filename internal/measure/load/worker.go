package load

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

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
	// bufferSize is also the limit on a line of a response's header, and on a request that is written before any reading.
	bufferSize = 32 << 10
)

// worker is one connection.
type worker struct {
	*Generator
	tally *tally

	conn   net.Conn
	unhook func() bool
	reader *bufio.Reader
	// received counts the bytes of the current response.
	received int64
	// writing gives the outcome of a large request's write, and is nil when none is under way.
	writing chan error
}

func (w *worker) Read(p []byte) (int, error) {
	n, err := w.conn.Read(p)
	w.received += int64(n)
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
	w.conn, w.unhook = conn, context.AfterFunc(w.ctx, func() { _ = conn.Close() })
	return nil
}

func (w *worker) disconnect() {
	if w.conn != nil {
		w.unhook()
		_ = w.conn.Close()
		w.conn = nil
	}
}

// work never repeats a request: once it is written, there is no telling whether the server acted on it.
func (w *worker) work() {
	defer w.disconnect()
	for {
		start, ok := w.awaitTurn()
		if !ok {
			return
		}
		answer, kind, err := w.exchange()
		if err == nil {
			now := w.elapsed()
			w.tally.response(answer.status, w.received, now-start, now)
			if w.finishWriting(answer.last || answer.status >= http.StatusMultipleChoices) != nil || answer.last || !w.KeepAlive {
				w.disconnect()
			}
			continue
		}
		if remote.IsDropped(w.finishWriting(true)) && w.received == 0 {
			kind = errorWrite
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

func (w *worker) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-w.ctx.Done():
	}
}

// idle sleeps by reading, so that a connection which the server gives up meanwhile is not sent a request.
func (w *worker) idle(d time.Duration) {
	until := time.Now().Add(d)
	if w.conn != nil && w.conn.SetReadDeadline(until) == nil {
		if _, err := w.reader.Peek(1); remote.IsTimeout(err) {
			return
		}
	}
	w.disconnect()
	w.sleep(time.Until(until))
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
	w.idle(due - now)
	late := w.elapsed() - due
	w.tally.delayed(false, late > timerSlack)
	return due + min(late, timerSlack), w.ctx.Err() == nil
}

func (w *worker) exchange() (answer reply, errorKind string, err error) {
	w.received = 0
	if w.conn == nil {
		if err := w.connect(); err != nil {
			return answer, errorConnect, err
		}
	}
	if err = w.conn.SetDeadline(time.Now().Add(w.Timeout)); err == nil {
		err = w.write()
	}
	if err != nil {
		return answer, errorWrite, err
	}
	answer, err = skim(w.reader, w.Method)
	if errors.Is(err, io.EOF) && w.received > 0 {
		err = io.ErrUnexpectedEOF
	}
	return answer, errorRead, err
}

// write leaves a large request to another goroutine, since the server may answer before it has taken it all.
func (w *worker) write() error {
	if len(w.request) <= bufferSize {
		_, err := w.conn.Write(w.request)
		return err
	}
	conn, outcome := w.conn, make(chan error, 1)
	w.writing = outcome
	go func() {
		_, err := conn.Write(w.request)
		outcome <- err
	}()
	return nil
}

// finishWriting waits for the rest of a large request to go out, or cuts it off.
func (w *worker) finishWriting(cutOff bool) error {
	if w.writing == nil {
		return nil
	}
	if cutOff {
		_ = w.conn.SetWriteDeadline(time.Now())
	}
	err := <-w.writing
	w.writing = nil
	if secure, ok := w.conn.(*tls.Conn); ok && err != nil {
		// TLS would wait to say goodbye to a server that no longer reads.
		_ = secure.NetConn().Close()
	}
	return err
}
