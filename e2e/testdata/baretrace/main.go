// Baretrace reads every event of an execution trace, and does nothing with it.
package main

import (
	"io"
	"log"
	"os"

	"golang.org/x/exp/trace"
)

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	events, err := trace.NewReader(file)
	for err == nil {
		_, err = events.ReadEvent()
	}
	if err != io.EOF {
		log.Fatal(err)
	}
}
