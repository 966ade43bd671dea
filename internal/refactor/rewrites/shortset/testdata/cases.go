package cases

import (
	"slices"
	"sync"
)

func Neighbours(numbers []int) (total int) {
	sets := make([]map[int]bool, len(numbers)+1)
	for i, n := range numbers {
		if sets[i/2] == nil {
			sets[i/2] = map[int]bool{}
		}
		sets[i/2][n%4] = true // fix
	}
	for i := range sets {
		if len(sets[i]) == 0 {
			sets[i] = map[int]bool{}
		}
	}
	for _, set := range sets {
		total += len(set)
		for member := range set {
			total += member
		}
	}
	return total
}

func Distinct(words []string) (lengths []int) {
	seen := make(map[int]struct{}, len(words))
	for _, word := range words {
		n := len(word) % 5
		if _, ok := seen[n]; ok { // fix
			continue
		}
		seen[n] = struct{}{}
		lengths = append(lengths, n)
	}
	return lengths
}

type room struct{ guests map[string]bool }

func (r *room) swap(in, out string) {
	if !r.guests[in] {
		r.guests[in] = true // fix
	}
	delete(r.guests, out)
}

func sorted(set map[string]bool) (members []string) {
	for member := range set {
		members = append(members, member)
	}
	slices.Sort(members)
	return members
}

func Guests(words []string) ([]string, bool) {
	r := &room{guests: map[string]bool{"a": true, "b": true}}
	for i, word := range words {
		if r.swap(word, words[i/2]); len(r.guests) > 6 {
			clear(r.guests)
		}
	}
	return sorted(r.guests), r.guests == nil
}

func lengthsOf(words []string) map[uint8]bool {
	lengths := map[uint8]bool{}
	for _, word := range words {
		lengths[uint8(len(word)%7)] = true // fix
	}
	return lengths
}

func Lengths(words []string) bool { return lengthsOf(words)[3] }

func add(set map[int16]bool, n int) {
	set[int16(n%4)] = true // refuse: not shared as a map is
}

func AddedByACallee(numbers []int) int {
	set := map[int16]bool{}
	for _, n := range numbers {
		add(set, n)
	}
	return len(set)
}

func Aliased(numbers []int) int {
	set := map[int]bool{}
	same := set
	for _, n := range numbers {
		set[n%4] = true // refuse: not shared as a map is
	}
	return len(same)
}

func AddedToACopy(numbers []int) int {
	sets := []map[int]bool{{}, {}}
	for _, set := range sets {
		set[len(numbers)] = true // refuse: not shared as a map is
	}
	return len(sets[0])
}

type bag struct{ items map[int]bool }

func (b bag) put(n int) {
	b.items[n%4] = true // refuse: is a copy
}

func ValueReceiver(numbers []int) int {
	b := bag{map[int]bool{}}
	for _, n := range numbers {
		b.put(n)
	}
	return len(b.items)
}

func KeepsFalse(numbers []int) int {
	isEven := map[int]bool{}
	for _, n := range numbers {
		isEven[n%4] = n%2 == 0 // refuse: not just a set
	}
	return len(isEven)
}

func DeletedInARange(numbers []int) int {
	set := map[int]bool{}
	for _, n := range numbers {
		set[n%4] = true // refuse: changes meanwhile
	}
	for n := range set {
		delete(set, n)
	}
	return len(set)
}

func EqualMembers(a, b int) int {
	set := map[int]bool{a: true, b: true}
	set[0] = true // refuse: may be equal
	return len(set)
}

func Counted(numbers []int) int {
	counts := map[int]int{}
	for _, n := range numbers {
		counts[n%4]++ // leave
	}
	return len(counts)
}

var listPool sync.Pool

func getList(n int) *[]map[uint16]bool {
	if kept, ok := listPool.Get().(*[]map[uint16]bool); ok && n <= cap(*kept) {
		*kept = (*kept)[:n]
		return kept
	}
	made := make([]map[uint16]bool, n)
	return &made
}

func putList(used *[]map[uint16]bool) {
	items := *used
	clear(items)
	listPool.Put(used)
}

// Pooled is as the rewrite pool leaves it.
func Pooled(numbers []int) (total int) {
	pooled := getList(len(numbers))
	defer putList(pooled)
	sets := (*pooled)[:len(*pooled):len(*pooled)]
	for i, n := range numbers {
		sets[i] = make(map[uint16]bool)
		sets[i/2][uint16(n%4)] = true // fix
		total += len(sets[i/2])
	}
	return total
}
