package questions

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"sort"
	"unsafe"

	"github.com/hone/hone/internal/program/testdata/questions/dep"
)

type pair struct{ left, right []byte }

var (
	global []byte
	pairs  []*pair
)

func local(n int) int {
	data := /*stays: yes*/ make([]byte, n)
	both := &pair{left: data}
	sort.Slice(data, func(i, j int) bool { return both.left[i] < data[j] })
	fmt.Println(data)
	return dep.Size(bytes.TrimSpace(data))
}

func otherField(n int) []byte {
	both := pair{left: /*stays: yes*/ make([]byte, n)}
	return both.right
}

func sameField(n int) []byte {
	both := pair{left: /*stays: no it is returned*/ make([]byte, n)}
	return both.left
}

func ways(n int, w io.Writer, f func([]byte), c chan []byte, m map[int][]byte) []byte {
	global = /*stays: no it is stored*/ make([]byte, n)
	m[0] = /*stays: no it is stored*/ make([]byte, n)
	c <- /*stays: no it is sent*/ make([]byte, n)
	dep.Keep( /*stays: no it is stored*/ make([]byte, n))
	go dep.Size( /*stays: no a new goroutine*/ make([]byte, n))
	for _, p := range pairs {
		p.left = /*stays: no it is stored*/ make([]byte, n)
	}
	w.Write( /*stays: unknown it is passed to w.Write*/ make([]byte, n))
	f( /*stays: unknown it is passed to f*/ make([]byte, n))
	_ = unsafe.String(unsafe.SliceData( /*stays: unknown*/ make([]byte, n)), n)
	return dep.Half( /*stays: no it is returned*/ make([]byte, n))
}

func intoOuter(n int) (last []byte) {
	func() { last = /*stays: no it is stored*/ make([]byte, n) }()
	return last
}

func shared(s string) bool {
	table := /*only read: yes*/ map[string]int{"a": 1}
	counts := /*only read: no it is changed*/ map[string]int{"a": 1}
	counts[s] += table[s]
	greedy := /*only read: no it is changed by greedy.Longest*/ regexp.MustCompile(`a`)
	greedy.Longest()
	plain := /*only read: yes*/ regexp.MustCompile(`a`)
	return plain.MatchString(s)
}
