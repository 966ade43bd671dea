package fixture

import (
	"encoding/binary"
	"reflect"
)

var sink int

type header struct {
	Kind, Length, Flags, Sum uint32
	Times                    [8]int64
}

func readsFields(h any) {
	for range 20 {
		value := reflect.ValueOf(h).Elem()
		sink += int(value.FieldByName("Sum").Uint()) // want reflection "FieldByName" "once for each type"
		sink += int(value.FieldByName("Flags").Uint())
	}
}

func makesByReflection(like any) {
	for range 4 {
		sink += reflect.MakeSlice(reflect.TypeOf(like), 1000, 1000).Len() // want reflection "would have to allocate"
	}
}

func unwraps(pointer any) {
	if _, ok := reflect.ValueOf(pointer).Elem().Interface().(error); ok { // want reflection "copies the whole value" "Addr()"
		sink++
	}
}

func callsReflectedMethod(log func(float64)) {
	for range 100 {
		log(2) // want reflection "was made by package reflect"
	}
}

func encodesStruct(h *header) {
	for range 20 {
		_, _ = binary.Encode(block, binary.BigEndian, h) // want reflection "binary.Encode" "LittleEndian" // not logging
	}
}

func comparesDeeply(a, b []*station) {
	if reflect.DeepEqual(a, b) { // want reflection "slices.Equal"
		sink++
	}
}

func switchesOnType(values []any) {
	for range 1000 {
		for _, value := range values {
			if n, ok := value.(int); ok { // not reflection
				sink += n
			}
		}
	}
}

type station struct {
	name string
	slot int
}

var stations = []*station{{"A", 0}, {"B", 1}, {"C", 2}, {"D", 3}}

var block = make([]byte, 100)

type total float64

func (t *total) Add(x float64) { *t += total(x) }
