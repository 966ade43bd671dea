package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

var (
	stockURL = httptest.NewServer(http.HandlerFunc(stock)).URL + "/"
	asked    atomic.Int64
)

// stock stands in for a service elsewhere, which takes 10 ms and now and then refuses.
func stock(w http.ResponseWriter, r *http.Request) {
	time.Sleep(10 * time.Millisecond)
	if asked.Add(1)%200 == 0 {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_, _ = fmt.Fprintln(w, 100*len(r.URL.Path))
}
