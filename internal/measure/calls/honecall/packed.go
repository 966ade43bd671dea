package honecall

import (
	"bytes"
	"reflect"
	"unsafe"
)

var numberTypes = []any{int8(0), int16(0), int32(0), int64(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0, false}

func memoryOf(list reflect.Value) []byte {
	return unsafe.Slice((*byte)(list.UnsafePointer()), list.Len()*int(list.Type().Elem().Size()))
}

// packed writes a long slice of numbers as its memory, which is a hundred times quicker than a Value for each.
func packed(list reflect.Value) (Value, bool) {
	const long = 512
	if list.Len() < long {
		return Value{}, false
	}
	first := list.Index(0)
	for i, number := range numberTypes {
		like := reflect.ValueOf(number)
		isAlike := like.CanInt() && first.CanInt() || like.CanUint() && first.CanUint() || like.Kind() == first.Kind()
		if isAlike && like.Type().Size() == first.Type().Size() {
			return Value{Kind: Packed, Type: list.Type().String(), Bits: i, Data: bytes.Clone(memoryOf(list))}, true
		}
	}
	return Value{}, false
}

func unpackInto(list reflect.Value, from Value) {
	n := len(from.Data) / int(list.Type().Elem().Size())
	list.Set(reflect.MakeSlice(list.Type(), n, n+from.Spare))
	copy(memoryOf(list), from.Data)
}

// Unpacked returns a Packed value as a Slice, and any other as it is.
func (v Value) Unpacked() Value {
	if v.Kind != Packed {
		return v
	}
	list := reflect.New(reflect.SliceOf(reflect.TypeOf(numberTypes[v.Bits]))).Elem()
	unpackInto(list, v)
	v.Kind, v.Data, v.Bits = Slice, nil, 0
	e := newEncoder(nil)
	e.left = list.Len()
	return e.elements(v, list, 0)
}
