// fixture: run --wall
package main

import "runtime"

type node struct{ next *node }

var (
	kept *node
	last []*node
)

func main() {
	for range 300_000 {
		kept = &node{kept}
	}
	for range 400 {
		last = make([]*node, 1<<17) // want gc-delay "help it as they allocate" "of the bytes"
	}
	for range 10 {
		runtime.GC() // want gc-delay "runtime.GC waits"
	}
}
