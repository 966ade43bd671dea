// Package load sends HTTP/1.1 traffic and measures throughput and latency.
//
// Each connection has a goroutine that writes the same prepared bytes and skims the
// reply. A general client spends as long on a request as a fast server does.
package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
)

// Options say what traffic to send.
type Options struct {
	remote.Options
	URL    *url.URL
	Method string
	Body   []byte

	Connections int
	Duration    time.Duration
	// Rate, if not zero, is the requests per second, sent on time however slowly the server answers.
	Rate      float64
	KeepAlive bool
}

// Generator is traffic under way.
type Generator struct {
	Options
	request []byte
	address string
	tls     *tls.Config

	ctx       context.Context
	cancel    context.CancelFunc
	began     time.Time
	cpuBefore time.Duration
	// length is when the traffic ends, which Stop may bring forward.
	length  atomic.Int64
	workers sync.WaitGroup
	tallies []*tally
	// next is the number of the next request that is due, at a fixed rate.
	next atomic.Int64
}

// Run sends traffic for the whole duration, or until ctx ends.
func Run(ctx context.Context, options Options) (*run.Load, error) {
	g, err := Start(ctx, options)
	if err != nil {
		return nil, err
	}
	return g.Wait(), nil
}

// Start begins the traffic. It fails if the server cannot be reached at all.
func Start(ctx context.Context, options Options) (*Generator, error) {
	g, err := prepare(options)
	if err != nil {
		return nil, err
	}
	g.ctx, g.cancel = context.WithCancel(ctx)
	first := &worker{Generator: g}
	if err := first.connect(); err != nil {
		g.cancel()
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot connect to %s: %s", g.address, remote.Cause(err, g.Timeout)))
	}
	for range min(g.Connections, runtime.GOMAXPROCS(0)*4) {
		g.tallies = append(g.tallies, newTally())
	}
	g.began, g.cpuBefore = time.Now(), proc.OwnCPUTime()
	g.length.Store(int64(g.Duration))
	context.AfterFunc(g.ctx, g.shorten)
	for i := range g.Connections {
		w := first
		if i > 0 {
			w = &worker{Generator: g}
		}
		w.tally = g.tallies[i%len(g.tallies)]
		g.workers.Go(w.work)
	}
	return g, nil
}

// Check reports what is wrong with the options, before anything is started.
func (o Options) Check() error {
	_, err := prepare(o)
	return err
}

func prepare(options Options) (*Generator, error) {
	const mostConnections = 100_000
	switch {
	case options.Connections < 1 || options.Connections > mostConnections:
		return nil, fmt.Errorf("--connections must be between 1 and %d", mostConnections)
	case options.Duration <= 0 || options.Timeout <= 0:
		return nil, errors.New("--duration and --timeout must be more than zero")
	case !(options.Rate >= 0) || options.Rate > 1e9:
		return nil, errors.New("--rate must be a number of requests per second")
	}
	if slices.ContainsFunc(options.Headers, asksToClose) {
		options.KeepAlive = false
	}
	if options.Method == "" && options.Body != nil {
		options.Method = http.MethodPost
	}
	options.Method = cmp.Or(options.Method, http.MethodGet)
	request, err := options.encodeRequest()
	if err != nil {
		return nil, err
	}
	g := &Generator{Options: options, request: request, address: remote.Address(options.URL)}
	if options.URL.Scheme == "https" {
		if g.tls, err = options.TLS(); err != nil {
			return nil, err
		}
		g.tls.ServerName, g.tls.NextProtos = options.URL.Hostname(), []string{"http/1.1"}
	}
	return g, nil
}

func (g *Generator) elapsed() time.Duration { return time.Since(g.began) }

func (g *Generator) end() time.Duration { return time.Duration(g.length.Load()) }

func (g *Generator) shorten() { g.length.Store(int64(min(g.end(), g.elapsed()))) }

// Completed returns how many responses have come so far.
func (g *Generator) Completed() (count int64) {
	for _, t := range g.tallies {
		t.Lock()
		count += t.latencies.TotalCount()
		t.Unlock()
	}
	return count
}

// Stop ends the traffic now, and drops the requests that are under way.
func (g *Generator) Stop() *run.Load {
	g.shorten()
	g.cancel()
	return g.Wait()
}

// Wait returns the outcome once the traffic has ended, and the last requests have had their time.
func (g *Generator) Wait() *run.Load {
	g.workers.Wait()
	// At a low rate the last request comes well before the end.
	select {
	case <-g.ctx.Done():
		g.shorten()
	case <-time.After(g.end() - g.elapsed()):
	}
	defer g.cancel()
	return g.summarize(proc.OwnCPUTime() - g.cpuBefore)
}
