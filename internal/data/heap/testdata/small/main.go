// Small dumps a heap of a few objects to the file that it is given.
package main

import (
	"os"
	"runtime/debug"
)

var kept = map[string]any{}

func main() {
	queue := make(chan []string, 2)
	queue <- os.Args
	kept["queue"], kept["self"], kept["closure"] = queue, &kept, func() int { return len(queue) }
	file, err := os.Create(os.Args[1])
	if err != nil {
		panic(err)
	}
	debug.WriteHeapDump(file.Fd())
	os.Stdout.WriteString("0\n")
}
