package exectrace

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/wall"
)

func record(t testing.TB, work func()) []byte {
	var content bytes.Buffer
	if err := trace.Start(&content); err != nil {
		t.Skip(err)
	}
	work()
	trace.Stop()
	return content.Bytes()
}

func read(t testing.TB, content []byte, options Options) *profile.Profile {
	t.Helper()
	options.Limit = math.MaxInt64
	p, err := Read(bytes.NewReader(content), options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// under is the share of a metric whose stacks or labels have all of some texts.
func under(p *profile.Profile, metric string, texts ...string) float64 {
	sum, m := 0.0, p.MetricIndex(metric)
	for s, value := range p.Values[m] {
		state, _, _ := p.Label(s, wall.StateLabel)
		all := fmt.Sprint(p.AppendCalls(nil, s), " state=", state)
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(all, text) }) {
			sum += float64(value)
		}
	}
	return sum / p.Total(m)
}

func task(work func()) time.Duration {
	_, task := trace.NewTask(context.Background(), "job")
	began := time.Now()
	work()
	defer task.End()
	return time.Since(began)
}

func slowest(d time.Duration) { time.Sleep(d) }
func quicker(d time.Duration) { time.Sleep(d) }

func TestRequestsAreCountedOnEveryKindOfConnection(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/read" {
			_, _ = io.Copy(io.Discard, r.Body)
		}
		slowest(2 * time.Millisecond)
		if r.URL.Path == "/flush" {
			w.Header().Set("Content-Length", "0")
			w.(http.Flusher).Flush()
		}
	})
	plain, secure, h2 := httptest.NewServer(handler), httptest.NewTLSServer(handler), httptest.NewUnstartedServer(handler)
	h2.EnableHTTP2 = true
	h2.StartTLS()
	for name, server := range map[string]*httptest.Server{"plain": plain, "TLS": secure, "HTTP/2": h2} {
		defer server.Close()
		send := func(path, body string) {
			response, err := server.Client().Post(server.URL+path, "text/plain", strings.NewReader(body))
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
		}
		// The connection is older than the trace, and is idle for longer than all the requests take.
		send("/", "")
		time.Sleep(20 * time.Millisecond)
		p := read(t, record(t, func() {
			for range 3 {
				send("/", "")
				send("/read", "body")
				send("/unread", "body")
				time.Sleep(40 * time.Millisecond)
				send("/flush", "")
			}
			time.Sleep(20 * time.Millisecond)
		}), Options{})
		if p.Wall.Unit != wall.Request || p.Wall.Count != 12 || under(p, wall.Metric, "Peek") > 0.5 || under(p, wall.Metric, "slowest") == 0 {
			t.Errorf("%s: %v of the unit %s, and %v in the handler", name, p.Wall.Count, p.Wall.Unit, under(p, wall.Metric, "slowest"))
		}
	}
	p := read(t, record(t, func() {
		conn, _ := net.Dial("tcp", plain.Listener.Addr().String())
		defer func() { _ = conn.Close() }()
		_, _ = io.WriteString(conn, strings.Repeat("GET / HTTP/1.1\r\nHost: x\r\n\r\n", 5))
		for replies, n := bufio.NewReader(conn), 0; n < 5; n++ {
			_, _ = http.ReadResponse(replies, nil)
		}
		time.Sleep(20 * time.Millisecond)
	}), Options{})
	if p.Wall.Count != 5 {
		t.Errorf("of 5 requests that were sent ahead, %v were found", p.Wall.Count)
	}
}

func TestAHandlerThatOnlyCallsAnotherIsNotTakenForIt(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { slowest(40 * time.Millisecond) }))
	defer backend.Close()
	get := func(server *httptest.Server) {
		if response, err := server.Client().Get(server.URL); err == nil {
			_ = response.Body.Close()
		}
	}
	proxy := httptest.NewServer(http.TimeoutHandler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { get(backend) }), time.Minute, ""))
	defer proxy.Close()
	p := read(t, record(t, func() {
		for range 5 {
			get(proxy)
		}
		time.Sleep(20 * time.Millisecond)
	}), Options{})
	if p.Wall.Unit != wall.Request || under(p, wall.Metric, "timeoutHandler", "state=network") < 0.25 || p.Wall.Handlers[""] > 0 {
		t.Errorf("the unit is %s, and the handlers are %v", p.Wall.Unit, p.Wall.Handlers)
	}
}

func TestACallCountsThoughOnlyItsEndIsOnThePath(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { slowest(60 * time.Millisecond) }))
	defer backend.Close()
	p := read(t, record(t, func() {
		task(func() {
			var group sync.WaitGroup
			group.Go(func() {
				if response, err := backend.Client().Get(backend.URL); err == nil {
					_ = response.Body.Close()
				}
			})
			quicker(20 * time.Millisecond)
			group.Wait()
		})
	}), Options{Unit: wall.Program})
	if under(p, wall.Waits, "roundTrip", "state=network") == 0 {
		t.Errorf("the call was not counted in the unit %s", p.Wall.Unit)
	}
}

func TestParallelOperationsSayHowManyGoroutinesShareThem(t *testing.T) {
	p := read(t, record(t, func() {
		trace.Log(context.Background(), timerCategory, "start")
		testing.Benchmark(func(b *testing.B) {
			b.SetParallelism(3)
			b.RunParallel(func(pb *testing.PB) {
				quicker(20 * time.Millisecond)
				for pb.Next() {
					quicker(0)
				}
			})
			b.SkipNow()
		})
		trace.Log(context.Background(), timerCategory, "stop")
	}), Options{Unit: wall.Operation})
	if want := 3 * p.Wall.Procs; p.Wall.Parallel != want {
		t.Errorf("got %d, want %d", p.Wall.Parallel, want)
	}
}

func TestTheCriticalPathGoesToWhoeverWasWaitedFor(t *testing.T) {
	const long, short = 60 * time.Millisecond, 20 * time.Millisecond
	jobs := make(chan chan bool)
	defer close(jobs)
	go func() {
		for done := range jobs {
			slowest(long)
			done <- true
		}
	}()
	for name, work := range map[string]func(){
		"a group": func() {
			var group sync.WaitGroup
			group.Go(func() { slowest(long) })
			group.Go(func() { quicker(short) })
			group.Wait()
		},
		"results as they come": func() {
			done := make(chan bool)
			go func() { slowest(long); done <- true }()
			go func() { quicker(short); done <- true }()
			_, _ = <-done, <-done
		},
		"a grandchild": func() {
			done := make(chan bool)
			go func() { go func() { slowest(long); close(done) }() }()
			go quicker(2 * long)
			<-done
		},
		"a worker that was there before": func() {
			done := make(chan bool)
			jobs <- done
			<-done
		},
		"a lock's holder": func() {
			var lock sync.Mutex
			lock.Lock()
			go func() { slowest(long); lock.Unlock() }()
			lock.Lock()
			defer lock.Unlock()
		},
		"not a poller that is stopped": func() {
			stop, done := make(chan bool, 1), make(chan bool)
			go func() {
				for len(stop) == 0 {
					quicker(time.Millisecond)
				}
				close(done)
			}()
			slowest(long)
			stop <- true
			<-done
		},
	} {
		p := read(t, record(t, func() { task(work) }), Options{})
		if got, wrong := under(p, wall.Metric, "slowest", "time.Sleep"), under(p, wall.Metric, "quicker", "state=sleep"); got < 0.6 || wrong > 0.1 {
			t.Errorf("%s: the slowest has %.2f, and the quicker %.2f", name, got, wrong)
		}
	}
}

// tangle starts goroutines that wait for each other in random ways.
func tangle(seed uint64, depth int, lock *sync.Mutex, places chan bool) {
	random := rand.New(rand.NewPCG(seed, 1))
	for range 3 {
		switch child := random.Uint64(); random.IntN(4 + 2*min(depth, 1)) {
		case 0:
			time.Sleep(time.Duration(random.IntN(200)) * time.Microsecond)
		case 1:
			lock.Lock()
			time.Sleep(20 * time.Microsecond)
			lock.Unlock()
		case 2:
			places <- true
			time.Sleep(20 * time.Microsecond)
			<-places
		case 3:
			<-time.After(50 * time.Microsecond)
		case 4:
			var group sync.WaitGroup
			for i := range uint64(3) {
				group.Go(func() { tangle(child+i, depth-1, lock, places) })
			}
			group.Wait()
		case 5:
			done := make(chan bool)
			go func() { tangle(child, depth-1, lock, places); done <- true }()
			tangle(child+1, 0, lock, places)
			<-done
		}
	}
}

func TestThePartsAddUpToTheElapsedTimeHoweverShortTheLogsAre(t *testing.T) {
	var lock sync.Mutex
	places, elapsed := make(chan bool, 2), make([]time.Duration, 12)
	content := record(t, func() {
		var group sync.WaitGroup
		for i := range elapsed {
			group.Go(func() { elapsed[i] = task(func() { tangle(uint64(i), 3, &lock, places) }) })
		}
		group.Wait()
	})
	var truth time.Duration
	for _, d := range elapsed {
		truth += d
	}
	whole := read(t, content, Options{})
	total := whole.Total(whole.MetricIndex(wall.Metric))
	if total < float64(truth) || total > 1.2*float64(truth) || whole.Wall.Count != 12 || under(whole, wall.Metric, "state=sleep") == 0 {
		t.Errorf("%v tasks add up to %v, and in truth to %v", whole.Wall.Count, time.Duration(total), truth)
	}
	for _, epoch := range []int{10, 100, 1000} {
		if p := read(t, content, Options{epoch: epoch}); p.Total(p.MetricIndex(wall.Metric)) != total {
			t.Errorf("with checkpoints every %d segments, the total is %v and not %v", epoch, p.Total(p.MetricIndex(wall.Metric)), total)
		}
	}
}

func TestTheSlowestHundredthHasItsOwnCause(t *testing.T) {
	p := read(t, record(t, func() {
		var group sync.WaitGroup
		for i := range 300 {
			group.Go(func() {
				task(func() {
					if quicker(10 * time.Millisecond); i%50 == 0 {
						slowest(200 * time.Millisecond)
					}
				})
			})
		}
		group.Wait()
	}), Options{})
	mean, slow, s := under(p, wall.Metric, "slowest"), under(p, wall.Slow, "slowest"), p.Wall
	if mean > 0.4 || slow < 0.7 || s.SlowCount != 3 || s.P99 < 200e6 || s.P50 > 100e6 || s.Slowest.Elapsed < 200e6 || s.Typical.Elapsed > 100e6 {
		t.Errorf("it has %.2f of the mean and %.2f of the slowest, in %+v", mean, slow, s)
	}
}

func TestATaskThatAWorkerEndsWasInItsQueue(t *testing.T) {
	p := read(t, record(t, func() {
		queue, done := make(chan *trace.Task, 10), make(chan bool)
		go func() {
			for task := range queue {
				slowest(10 * time.Millisecond)
				task.End()
			}
			close(done)
		}()
		for range 9 {
			_, task := trace.NewTask(context.Background(), "job")
			queue <- task
		}
		close(queue)
		<-done
	}), Options{})
	if queued := under(p, wall.Metric, wall.Behind); p.Wall.Count != 9 || queued < 0.6 || queued > 0.9 {
		t.Errorf("%v tasks were queued for %.2f of their time", p.Wall.Count, queued)
	}
}

func TestWithNoRequestIdleGoroutinesCountForNothing(t *testing.T) {
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: time.Minute})
	if err := recorder.Start(); err != nil {
		t.Fatal(err)
	}
	defer recorder.Stop()
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	idle := make(chan bool)
	go func() { _, _ = listener.Accept() }()
	go func() { <-idle }()
	slowest(100 * time.Millisecond)
	close(idle)
	_ = listener.Close()
	var content bytes.Buffer
	if _, err := recorder.WriteTo(&content); err != nil {
		t.Fatal(err)
	}
	if p := read(t, content.Bytes(), Options{}); p.Wall.Unit != wall.Goroutines || under(p, wall.Metric, "slowest") < 0.7 {
		t.Errorf("the unit is %s, and the sleep has %.2f", p.Wall.Unit, under(p, wall.Metric, "slowest"))
	}
}

// inParts is a trace of two parts, each with one task.
func inParts(t testing.TB) []byte {
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
	return record(t, func() {
		task(func() { slowest(time.Millisecond) })
		// A snapshot ends a part.
		if err := recorder.Start(); err == nil {
			_, _ = recorder.WriteTo(io.Discard)
			recorder.Stop()
		}
		task(func() { slowest(time.Millisecond) })
	})
}

func TestATraceThatIsNotWholeGivesWhatItHas(t *testing.T) {
	content := inParts(t)
	if p := read(t, content, Options{}); p.Wall.Count != 2 || p.Warnings != nil {
		t.Fatalf("the whole has %v tasks, and the warnings %q", p.Wall.Count, p.Warnings)
	}
	for _, lost := range []int{1, 2, 50, 300} {
		if p := read(t, content[:len(content)-lost], Options{}); p.Wall.Count < 1 || !strings.Contains(fmt.Sprint(p.Warnings), "is cut short") {
			t.Errorf("without its last %d bytes: %v tasks, and %q", lost, p.Wall.Count, p.Warnings)
		}
	}
	if p, err := Read(bytes.NewReader(content), Options{Limit: int64(len(content) - 50)}); err != nil || !strings.Contains(fmt.Sprint(p.Warnings), "was cut at") {
		t.Errorf("past the limit: %v", err)
	}
	for want, input := range map[string]string{
		"format of Go 1.99": "go 1.99 trace\x00\x00\x00" + string(content[16:]), "before Go 1.22": "go 1.21 trace\x00\x00\x00",
		"within its first part": string(content[:100]), "no events": string(content[:16]),
	} {
		if _, err := Read(strings.NewReader(input), Options{Limit: math.MaxInt64}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBandsCoverEveryLatencyOnce(t *testing.T) {
	for random, n := rand.New(rand.NewPCG(1, 1)), 0; n < 10_000; n++ {
		ns := random.Int64N(1 << (1 + random.IntN(50)))
		if band := bandOf(ns); bandStart(band) > ns || bandStart(band+1) <= ns {
			t.Fatalf("%d is in the band from %d to %d", ns, bandStart(band), bandStart(band+1))
		}
	}
}

func FuzzTrace(f *testing.F) {
	f.Add(inParts(f))
	f.Fuzz(func(t *testing.T, content []byte) {
		p, err := Read(bytes.NewReader(content), Options{Limit: 1 << 20, epoch: 20})
		if err == nil && (p.Wall == nil || !p.HasElapsedTime()) {
			t.Error("it gave no wall profile, and no error")
		}
	})
}
