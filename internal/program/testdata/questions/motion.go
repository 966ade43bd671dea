package questions

import (
	"strconv"
	"strings"
)

type point struct{ x, y int }

type twin point

var digits, primes = [...]string{"zero", "one"}, [...]int{2, 3}

func (p point) text() string { return strconv.Itoa(p.x) }

func longest(words []string) (most int) {
	for _, word := range words {
		most = max(most, len(word))
	}
	return most
}

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n - 1)
}

func purity(s string, n int, p *point, words []string, ch chan int) {
	_ = /*pure: yes*/ shout(s)
	_ = /*pure: no it changes*/ next()
	_ = /*pure: unknown hone cannot see what runtime.Caller*/ who()
	_ = /*pure: no it looks at a channel*/ len(ch)
	_ = /*harmless: yes*/ strings.ToLower(s) + digits[1]
	_ = /*harmless: unknown p.text() reads memory*/ p.text()
	_ = /*harmless: unknown longest(words) reads memory*/ longest(words)
	_ = /*harmless: unknown depth is recursive*/ depth(n)
	_ = /*harmless: unknown it may panic*/ 1 / n
}

func aliases(p, q *point, t *twin, n *int, list []int, pair *[2]int, words []string, m, other map[int]int, f func()) {
	for range 3 {
		_, q.y, list[0] = /*steady: yes*/ p.x, 1, 2
	}
	for range 3 {
		_, q.x = /*steady: unknown*/ p.x, 1
	}
	for range 3 {
		_, t.x = /*steady: unknown*/ p.x, 1
	}
	for range 3 {
		_, *n = /*steady: unknown*/ p.text(), 1
	}
	for range 3 {
		_, *q = /*steady: unknown*/ p.x, point{}
	}
	for range 3 {
		_, *pair = /*steady: unknown*/ list[0], [2]int{}
	}
	for range 3 {
		_, other[1] = /*steady: unknown*/ len(m), 1
	}
	var own []string
	for range 3 {
		_, own = /*steady: yes*/ longest(words), append(own, "")
	}
	for range 3 {
		_, own = /*steady: unknown*/ longest(words), append(words[:0], "")
	}
	for range 3 {
		_ = /*steady: yes*/ primes[1]
		_ = /*steady: unknown*/ digits[1] // with unsafe, f could change its bytes
		_ = /*steady: unknown*/ calls
		f()
	}
}
