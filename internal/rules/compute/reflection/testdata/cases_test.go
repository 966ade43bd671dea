package fixture

import (
	"reflect"
	"slices"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	h, values, twins := new(header), []any{1, "a", 2}, slices.Repeat(stations, 16)
	others, page := slices.Clone(twins), new([16 << 10]byte)
	for i, s := range others {
		others[i] = new(*s)
	}
	method := reflect.ValueOf(new(total)).Method(0).Interface().(func(float64))
	for b.Loop() {
		readsFields(h)
		comparesDeeply(twins, others)
		switchesOnType(values)
		makesByReflection([]int(nil))
		unwraps(page)
		callsReflectedMethod(method)
	}
}

func BenchmarkInsideALibrary(b *testing.B) {
	h := new(header)
	for b.Loop() {
		encodesStruct(h)
	}
}
