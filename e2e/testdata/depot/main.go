// Depot is a service whose delays are known. It times each itself, and gives the sums at /truth.
// A second one is the server that it calls. It ends by itself after two minutes.
package main

import (
	"context"
	"crypto/tls"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"runtime/trace"
	"strings"
	"sync"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
)

var (
	listen   = flag.String("listen", "", "the address for HTTP")
	secure   = flag.String("secure", "", "the address for HTTP/2 over TLS")
	rpc      = flag.String("grpc", "", "the address for gRPC over TLS")
	workers  = flag.Uint("workers", 0, "gRPC's stream workers")
	other    = flag.String("other", "", "the other side's address for TLS")
	otherRPC = flag.String("other-grpc", "", "the other side's address for gRPC")
	database = flag.String("database", "", "the connection string of PostgreSQL")
	drive    = flag.String("drive", "", "call the other side with h2 or grpc, for a while")

	// The certificate is httptest's, which signs itself.
	trusting = &tls.Config{InsecureSkipVerify: true}
)

var truth = struct {
	sync.Mutex
	ns map[string]time.Duration
}{ns: map[string]time.Duration{}}

// timed adds up a part's time, for as long as a trace is being taken.
func timed(part string) (stop func()) {
	began, traced := time.Now(), trace.IsEnabled()
	return func() {
		if elapsed := time.Since(began); traced && trace.IsEnabled() {
			truth.Lock()
			defer truth.Unlock()
			truth.ns[part] += elapsed
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	time.AfterFunc(2*time.Minute, func() { os.Exit(0) })
	connect()
	if *drive != "" {
		sendLoad()
		return
	}
	mux := routes()
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	mux.HandleFunc("/truth", func(w http.ResponseWriter, _ *http.Request) {
		truth.Lock()
		defer truth.Unlock()
		check(json.NewEncoder(w).Encode(truth.ns))
		clear(truth.ns)
	})
	server := httptest.NewUnstartedServer(mux)
	if server.EnableHTTP2 = true; *secure != "" {
		server.Listener = open(*secure)
	}
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	if *rpc != "" {
		s := grpc.NewServer(grpc.Creds(credentials.NewServerTLSFromCert(&server.TLS.Certificates[0])), grpc.NumStreamWorkers(uint32(*workers)))
		grpc_health_v1.RegisterHealthServer(s, health{})
		go s.Serve(open(*rpc))
	}
	check(http.Serve(open(*listen), mux))
}

func open(address string) net.Listener {
	listener, err := net.Listen("tcp", address)
	check(err)
	return listener
}

var (
	db      *sql.DB
	checker grpc_health_v1.HealthClient
	wide    = &http.Client{Transport: &http.Transport{TLSClientConfig: trusting.Clone(), MaxIdleConnsPerHost: 100}}
	h2      = &http.Client{Transport: &http.Transport{TLSClientConfig: trusting.Clone(), ForceAttemptHTTP2: true}}
	narrow  = &http.Client{Transport: &http.Transport{
		TLSClientConfig: trusting.Clone(),
		MaxConnsPerHost: 2, // the limit of connections
	}}
)

func connect() {
	var err error
	db, err = sql.Open("pgx", *database)
	check(err)
	db.SetMaxOpenConns(2) // the limit of the database
	conn, err := grpc.NewClient("passthrough:///"+*otherRPC, grpc.WithTransportCredentials(credentials.NewTLS(trusting)))
	check(err)
	checker = grpc_health_v1.NewHealthClient(conn)
}

func sendLoad() {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for began := time.Now(); time.Since(began) < 20*time.Second; {
				if *drive == "grpc" {
					_, err := checker.Check(context.Background(), &grpc_health_v1.HealthCheckRequest{})
					check(err)
					continue
				}
				response, err := h2.Post("https://"+*other+"/naps", "text/plain", strings.NewReader("body"))
				if check(err); response.ProtoMajor != 2 {
					check(fmt.Errorf("got %s", response.Proto))
				}
				io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		})
	}
	group.Wait()
}
