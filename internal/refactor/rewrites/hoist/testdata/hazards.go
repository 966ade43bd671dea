package cases

import (
	"crypto/md5"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
)

func ChangedInChunks() int {
	steps := []int{1, 2, 3, 4} // refuse: it is changed
	for pair := range slices.Chunk(steps, 2) {
		pair[0]++
	}
	return steps[0]
}

func Iterated() (sum int) {
	steps := []int{1, 2, 3, 4} // fix
	for step := range slices.Values(steps) {
		sum += step
	}
	for weight := range maps.Values(map[string]int{"a": 1, "b": 2}) { // fix
		sum += weight
	}
	return sum
}

func ChangedByMethodValue(s string) string {
	re := regexp.MustCompile(`a|ab`) // refuse: it is changed
	if widen := re.Longest; len(s) > 5 {
		widen()
	}
	return re.FindString(s)
}

func SummedInto(data []byte) byte {
	room := []byte{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0} // refuse: appended to
	first, hash := room[0], md5.New()
	hash.Write(data)
	hash.Sum(room[:0])
	return first
}

var letter = regexp.MustCompile(`a`)

func ExpandedInto(s string) byte {
	room := []byte{0, 0} // refuse: appended to
	first := room[0]
	letter.ExpandString(room[:0], "x", s, nil)
	return first
}

type codes []int

func (c codes) Error() string { return "codes" }

func asError() error {
	return codes{1, 2} // refuse: it is returned
}

func Marshalled() ([]byte, error) {
	return json.Marshal(map[string]int{"a": 1, "b": 2}) // fix
}
