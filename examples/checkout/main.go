// Checkout prices a basket by asking a stock service about each item. It is slow on purpose, and
// uses next to no CPU: it waits. hone run --load shows for what.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"
)

var client = &http.Client{Transport: &http.Transport{MaxConnsPerHost: 4}}

func price(item string) (cents int) {
	for {
		response, err := client.Get(stockURL + item)
		if err != nil {
			log.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
			_, _ = fmt.Sscan(string(body), &cents)
			return cents
		}
		time.Sleep(300 * time.Millisecond)
	}
}

func checkout(w http.ResponseWriter, _ *http.Request) {
	total := 0
	for _, item := range []string{"tea", "milk", "oats", "honey"} {
		total += price(item)
	}
	_, _ = fmt.Fprintln(w, total)
}

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve on")
	lifetime := flag.Duration("for", 10*time.Minute, "exit after this long")
	flag.Parse()
	time.AfterFunc(*lifetime, func() { os.Exit(0) })
	http.HandleFunc("GET /checkout", checkout)
	log.Fatal(http.ListenAndServe(*address, nil))
}
