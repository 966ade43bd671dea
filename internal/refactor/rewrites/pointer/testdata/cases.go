package cases

import "sync"

type order struct {
	id, price, total int
	notes            [16]int
}

func (o order) cost() int   { return o.price * 2 }
func (o *order) first() int { return o.notes[0] }
func (o *order) bump() int  { o.price++; return o.price }

func orders(numbers []int) []order {
	list := make([]order, len(numbers))
	for i, n := range numbers {
		list[i] = order{id: i, price: n, notes: [16]int{n}}
	}
	return list
}

func Total(numbers []int) (sum int) {
	for _, o := range orders(numbers) { // fix
		sum += o.cost() + o.first() + o.notes[0]
	}
	return sum
}

func Cheap(numbers []int) int {
	list := orders(numbers)
	var cheap []order
	for i, o := range list { // fix
		if list[i].total = o.price; o.id%2 == 0 {
			list = list[:0]
		}
	}
	for _, o := range orders(numbers) { // fix
		if o.price < 5 {
			cheap = append(cheap, o)
		}
	}
	return len(cheap)
}

func Element(numbers []int, i int) int {
	list := orders(numbers)
	o := list[i] // fix
	sum := o.price + o.id
	list[i].price = 0
	return sum
}

// A copy this large is on the heap.
type page struct{ cells [20_000]int }

var pages = make([]page, 2)

func Pages(n int) (sum int) {
	for _, p := range pages { // fix
		sum += p.cells[max(n, 0)]
	}
	return sum
}

func Changed(numbers []int) (sum int) {
	list := orders(numbers)
	for _, o := range list { // refuse: o is changed
		o.price++
		sum += o.price
	}
	for _, o := range list { // refuse: it is changed
		sum += o.bump()
	}
	return sum
}

func Original(numbers []int) (sum int) {
	list := orders(numbers)
	other := list
	for i, o := range list { // refuse: may change what
		other[i].price = 0
		sum += o.price
	}
	return sum
}

func Field(numbers []int) (sum int) {
	list := orders(numbers)
	for i, o := range list { // refuse: may change what
		zero(&list[i].price)
		sum += o.price
	}
	for i, o := range list { // refuse: may change what
		clear(list[i].notes[:])
		sum += o.notes[0]
	}
	return sum
}

func zero(n *int) { *n = 0 }

func Swapped(numbers []int) int {
	list := orders(append(numbers, 1, 2))
	first := list[0] // refuse: may change what
	list[0] = list[1]
	return first.price
}

// The loop has a copy of the whole array.
func Array(n int) (sum int) {
	var list [3]order
	for i, o := range list { // refuse: may change what
		sum += o.price
		list[(i+1)%3].price = n
	}
	return sum
}

func Later(numbers []int) (sum int) {
	list := orders(numbers)
	var later []func() int
	for _, o := range list { // refuse: a closure
		later = append(later, func() int { return o.price })
	}
	var last *order
	for _, o := range list { // refuse: may last
		last, sum = &o, o.id
	}
	clear(list)
	if last == nil {
		return 0
	}
	return later[0]() + last.price
}

func unlocked(mu *sync.Mutex, list []order) int {
	mu.Lock()
	o := list[0] // refuse: may change what
	mu.Unlock()
	return o.price
}

func Small(pairs [][]int) (sum int) {
	for _, pair := range pairs { // leave
		sum += len(pair)
	}
	return sum
}

func Replaced(n int) (sum int) {
	list := [2]order(orders([]int{n, n}))
	for _, o := range list { // refuse: list is replaced
		sum += o.price
		list = [2]order(orders([]int{0, 0}))
	}
	return sum
}

func (o *order) isIn(set map[*order]bool) bool { return set[o] }
func (o *order) leave(set map[*order]bool)     { delete(set, o) }

type invalid struct{ *order }

func (invalid) Error() string { return "invalid" }
func (o *order) check() error { return invalid{o} }

func identities(list []order, set map[*order]bool) (sum int) {
	for _, o := range list { // refuse: keys of a map
		if o.isIn(set) {
			sum++
		}
	}
	for _, o := range list { // refuse: keys of a map
		o.leave(set)
	}
	for i, o := range list { // refuse: may last in err
		err := o.check()
		list[i].price = 0
		sum += err.(invalid).price
	}
	return sum
}
