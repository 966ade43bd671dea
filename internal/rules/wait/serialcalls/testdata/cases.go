// fixture: run --wall
package main

import (
	"context"
	"encoding/json"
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

func (it *item) find()   { it.id, _ = fetch(1) }
func (it *item) lookUp() { it.price, _ = fetch(it.id) }

func throughReceiver() { // not serial-calls
	it := &item{}
	it.find()
	it.lookUp()
}

func load(into any) {
	n, _ := fetch(1)
	json.Unmarshal([]byte(strconv.Itoa(n)), into)
}

func throughPointer() { // not serial-calls
	id := new(int)
	load(id)
	fetch(*id)
}

func allow() error {
	_, err := fetch(1)
	return err
}

func guarded() { // not serial-calls
	if err := allow(); err != nil {
		return
	}
	fetch(2)
}

func onlyIfFound() { // not serial-calls
	n, _ := fetch(1)
	if n == 0 {
		return
	}
	fetch(2)
}

func eachMayFail() { // want serial-calls "None needs another's result" "if one fails"
	a, err := fetch(1)
	if err != nil {
		return
	}
	b, err := fetch(2)
	if err != nil {
		return
	}
	turns += a + b
}

func cleansUp() { // not serial-calls
	defer fetch(2)
	fetch(1)
}

type pager struct{ token int }

func (p *pager) next() bool {
	n, _ := fetch(p.token)
	p.token = n + 1
	return p.token < 4
}

func pagesInCondition() {
	for p := new(pager); p.next(); { // want serial-calls "decides whether there is another pass"
	}
}

func pagesInReceiver() {
	p := new(pager)
	for range 4 {
		p.next() // want serial-calls "may need p.token" "assumes that none depends on another"
	}
}

func earlierElement() {
	var ids [5]int
	for i := 1; i < len(ids); i++ {
		ids[i], _ = fetch(ids[i-1]) // want serial-calls "needs ids"
	}
}

func levels() {
	last := 0
	for range 2 {
		sum := 0
		for i := range 2 {
			n, _ := fetch(last + i) // want serial-calls "needs last"
			sum += n
		}
		last = sum
	}
}

func neverGood() {
	for range 3 {
		if n, _ := fetch(1); n == 0 { // not serial-calls
			break
		}
	}
}

func isSet(id int) bool {
	n, _ := fetch(id)
	return n == 3
}

func testedInPlace() { // not serial-calls
	if isSet(3) {
		fetch(1)
	}
}

func searchedInPlace() {
	for id := range 10 {
		if isSet(id) { // want serial-calls "decides whether there is another pass"
			break
		}
	}
}

func paced() {
	for id := range 3 {
		time.Sleep(time.Millisecond)
		fetch(id) // want serial-calls "pause is not there to spare"
	}
}

var turns int

func main() {
	var clients sync.WaitGroup
	for i, serve := range []func(){
		eachRow, pages, untilFound, eachWithRetries, unrelated, partly, chained, together, eitherOr, throughReceiver, throughPointer,
		guarded, onlyIfFound, eachMayFail, cleansUp, pagesInCondition, pagesInReceiver, earlierElement, levels, neverGood,
		testedInPlace, searchedInPlace, paced,
	} {
		clients.Go(func() {
			for range 10 {
				_, task := trace.NewTask(context.Background(), strconv.Itoa(i))
				serve() // not serial-calls
				task.End()
			}
		})
		clients.Wait()
	}
}
