// fixture: run --wall
package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime/trace"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

const pause = 5 * time.Millisecond

var other = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Connection", r.URL.Path[1:])
	time.Sleep(pause)
	io.WriteString(w, strings.Repeat("body", 100_000))
}))

func drain(response *http.Response, _ error) {
	io.Copy(io.Discard, response.Body)
	response.Body.Close()
}

var (
	trust  = other.Client().Transport.(*http.Transport).TLSClientConfig
	narrow = &http.Client{Transport: &http.Transport{TLSClientConfig: trust, MaxConnsPerHost: 2}}
	single = &http.Client{Transport: &http.Transport{TLSClientConfig: trust, MaxConnsPerHost: 1}}
	wide   = &http.Client{Transport: &http.Transport{TLSClientConfig: trust, MaxIdleConnsPerHost: 50}}
	brief  = &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
)

func limited() {
	drain(narrow.Get(other.URL)) // want pool-wait "allows 2 for each host" "cases.go:34 sets the limit"
}

func limitedOtherwise() {
	drain(single.Get(other.URL)) // want pool-wait "allows 1 for each host" "cases.go:35 sets the limit" "limit of one"
}

func unlimited() {
	drain(wide.Get(other.URL)) // not pool-wait "queue"
}

func withoutKeepAlive() {
	drain(brief.Get(other.URL)) // want pool-wait "new connection is opened once for each task" "keep-alives turned off"
}

func ownTransport() {
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: trust}}
	drain(client.Get(other.URL)) // want pool-wait "its own Transport"
}

var (
	once sync.Once
	lazy *http.Client
)

func madeOnFirstUse() {
	once.Do(func() { lazy = &http.Client{Transport: &http.Transport{TLSClientConfig: trust}} })
	drain(lazy.Get(other.URL + "/close")) // want pool-wait "Hardly any is used twice"
}

func closingHeader() {
	request, _ := http.NewRequest("GET", other.URL, nil)
	request.Header.Set("Connection", "close")
	drain(wide.Do(request)) // want pool-wait "asks for its connection to be closed"
}

var careless = &http.Client{Transport: &http.Transport{TLSClientConfig: trust, MaxIdleConnsPerHost: 50}}

func unreadBody() {
	response, _ := careless.Get(other.URL) // want pool-wait "body"
	response.Body.Close()
}

type gate struct{ places chan struct{} }

func newGate(size int) *gate { return &gate{places: make(chan struct{}, size)} }

var door = newGate(2)

func channelSemaphore() {
	select { // want pool-wait "semaphore with room for 2" "sleeps in time.Sleep"
	case door.places <- struct{}{}:
	case <-time.After(time.Minute):
		return
	}
	defer func() { <-door.places }()
	time.Sleep(pause)
}

var buffers = make(chan []byte, 2)

func tokens() {
	buffer := <-buffers // want pool-wait "room for 2"
	time.Sleep(pause)
	buffers <- buffer
}

var weights = semaphore.NewWeighted(3)

func weighted() {
	weights.Acquire(context.Background(), 1) // want pool-wait "room for 3"
	defer weights.Release(1)
	time.Sleep(2 * pause)
}

func group() {
	var g errgroup.Group
	g.SetLimit(2)
	for range 8 {
		g.Go(func() error { time.Sleep(pause); return nil }) // want pool-wait "runs 2 at a time"
	}
	g.Wait()
}

var jobs, others = make(chan chan int, 100), make(chan chan int, 100)

func work() {
	for reply := range jobs {
		time.Sleep(pause)
		reply <- 1
	}
}

func queuedJob() {
	reply := make(chan int, 1)
	jobs <- reply
	<-reply // want pool-wait "queue for a worker" "to only 2"
}

func workAtOnce() {
	for reply := range others {
		time.Sleep(4 * pause) // want sleep
		reply <- 1
	}
}

func promptJob() {
	reply := make(chan int, 1)
	others <- reply
	<-reply // not pool-wait
}

var flights singleflight.Group

func shared() {
	flights.Do("key", func() (any, error) { // not pool-wait
		time.Sleep(4 * pause)
		return nil, nil
	})
}

func handedOver() {
	tasks := make(chan *trace.Task, 20)
	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() {
			for task := range tasks {
				time.Sleep(4 * pause)
				task.End()
			}
		})
	}
	for range cap(tasks) {
		_, task := trace.NewTask(context.Background(), "handed over") // want pool-wait "queue for a worker" "to only 2"
		tasks <- task
	}
	close(tasks)
	workers.Wait()
}

func main() {
	handedOver()
	buffers <- nil
	buffers <- nil
	for range 2 {
		go work()
	}
	for range 20 {
		go workAtOnce()
	}
	for i, serve := range []func(){
		limited, limitedOtherwise, unlimited, withoutKeepAlive, ownTransport, unreadBody, channelSemaphore, tokens, weighted, group, queuedJob, promptJob, shared,
		madeOnFirstUse, closingHeader,
	} {
		var clients sync.WaitGroup
		for range 8 {
			clients.Go(func() {
				for range 5 {
					_, task := trace.NewTask(context.Background(), string(rune('a'+i)))
					serve()
					task.End()
				}
			})
		}
		clients.Wait()
	}
}
