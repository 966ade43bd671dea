// Shop is a server with net/http/pprof, and flags for the ways in which real ones differ.
package main

import (
	"flag"
	"io"
	"log"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"
)

var (
	address      = flag.String("listen", "", "")
	prefix       = flag.String("prefix", "", "")
	password     = flag.String("password", "", "")
	writeTimeout = flag.Duration("write-timeout", 0, "")
	dieAfter     = flag.Duration("die-after", 5*time.Minute, "")
	dieOnProfile = flag.Int64("die-on-profile", 0, "exit on this request for a CPU profile")
	busy         = flag.Bool("busy", false, "")
	profiling    = flag.Bool("profiling", false, "")
)

var (
	lastOrder *[256 << 10]byte
	shelves   []byte
	profiles  atomic.Int64
)

//go:noinline
func stock() { shelves = make([]byte, 32<<20) }

func order(w http.ResponseWriter, _ *http.Request) {
	lastOrder = new([256 << 10]byte)
	io.WriteString(w, "thanks")
}

func spin() {
	for ; ; time.Sleep(5 * time.Millisecond) {
		for began := time.Now(); time.Since(began) < 2*time.Millisecond; {
		}
	}
}

// opaque hides the connection, as middleware does, so that pprof cannot extend the write deadline.
type opaque struct{ http.ResponseWriter }

func guard(w http.ResponseWriter, r *http.Request) {
	if _, given, _ := r.BasicAuth(); given != *password {
		http.Error(w, "who are you?", http.StatusUnauthorized)
		return
	}
	if strings.HasSuffix(r.URL.Path, "/profile") && profiles.Add(1) == *dieOnProfile {
		os.Exit(7)
	}
	http.StripPrefix(*prefix, http.DefaultServeMux).ServeHTTP(opaque{w}, r)
}

func main() {
	flag.Parse()
	stock()
	time.AfterFunc(*dieAfter, func() { os.Exit(7) })
	if *busy {
		go spin()
	}
	if *profiling {
		pprof.StartCPUProfile(io.Discard)
	}
	http.HandleFunc("/order", order)
	http.HandleFunc("/ping", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "pong") })
	server := &http.Server{Addr: *address, Handler: http.HandlerFunc(guard), WriteTimeout: *writeTimeout}
	log.Fatal(server.ListenAndServe())
}
