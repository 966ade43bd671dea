package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// A comment "part NAME" marks the line that bears what timed(NAME) adds up.

func routes() *http.ServeMux {
	mux := http.NewServeMux()
	for path, handler := range map[string]http.HandlerFunc{
		"/slow": slow, "/naps": naps, "/stock": stock, "/mixed": mixed, "/rows": rows, "/fan": fan, "/cached": cached,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			defer timed("all")()
			handler(w, r.WithContext(context.WithoutCancel(r.Context())))
		})
	}
	return mux
}

func slow(w http.ResponseWriter, r *http.Request) {
	delay, _ := time.ParseDuration(r.FormValue("for"))
	time.Sleep(delay)
	io.WriteString(w, "done")
}

func naps(_ http.ResponseWriter, r *http.Request) {
	io.Copy(io.Discard, r.Body)
	nap()
}

func nap() {
	stop := timed("short")
	time.Sleep(10 * time.Millisecond) // part short
	stop()
	defer timed("long")()
	time.Sleep(30 * time.Millisecond) // part long
}

type health struct {
	grpc_health_v1.UnimplementedHealthServer
}

func (health) Check(context.Context, *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	defer timed("all")()
	nap()
	return &grpc_health_v1.HealthCheckResponse{}, nil
}

func drain(response *http.Response, err error) {
	check(err)
	io.Copy(io.Discard, response.Body)
	response.Body.Close()
}

var calls atomic.Int64

func stock(_ http.ResponseWriter, r *http.Request) {
	// hone leaves out a request that began before the trace, and one long retry would show.
	isWhole, stop := trace.IsEnabled(), timed("queue")
	ctx := httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { stop(); stop = timed("call") }})
	request, _ := http.NewRequestWithContext(ctx, "GET", "https://"+*other+"/slow?for=10ms", nil)
	drain(narrow.Do(request)) // part queue // part call
	if stop(); calls.Add(1)%50 == 0 {
		if isWhole {
			defer timed("retry")()
		}
		time.Sleep(400 * time.Millisecond) // part retry
	}
}

func mixed(_ http.ResponseWriter, r *http.Request) {
	stop := timed("rpc")
	_, err := checker.Check(r.Context(), &grpc_health_v1.HealthCheckRequest{}) // part rpc
	check(err)
	stop()
	defer timed("h2")()
	drain(h2.Get("https://" + *other + "/slow?for=20ms")) // part h2
}

func rows(_ http.ResponseWriter, r *http.Request) {
	stop := timed("pool")
	conn, err := db.Conn(r.Context()) // part pool
	check(err)
	defer conn.Close()
	stop()
	defer timed("rows")()
	for id := range 5 {
		var next int
		check(conn.QueryRowContext(r.Context(), "select $1::int + 1 from pg_sleep(0.005)", id).Scan(&next)) // part rows
	}
}

func fan(http.ResponseWriter, *http.Request) {
	defer timed("slowest")()
	var group errgroup.Group
	group.Go(func() error { drain(wide.Get("https://" + *other + "/slow?for=10ms")); return nil })
	group.Go(func() error { drain(wide.Get("https://" + *other + "/slow?for=50ms")); return nil }) // part slowest
	group.Go(func() error { drain(wide.Get("https://" + *other + "/slow?for=20ms")); return nil })
	check(group.Wait())
}

var cache sync.Mutex

func cached(http.ResponseWriter, *http.Request) {
	stop := timed("lock")
	cache.Lock() // part lock
	defer cache.Unlock()
	stop()
	defer timed("held")()
	drain(wide.Get("https://" + *other + "/slow?for=10ms")) // part held
}
