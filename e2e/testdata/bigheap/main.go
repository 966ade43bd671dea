// Bigheap fills 1 GiB with 15 million objects of one shape, dumps it, and prints the live bytes and objects, and the dump's elapsed and CPU time.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"
)

const objects = 15_000_000

type Session struct {
	Name   string
	Avatar []byte
	Seen   int64
}

// Node and Vertex take 64 and 80 bytes.
type Node struct {
	next, prev *Node
	data       [6]int64
}

type Vertex struct {
	edges [3]*Vertex
	data  [7]int64
}

var (
	sessions = map[string]*Session{}
	list     *Node
	vertices []*Vertex
)

func main() {
	debug.SetGCPercent(-1)
	random := rand.New(rand.NewPCG(1, 2))
	switch os.Args[1] {
	case "map":
		for i := range objects / 3 {
			name := "session-number-" + strconv.Itoa(i)
			sessions[name] = &Session{Name: name, Avatar: make([]byte, 112)}
		}
	case "list":
		for range objects + objects/9 {
			if list = (&Node{next: list}); list.next != nil {
				list.next.prev = list
			}
		}
	case "shuffled":
		// Its order has nothing to do with the addresses.
		nodes := make([]*Node, objects+objects/9)
		for i := range nodes {
			nodes[i] = new(Node)
		}
		for _, i := range random.Perm(len(nodes)) {
			if nodes[i].next = list; list != nil {
				list.prev = nodes[i]
			}
			list = nodes[i]
		}
	case "graph":
		all := make([]*Vertex, objects)
		for i := range all {
			all[i] = new(Vertex)
		}
		for _, v := range all {
			for i := range v.edges {
				v.edges[i] = all[random.IntN(objects)]
			}
		}
		vertices = append(vertices, all[:100]...)
	}
	file, err := os.Create(os.Args[2])
	if err != nil {
		panic(err)
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	began, before := time.Now(), cpuSeconds()
	debug.WriteHeapDump(file.Fd())
	fmt.Println(stats.HeapAlloc, stats.HeapObjects, time.Since(began).Seconds(), cpuSeconds()-before)
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
