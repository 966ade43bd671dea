// Crawl collects the titles of pages, and gives up on those that are slow to come. It leaks on
// purpose, in two ways, and both leaks come from one allocation. hone run --holders tells them apart.
package main

import (
	"bytes"
	"fmt"
	"time"
)

var titles = map[int][]byte{}

// fetch stands in for the network. Each page is 64 KiB.
func fetch(id int) []byte {
	page := bytes.Repeat([]byte{'.'}, 64<<10)
	copy(page, fmt.Sprintf("<title>Page %d</title>", id))
	return page
}

func remember(id int) {
	_, rest, _ := bytes.Cut(fetch(id), []byte("<title>"))
	title, _, _ := bytes.Cut(rest, []byte("</title>"))
	titles[id] = title
}

// preview returns nil for a page that is slow to come, as every fourth is.
func preview(id int) []byte {
	done := make(chan []byte)
	go func() {
		if id%4 == 0 {
			time.Sleep(20 * time.Millisecond)
		}
		done <- fetch(id)
	}()
	select {
	case page := <-done:
		return page
	case <-time.After(time.Millisecond):
		return nil
	}
}

func main() {
	for id := range 1500 {
		remember(id)
		preview(id)
	}
	fmt.Println(len(titles), "titles")
}
