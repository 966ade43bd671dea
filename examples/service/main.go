// Service quotes prices over HTTP, and serves /debug/pprof. It is slow on purpose: it
// writes a log line, unbuffered, for every request. hone run --load and hone attach show the cost.
package main

import (
	"flag"
	"fmt"
	"hash/fnv"
	"log"
	"net/http"
	_ "net/http/pprof"
	"os"
	"time"
)

var requestLog *log.Logger

func quote(w http.ResponseWriter, r *http.Request) {
	began, item := time.Now(), r.PathValue("item")
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(item))
	cents := hash.Sum32() % 10_000
	_, _ = fmt.Fprintf(w, "%s costs %d.%02d\n", item, cents/100, cents%100)
	requestLog.Printf("%s %v from %s with %v took %v", r.Method, r.URL, r.RemoteAddr, r.Header, time.Since(began))
}

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve on")
	logPath := flag.String("log", os.DevNull, "the file for the request log")
	lifetime := flag.Duration("for", 10*time.Minute, "exit after this long")
	flag.Parse()
	file, err := os.OpenFile(*logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		log.Fatal(err)
	}
	requestLog = log.New(file, "", log.LstdFlags|log.Lmicroseconds|log.Lshortfile)
	http.HandleFunc("GET /quote/{item}", quote)
	time.AfterFunc(*lifetime, func() { os.Exit(0) })
	log.Fatal(http.ListenAndServe(*address, nil))
}
