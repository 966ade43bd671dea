package e2e

import (
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hone/hone/internal/model/run"
)

func serve(t testing.TB, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (u *user) load(url string, flags ...string) run.Load {
	u.Helper()
	return decode[run.Load](u.hone(append([]string{"load", url, "--json", "-d", "300ms", "-c", "2"}, flags...)...))
}

func TestLoadCountsEveryShapeOfResponseExactly(t *testing.T) {
	t.Parallel()
	var served, connections atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPut && (string(body) != "order" || r.Host != "shop" || r.Header.Get("X-Key") != "a: b") {
			t.Errorf("got %q and %+v", body, r)
		}
		switch served.Add(1) % 5 {
		case 0:
			w.WriteHeader(http.StatusNoContent)
		case 1:
			w.Header().Set("Trailer", "Sum")
			_, _ = io.WriteString(w, strings.Repeat("chunked", 10_000))
			w.Header().Set("Sum", "1")
		case 2:
			w.WriteHeader(http.StatusEarlyHints)
			http.Error(w, "busy", http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(w, "ok")
		}
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	u := in(t, t.TempDir())
	for _, flags := range [][]string{{"-X", "PUT", "--body=order", "-H", "Host: shop", "-H", "X-Key: a: b"}, {"-XHEAD"}, {"--keep-alive=false"}} {
		served.Store(0)
		connections.Store(0)
		got := u.load(server.URL, flags...)
		wantConnections := int64(2)
		if flags[0] == "--keep-alive=false" {
			wantConnections = got.Requests
		}
		if cores := got.OwnCPUNS * float64(got.Requests) / float64(got.DurationNS); cores <= 0 || cores > 2*float64(runtime.NumCPU()) {
			t.Errorf("%v: hone says that it took %v cores", flags, cores)
		}
		if got.Requests != served.Load() || got.Status["503"] != (got.Requests+3)/5 || len(got.Causes) > 0 || connections.Load() != wantConnections {
			t.Errorf("%v: the server had %d requests on %d connections, but got %+v", flags, served.Load(), connections.Load(), got)
		}
	}
	u.hone("why", "@1").says("PUT http://", "503 Service Unavailable")
}

func TestLatencyCountsFromWhenARequestWasDue(t *testing.T) {
	t.Parallel()
	var gate sync.RWMutex
	var served atomic.Int64
	url := serve(t, func(http.ResponseWriter, *http.Request) {
		if served.Add(1) == 400 {
			gate.Lock()
			time.Sleep(time.Second)
			gate.Unlock()
		}
		gate.RLock()
		defer gate.RUnlock()
	})
	got := in(t, t.TempDir()).load(url, "--rate=200", "-d5")
	if got.Requests != 1000 || *got.Latency.P99 < 0.9e9 || *got.Latency.P50 > *got.Latency.P99/2 {
		t.Errorf("%d requests, p50 %v, p99 %v", got.Requests, *got.Latency.P50, *got.Latency.P99)
	}
}

func TestLoadKeepsKindsOfErrorApart(t *testing.T) {
	t.Parallel()
	u := in(t, t.TempDir())
	u.exits(2, "load", freeAddress(t)).says("refused")
	u.exits(2, "load", "localhost:1", "-c0").says("--connections")
	u.exits(2, "load", "localhost:1", "-H", "secret").says("Name: value").lacks("secret")

	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if got := decode[run.Load](u.exits(2, "load", silent, "--json", "-d100ms", "-c3", "--timeout=1s").says("did not answer within 1s")); got.Errors["timeout"] != 3 || got.Latency.P50 != nil {
		t.Errorf("got %+v", got)
	}
	short := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") })
	u.exits(2, "load", short, "-d100ms").says("(read): its reply was cut short")

	var dying *httptest.Server
	var served atomic.Int64
	dying = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if served.Add(1) == 20 {
			_ = dying.Listener.Close()
		}
		w.Header().Set("Connection", "close")
	}))
	defer dying.Close()
	if got := u.load(dying.URL, "-d1s"); got.Requests < 20 || got.Errors["connect"] == 0 || !strings.Contains(strings.Join(got.Warnings, ""), "seems to have died") {
		t.Errorf("got %+v", got)
	}
}

func TestTLSOptions(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(pprof.Index))
	defer server.Close()
	u := inModule(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	for _, command := range [][]string{{"load", server.URL, "-d100ms", "-c1"}, {"attach", server.URL, "--seconds=1", "--profiles=goroutine"}} {
		u.exits(2, command...).says("not trusted", "--cacert")
		u.hone(append(command, "--cacert=ca.pem")...).says("Saved as")
		u.hone(append(command, "--insecure")...).says("Saved as")
	}
	u.exits(2, "load", strings.Replace(serve(t, http.NotFound), "http", "https", 1)).says("does not speak TLS")
}
