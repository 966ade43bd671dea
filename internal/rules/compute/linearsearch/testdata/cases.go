// fixture: bench -benchtime=50ms

package fixture

import (
	"slices"
	"strings"
)

type user struct {
	id   int
	name string
	next *user
}

type directory struct {
	users []user
	first *user
}

func (d *directory) byID(id int) *user {
	for i := range d.users {
		if d.users[i].id == id { // want linear-search "elements of d.users with id" "keyed by d.users[i].id" "meets first" "binary search"
			return &d.users[i]
		}
	}
	return nil
}

func (d *directory) linked(id int) *user {
	u := d.first
	for u != nil && u.id != id { // want linear-search "a linked list"
		u = u.next
	}
	return u
}

func blocked(words, list []string) (n int) {
	for _, word := range words {
		if slices.Contains(list, word) { // want linear-search "among the 400 elements of list" "keyed by the elements"
			n++
		}
	}
	return n
}

func named(users []user, name string) int {
	return slices.IndexFunc(users, func(u user) bool { return strings.EqualFold(u.name, name) }) // want linear-search "u.name in one case"
}

func bucket(bounds []float64, v float64) int { // want linear-search "ascending order" "binary search"
	for i, bound := range bounds {
		if v < bound {
			return i
		}
	}
	return len(bounds)
}

func joined(left, right []user) (pairs int) { // want linear-search "map of slices"
	for _, a := range left {
		for _, b := range right {
			if b.id != a.id {
				continue
			}
			pairs += len(b.name)
		}
	}
	return pairs
}

func amongFew(few []int, v int) bool { // not linear-search
	for _, x := range few {
		if x == v {
			return true
		}
	}
	return false
}

// The first that is large enough, in no order, has to be looked for.
func firstAbove(values []float64, v float64) int { // not linear-search
	for i, x := range values {
		if x > v {
			return i
		}
	}
	return -1
}

func sumAndFind(values []int, v int) (sum, at int) { // not linear-search
	for i, x := range values {
		if x == v {
			at = i
		}
		sum += x
	}
	return sum, at
}

// Each call goes on from where the last one stopped.
func nextMark(text []rune, from int, mark rune) int { // not linear-search
	for i := from; i < len(text); i++ {
		if text[i] == mark {
			return i
		}
	}
	return len(text)
}

// Each row is searched once.
func rowsWith(rows [][]int, v int) (n int) { // not linear-search
	for _, row := range rows {
		for _, x := range row {
			if x == v {
				n++
				break
			}
		}
	}
	return n
}

func pick(weights []int, mark int) int {
	sum := 0
	for i, weight := range weights { // want linear-search "working out sum from the start" "binary search"
		if sum += weight; sum > mark {
			return i
		}
	}
	return -1
}

type task struct {
	due  int
	done bool
}

func schedule(tasks []task) (sum int) {
	for turn := range tasks {
		next, soonest := 0, 1<<30
		for i := range tasks { // want linear-search "pick the best one" "heap"
			if !tasks[i].done && tasks[i].due < soonest {
				next, soonest = i, tasks[i].due
			}
		}
		tasks[next].done, sum = true, sum+turn*next
	}
	return sum
}

func lineEnd(text []byte) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\n' { // want linear-search "IndexByte"
			return i
		}
	}
	return len(text)
}

// The result needs every pair.
func touching(points []float64) (n int) { // not linear-search
	for _, p := range points {
		for _, q := range points {
			if (p-q)*(p-q) < 0.1 {
				n++
			}
		}
	}
	return n
}

// Each element before the bound is tried.
func isPrime(primes []int, n int) bool { // not linear-search
	for _, p := range primes {
		if p*p > n {
			break
		}
		if n%p == 0 {
			return false
		}
	}
	return true
}

// No map answers this for every mask.
func withAll(flags []int, mask int) int { // not linear-search
	for i, f := range flags {
		if f&mask == mask {
			return i
		}
	}
	return -1
}

// All have moved since the last scan.
func race(runners []*task, laps int) (sum int) { // not linear-search
	for range laps {
		for _, r := range runners {
			r.due++
		}
		best := runners[0]
		for _, r := range runners {
			if r.due > best.due {
				best = r
			}
		}
		sum += best.due
	}
	return sum
}

// Each row has another best.
func likeliest(rows [][]int, weights []int) (sum int) { // not linear-search
	for _, row := range rows {
		best, at := -1, 0
		for i, weight := range weights {
			if v := weight * row[i]; v > best {
				best, at = v, i
			}
		}
		sum += at
	}
	return sum
}

func tryAll(odd []int) (n int) {
	for i := range 400 {
		if n += withAll(odd, 1024+i); isPrime(odd, 104_729) {
			n++
		}
	}
	return n
}

type box struct{ x, y, width int }

// The order of x says nothing of y.
func hit(boxes []box, x, y int) int { // not linear-search
	for i, b := range boxes {
		if x < b.x+b.width && y < b.y {
			return i
		}
	}
	return -1
}

func spanning(boxes []box, x int) int { // want linear-search "binary search" "do not overlap"
	for i, b := range boxes {
		if b.x <= x && x < b.x+b.width {
			return i
		}
	}
	return -1
}

func atBoth(boxes []box, x, y int) int { // want linear-search "map of slices"
	for i, b := range boxes {
		if b.x == x && b.y == y {
			return i
		}
	}
	return -1
}

func atEither(boxes []box, x, y int) int { // want linear-search "needs a map too"
	for i, b := range boxes {
		if b.x == x || b.y == y {
			return i
		}
	}
	return -1
}

func locate(boxes []box) (sum int) {
	for i := range boxes {
		sum += hit(boxes, i, 400) + spanning(boxes, i) + atBoth(boxes, i, i) + atEither(boxes, i, 500)
	}
	return sum
}

func first[T any](list []T, passes func(T) bool) (found T) {
	for _, element := range list {
		if passes(element) {
			return element
		}
	}
	return found
}

func withID(users []user, id int) user {
	return first(users, func(u user) bool { return u.id == id }) // want linear-search "among the 400 elements of users"
}

func header(headers map[string]int, name string) int {
	for key, value := range headers { // not map-access
		if strings.EqualFold(key, name) { // want linear-search "in one case"
			return value
		}
	}
	return 0
}

func evict(used map[int]int) {
	oldest, at := 0, 1<<62
	for key, when := range used { // want linear-search "the best one"
		if when < at {
			oldest, at = key, when
		}
	}
	delete(used, oldest)
}

func earliest(used map[int]int) int { // not linear-search
	at := 1 << 62
	for _, when := range used {
		if when < at {
			at = when
		}
	}
	return at
}
