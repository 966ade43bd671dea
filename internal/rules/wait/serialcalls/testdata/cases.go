// fixture: run --wall
package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime/trace"
	"strconv"
	"sync"
	"time"
)

var other = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	time.Sleep(5 * time.Millisecond)
	io.WriteString(w, r.URL.Path[1:])
}))

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10}}

func fetch(id int) (int, error) {
	response, err := client.Get(other.URL + "/" + strconv.Itoa(id))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strconv.Atoi(string(body))
}

type item struct{ id, price int }

func eachRow() {
	items, total := make([]item, 4), 0
	for i := range items {
		price, err := fetch(items[i].id) // want serial-calls "4 times for each task" "None needs another's result"
		if err != nil {
			return
		}
		items[i].price, total = price, total+price
	}
}

func pages() {
	next := 0
	for range 4 {
		page, _ := fetch(next) // want serial-calls "needs next, from the pass before"
		next = page + 1
	}
}

func untilFound() {
	for id := range 10 {
		found, _ := fetch(id) // want serial-calls "decides whether there is another pass"
		if found == 3 {
			break
		}
	}
}

func retrying(id int) int {
	for attempt := 0; attempt < 3; attempt++ {
		if n, err := fetch(id); err == nil { // not serial-calls
			return n
		}
	}
	return 0
}

func eachWithRetries() {
	for id := range 3 {
		turns += retrying(id) // want serial-calls "3 times" "None needs another's result"
	}
}

func unrelated() { // want serial-calls "3 calls" "None needs another's result"
	a, _ := fetch(1)
	b, _ := fetch(2)
	c, _ := fetch(3)
	turns += a + b + c
}

func partly() { // want serial-calls "Some need another's result" "needs user"
	var user item
	user.id, _ = fetch(1)
	b, _ := fetch(2)
	c, _ := fetch(user.id)
	turns += b + c
}

func chained() { // not serial-calls
	a, _ := fetch(1)
	b, _ := fetch(a)
	turns += b
}

func together() { // not serial-calls
	results := make(chan int)
	for id := range 4 {
		go func() {
			n, _ := fetch(id) // not serial-calls
			results <- n
		}()
	}
	for range 4 {
		<-results
	}
}

func eitherOr() { // not serial-calls
	if turns++; turns%2 == 0 {
		fetch(1)
	} else {
		fetch(2)
	}
}

var turns int

func main() {
	var clients sync.WaitGroup
	for i, serve := range []func(){eachRow, pages, untilFound, eachWithRetries, unrelated, partly, chained, together, eitherOr} {
		clients.Go(func() {
			for range 20 {
				_, task := trace.NewTask(context.Background(), strconv.Itoa(i))
				serve()
				task.End()
			}
		})
		clients.Wait()
	}
}
