package tests

import (
	"bytes"
	"container/list"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"regexp"
	"sync"
	"testing"

	"github.com/hone/hone/internal/program/testdata/tests/dep"
)

type store struct {
	m, own map[string]int
	n      int
}

func (s *store) put()     { s.m["k"] = 1 }
func (s store) set()      { s.m["k"] = 1 }
func (s *store) get() int { return s.m["k"] }
func current() *store     { return shared }

type handler struct{}

func (handler) ServeHTTP(http.ResponseWriter, *http.Request) { count++ }

var (
	count   int
	shared  = &store{}
	byValue store
	all     = map[string]*store{}
	putter  interface{ put() }
	boxed   any
	buffer  bytes.Buffer
	queue   list.List
	numbers []int
	events  chan int
	hook    func()
	rows    []struct{ run func() }
	lazy    = sync.OnceValue(func() *store { return &store{} })
	once    sync.Once
	mu      sync.Mutex
	word    = regexp.MustCompile("a")
	errGone = errors.New("gone")
	logger  = log.New(io.Discard, "", 0)
)

var _ = []func(*testing.T){
	/*beside: no*/ func(*testing.T) { shared.put() },
	/*beside: no*/ func(*testing.T) { current().n++ },
	/*beside: no*/ func(*testing.T) { byValue.set() },
	/*beside: no*/ func(*testing.T) { c := byValue; c.put() },
	/*beside: no*/ func(*testing.T) { putter.put() },
	/*beside: no*/ func(*testing.T) { boxed.(*store).n++ },
	/*beside: no*/ func(*testing.T) { f := shared.put; f() },
	/*beside: no*/ func(*testing.T) { s := shared; func() { s.n++ }() },
	/*beside: no*/ func(*testing.T) { (&store{m: shared.m}).put() },
	/*beside: no*/ func(*testing.T) { lazy().put() },
	/*beside: no*/ func(*testing.T) {
		for _, s := range all {
			s.n++
		}
	},
	/*beside: no*/ func(*testing.T) { _ = append(numbers[:0], 1) },
	/*beside: no*/ func(*testing.T) { maps.Copy(all, all) },
	/*beside: no*/ func(*testing.T) { fmt.Fprint(&buffer, 1) },
	/*beside: no*/ func(*testing.T) { json.Unmarshal(nil, shared) },
	/*beside: no*/ func(*testing.T) { queue.PushBack(1) },
	/*beside: no*/ func(*testing.T) { http.TimeoutHandler(handler{}, 0, "") },
	/*beside: no*/ func(*testing.T) { var s interface{ Set() } = dep.Setter{}; s.Set() },
	/*beside: no*/ func(*testing.T) { os.Setenv("A", "b") },
	/*beside: no*/ func(*testing.T) { os.Stdout = nil },
	/*beside: no*/ func(*testing.T) { log.SetOutput(nil) },
	/*beside: no*/ func(*testing.T) { log.Default().SetOutput(nil) },
	/*beside: no*/ func(*testing.T) { logger.SetOutput(nil) },
	/*beside: no*/ func(*testing.T) { flag.Bool("b", false, "") },
	/*beside: no*/ func(*testing.T) { flag.CommandLine.Parse(nil) },
	/*beside: no*/ func(*testing.T) { flag.Lookup("v").Value.Set("1") },
	/*beside: no*/ func(*testing.T) { http.DefaultServeMux.Handle("/", nil) },
	/*beside: no*/ func(*testing.T) { http.DefaultTransport.(*http.Transport).Proxy = nil },
	/*beside: no*/ func(*testing.T) { http.DefaultClient.Timeout = 1 },
	/*beside: no*/ func(*testing.T) { testing.AllocsPerRun(1, func() {}) },
	/*beside: unknown*/ func(*testing.T) { hook() },
	/*beside: unknown*/ func(*testing.T) { <-events },
	/*beside: unknown*/ func(*testing.T) {
		for _, row := range rows {
			row.run()
		}
	},
	/*beside: yes*/ func(t *testing.T) { t.Log(shared, shared.get(), word.FindString("a"), errors.Is(io.EOF, errGone)) },
	/*beside: yes*/ func(*testing.T) { c := byValue; c.n++ },
	/*beside: yes*/ func(*testing.T) { s := &store{m: shared.m, own: map[string]int{}}; s.own["k"] = s.get() },
	/*beside: yes*/ func(*testing.T) { mu.Lock(); once.Do(func() { count = 1 }); mu.Unlock() },
	/*beside: yes*/ func(*testing.T) { fmt.Fprintln(os.Stderr); logger.Print(); http.DefaultClient.Get("") },

	/*table: yes*/ func(t *testing.T) {
		for _, row := range []struct{ s *store }{{&store{}}} {
			t.Run("", func(*testing.T) { row.s.put() })
		}
	},
	/*table: no the subtests share s*/ func(t *testing.T) {
		for _, s := range []*store{{}} {
			for range 2 {
				t.Run("", func(*testing.T) { s.put() })
			}
		}
	},
	/*table: no what follows*/ func(t *testing.T) {
		for _, name := range []string{"a"} {
			if name != "" {
				t.Run(name, func(*testing.T) { os.Stat(name) })
			}
			os.Remove(name)
		}
	},
	/*table: unknown the rows may share s*/ func(t *testing.T) {
		s := &store{}
		rows := []struct{ s *store }{{s}, {s}}
		for _, row := range rows {
			t.Run("", func(*testing.T) { row.s.put() })
		}
	},
}
