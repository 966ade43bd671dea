package questions

import (
	"fmt"
	"slices"
	"sync"
)

type ranking struct{ places map[int]int16 }

func placesOf(n int) (map[int]int16, bool) { return map[int]int16{n: 1}, true }

func passedAround(apart map[int]int16) int {
	places, _ := placesOf(1)
	r := ranking{places}
	count := func(counted map[int]int16) int { return len(counted) }
	return count( /*family: 4 written, yes*/ (r.places)) + len( /*family: 1 written, yes*/ apart)
}

func Exported(given map[int]int32) int { return len( /*family: 1 written, no other packages*/ given) }

func printedMap(shown map[int]int64) { fmt.Println( /*family: 1 written, unknown*/ shown) }

func asAValue(given map[int]uint8) int { return len( /*family: 1 written, unknown*/ given) }

var handlers = []any{asAValue}

type workspace struct{ marks map[int]uint16 }

var (
	workspaces = sync.Pool{New: func() any { return &workspace{marks: map[int]uint16{}} }}
	setLists   sync.Pool
)

func pooledMaps() int {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	lists, _ := setLists.Get().(*[]map[int]uint32)
	setLists.Put(&[]map[int]uint32{})
	return len( /*family: 2 written, yes*/ (w.marks)) + len( /*family: 2 written, yes*/ (*lists)[0])
}

func sizeOf(set map[string]bool) int { return len(set) }

func lentSet(word string) int {
	set := map[string]bool{}
	set[word] = true
	return sizeOf( /*unshared: yes*/ set)
}

func aliasedSet(word string) int {
	set := map[string]bool{}
	alias := set
	set[word] = true
	return len( /*unshared: no*/ alias)
}

func grownLists(grown []int) int {
	grown = grown[:0]
	var added []int
	added = append(added, 1)
	ordered := make([]int, 2)
	slices.Sort(ordered)
	return len( /*only grows: 1 appends, yes*/ added) + len( /*only grows: 0 appends, no*/ ordered) + len( /*only grows: 0 appends, no*/ grown)
}
