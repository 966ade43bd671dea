package fixture

import (
	"container/heap"
	"sort"
	"strings"
)

var sink int

type job struct{ due, id int }

type queue []job

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].due < q[j].due } // want interface-calls "container/heap"
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }    // not hot-spot
func (q *queue) Push(x any)        { *q = append(*q, x.(job)) }   // want slice-growth

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last // not boxing
}

func schedule(dues []int) {
	var q queue
	for id, due := range dues {
		heap.Push(&q, job{due, id}) // want interface-calls "boxed" // not boxing
	}
	for q.Len() > 0 {
		sink += heap.Pop(&q).(job).id // want interface-calls "up and down" "container/heap itself"
	}
}

func sortsNumbers(numbers []int) {
	sort.Slice(numbers, func(i, j int) bool { return numbers[i] < numbers[j] }) // want interface-calls "slices.Sort," // not reflection
}

type byID []job

func (s byID) Len() int           { return len(s) }
func (s byID) Less(i, j int) bool { return s[i].id < s[j].id }
func (s byID) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }

func sortsJobs(jobs []job) {
	sort.Stable(byID(jobs)) // want interface-calls "slices.SortStableFunc"
}

func sortsByCostlyKey(names []string) {
	sort.Slice(names, func(i, j int) bool { // not interface-calls
		return strings.ToUpper(names[i]) < strings.ToUpper(names[j])
	})
}

func digitSum(n int) (sum int) {
	for n = n*n + 1e15; n > 0; n /= 3 {
		sum += n % 3
	}
	return sum
}

func sortsByALoop(numbers []int) {
	sort.Slice(numbers, func(i, j int) bool { // not interface-calls
		return digitSum(numbers[i]) < digitSum(numbers[j])
	})
}

type columns struct{ keys, values []int }

func (c *columns) Len() int           { return len(c.keys) }
func (c *columns) Less(i, j int) bool { return c.keys[i] < c.keys[j] }

func (c *columns) Swap(i, j int) {
	c.keys[i], c.keys[j] = c.keys[j], c.keys[i]
	c.values[i], c.values[j] = c.values[j], c.values[i]
}

func sortsColumns(keys, values []int) {
	sort.Stable(&columns{keys, values}) // want interface-calls "one slice of structs"
}
