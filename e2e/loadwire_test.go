package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// serveBytes gives each connection's requests, up to their blank line, to a function that answers in its own way.
func serveBytes(t *testing.T, answer func(head string, conn net.Conn)) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = conn.Close() }()
				for head, lines := "", bufio.NewScanner(conn); lines.Scan(); {
					if head += lines.Text() + "\n"; lines.Text() == "" {
						answer(head, conn)
						head = ""
					}
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func TestADroppedRequestIsAnErrorAndIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"POST", "GET"} {
		var served atomic.Int64
		url := serve(t, func(http.ResponseWriter, *http.Request) {
			if served.Add(1)%10 == 0 {
				panic(http.ErrAbortHandler)
			}
		})
		got := in(t, t.TempDir()).load(url, "-X", method, "--rate=200", "-d500ms")
		if served.Load() != 100 || got.Requests != 90 || got.Errors["read"] != 10 {
			t.Errorf("%s: the server had %d requests, and hone got %+v", method, served.Load(), got)
		}
	}
}

func TestAConnectionClosedWhileIdleIsNoError(t *testing.T) {
	t.Parallel()
	address := serveBytes(t, func(_ string, conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\nHTTP/1.1 408 Request Timeout\r\n\r\n")
		_ = conn.Close()
	})
	if got := in(t, t.TempDir()).load(address, "-XPOST", "-c1", "--rate=0.7", "-d2s"); got.Status["200"] != 2 || got.Requests != 2 || len(got.Causes) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestARequestGoesOutAsTyped(t *testing.T) {
	t.Parallel()
	var seen atomic.Value
	address := serveBytes(t, func(head string, conn net.Conn) {
		seen.Store(head)
		_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n")
	})
	u := in(t, t.TempDir())
	u.load(address+"//a/../b%2fc|{d} é?q=[1] 2&%zz#top", "-X", "Purge", "-H", "x-api-KEY: 1", "-H", "b: 2", "-H", "X-API-key: 3", "-H", "user-agent: me", "-H", "host: shop")
	if want := "Purge //a/../b%2fc|{d}%20%C3%A9?q=[1]%202&%zz HTTP/1.1\nx-api-KEY: 1\nb: 2\nX-API-key: 3\nuser-agent: me\nhost: shop\n\n"; seen.Load() != want {
		t.Errorf("the server got\n%s", seen.Load())
	}
	u.exits(2, "top", "http://"+address+"/heap", "-H", "x-api-KEY: 1", "-H", "user-agent: me")
	if head := seen.Load().(string); !strings.Contains(head, "\nx-api-KEY: 1\n") || strings.Count(strings.ToLower(head), "user-agent") != 1 {
		t.Errorf("the server got\n%s", head)
	}
	u.exits(2, "load", address, "--body=abc", "-H", "Content-Length: 5").says("has 3 bytes")
	u.exits(2, "load", address, "-X", "GET /").says("is not a method")
	u.exits(2, "load", address+"/100%").says("%25")

	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != "abc" || r.ContentLength != -1 {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	if got := u.load(echo, "--body=abc", "-H", "transfer-encoding: chunked"); got.Status["200"] != got.Requests || len(got.Causes) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAReplyCountsThoughTheBodyIsNotAllSent(t *testing.T) {
	t.Parallel()
	u := inModule(t, "body", strings.Repeat("x", 16<<20))
	refuse := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) })
	secure := httptest.NewTLSServer(refuse)
	defer secure.Close()
	deaf := serveBytes(t, func(_ string, conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		<-t.Context().Done()
	})
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		_, _ = io.Copy(w, r.Body)
	})
	for url, status := range map[string]string{serve(t, refuse): "413", secure.URL: "413", deaf: "413", echo: "200"} {
		if got := u.load(url, "--body-file=body", "-k", "--rate=20", "-d200ms", "--timeout", time.Minute.String()); got.Status[status] != 4 || len(got.Causes) > 0 {
			t.Errorf("want four of %s, got %+v", status, got)
		}
	}
}

func TestLoadReadsEveryFraming(t *testing.T) {
	t.Parallel()
	const chunks = "3;x=y\r\nabc\r\n0\r\nSum: 1\r\n\r\n"
	u := in(t, t.TempDir())
	for reply, closes := range map[string]bool{
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n" + chunks:                                           false,
		"HTTP/1.1 200 OK\r\ntransfer-encoding: gzip\r\nTransfer-Encoding: Chunked\r\nContent-Length: 1\r\n\r\n" + chunks: false,
		"HTTP/1.1 200\nContent-Length: 2\nContent-Length: 2\n\nok":                                                       false,
		"HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\nContent-Length: 2\r\n\r\nok":                                       false,
		"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok":                                                                 true,
		"HTTP/1.1 200 OK\r\nConnection: TE, close\r\nContent-Length: 2\r\n\r\nok":                                        true,
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\nabc":                                                          true,
	} {
		var served atomic.Int64
		address := serveBytes(t, func(_ string, conn net.Conn) {
			served.Add(1)
			if _, _ = io.WriteString(conn, reply); closes {
				_ = conn.Close()
			}
		})
		if got := u.load(address, "-d100ms"); got.Status["200"] != served.Load() || len(got.Causes) > 0 {
			t.Errorf("%q, %d times: got %+v", reply, served.Load(), got)
		}
	}
	for reply, cause := range map[string]string{"SSH-2.0-x\r\n": "not HTTP", "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n": "not one number"} {
		u.exits(2, "load", serveBytes(t, func(_ string, conn net.Conn) { _, _ = fmt.Fprint(conn, reply) }), "-d100ms", "-c1").says(cause)
	}
}
