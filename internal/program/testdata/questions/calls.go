package questions

import (
	"fmt"
	"hash/maphash"
	"sync"
)

type level int

func (level) String() string { return /*after init: no*/ "level" }

var banner = fmt.Sprint("at ", level(2))

func late() int { return /*after init: yes*/ 1 }

func init() { late() }

type tree interface{ depth() int }

type branch struct{ below tree }

func (b branch) depth() int { return /*once: no*/ 1 + b.below.depth() }

func flat() int { return /*once: yes*/ late() }

func loops(n int, data []byte) {
	/*ends: yes*/ for i := range n {
		calls += i
	}
	/*ends: unknown it may panic*/ for i := range n {
		calls += int(data[i])
	}
	/*ends: no*/ for i := range n {
		if i > calls {
			break
		}
	}
	for header := 0; header < n; {
		body := 0
		for range n {
			/*loops: 2*/ header++
			/*loops: 1*/ body++
		}
	}
}

type node struct{ weight, slot int }

type counted struct{ hits int }

var nodes []*node

func numbers(n int, c *counted) {
	for i := range n {
		nodes = append(nodes, &node{weight: i * i % 7, slot: len(nodes)})
		c.hits++
		_ = /*spread: serial*/ i + 1
		_ = /*spread: bounded*/ n % 100
		_ = /*spread: sparse*/ int(maphash.String(maphash.MakeSeed(), banner)) + 1
		_ = /*spread: unseen*/ n + 1
	}
	_ = /*numbering: field slot.*/ nodes[0]
	_ = /*numbering: field .*/ c
}

var (
	one, two, lent sync.Mutex
	a, b, c, d     int
)

func locks() *sync.Cond {
	/*counter: yes*/ one.Lock()
	a++
	one.Unlock()
	/*counter: no*/ two.Lock()
	b++
	c++
	two.Unlock()
	/*counter: unknown*/ lent.Lock()
	d++
	lent.Unlock()
	return sync.NewCond(&lent)
}
