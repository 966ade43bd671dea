package honecall

import (
	"bytes"
	"cmp"
	"encoding"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// The depth keeps within what encoding/json reads. Text and packed numbers count as a value for so many elements.
const mostValues, mostDepth, packedPerValue = 200_000, 4000, 16

// TooLarge is the reason of an Opaque value that lies past the limits.
const TooLarge = "it is too large"

type encoder struct {
	errors  map[string]*error
	ids     map[identity]int
	left    int
	regions []region
	// callsMethods is set if the user's Error methods may be run.
	callsMethods bool
}

type identity struct {
	address uintptr
	t       reflect.Type
}

func newEncoder(errors map[string]*error) *encoder {
	return &encoder{errors: errors, ids: map[identity]int{}, left: mostValues}
}

// exposed returns a value that may be read and set, even if it is an unexported field. One with no address is copied.
func exposed(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func (e *encoder) all(values []reflect.Value) (encoded []Value) {
	for _, v := range values {
		encoded = append(encoded, e.value(v, 0))
	}
	return encoded
}

func (e *encoder) value(v reflect.Value, depth int) Value {
	if e.left--; e.left < 0 || depth > mostDepth {
		return Value{Kind: Opaque, Text: TooLarge}
	}
	if v = exposed(v); v.Kind() == reflect.String || v.Kind() == reflect.Slice {
		if e.left -= v.Len() / packedPerValue; e.left < 0 {
			return Value{Kind: Opaque, Text: TooLarge}
		}
	}
	switch t := v.Type(); {
	case v.Kind() == reflect.Bool:
		return Value{Kind: Bool, Text: strconv.FormatBool(v.Bool())}
	case v.CanInt():
		return Value{Kind: Int, Text: strconv.FormatInt(v.Int(), 10), Bits: t.Bits()}
	case v.CanUint():
		return Value{Kind: Uint, Text: strconv.FormatUint(v.Uint(), 10), Bits: t.Bits()}
	case v.CanFloat():
		return Value{Kind: Float, Text: strconv.FormatFloat(v.Float(), 'g', -1, t.Bits()), Bits: t.Bits()}
	case v.CanComplex():
		return Value{Kind: Spelled, Type: t.String(), Data: fmt.Append(nil, v.Complex())}
	case v.Kind() == reflect.String:
		return e.placed(Value{Kind: String, Data: []byte(v.String())}, v)
	case v.Kind() == reflect.Struct:
		return e.structure(v, depth)
	case v.Kind() == reflect.Array:
		return e.elements(Value{Kind: Array, Type: t.String()}, v, depth)
	case v.IsNil():
		return Value{Kind: Nil}
	case v.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return e.placed(Value{Kind: Bytes, Type: t.String(), Data: bytes.Clone(v.Bytes())}, v)
	case v.Kind() == reflect.Slice:
		if numbers, ok := packed(v); ok {
			return e.placed(numbers, v)
		}
		return e.placed(e.elements(Value{Kind: Slice, Type: t.String()}, v, depth), v)
	case v.Kind() == reflect.Interface:
		return e.boxed(v, depth)
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Map:
		return e.reference(v, depth)
	}
	return Value{Kind: Opaque, Text: "it holds a " + v.Kind().String()}
}

func (e *encoder) elements(list Value, v reflect.Value, depth int) Value {
	for i := 0; i < v.Len() && e.left >= 0; i++ {
		list.Items = append(list.Items, e.value(v.Index(i), depth+1))
	}
	return list
}

func (e *encoder) reference(v reflect.Value, depth int) Value {
	t := v.Type()
	key := identity{v.Pointer(), t}
	// Whether two pointers to nothing are equal is left open by the language.
	if id := e.ids[key]; id > 0 && (v.Kind() == reflect.Map || t.Elem().Size() > 0) {
		return Value{Kind: Same, ID: id}
	}
	encoded := Value{Kind: Pointer, Type: t.String(), ID: len(e.ids) + 1}
	if e.ids[key] = encoded.ID; v.Kind() == reflect.Pointer {
		encoded.Items = []Value{e.value(v.Elem(), depth+1)}
		return e.placed(encoded, v)
	}
	type entry struct {
		order      string
		key, value reflect.Value
	}
	var entries []entry
	for walk := v.MapRange(); walk.Next() && len(entries) < mostValues; {
		entries = append(entries, entry{e.order(walk.Key()), walk.Key(), walk.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.order, b.order) })
	encoded.Kind = Map
	for i := 0; i < len(entries) && e.left >= 0; i++ {
		encoded.Items = append(encoded.Items, e.value(entries[i].key, depth+1), e.value(entries[i].value, depth+1))
	}
	return encoded
}

// order places a key by what it holds, since its address is another in each process.
func (e *encoder) order(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	} else if key.Kind() == reflect.Pointer && e.ids[identity{key.Pointer(), key.Type()}] > 0 {
		return fmt.Sprintf("%9d", e.ids[identity{key.Pointer(), key.Type()}])
	}
	const levels = 3
	return fmt.Sprint(newEncoder(nil).value(key, mostDepth-levels))
}

func (e *encoder) boxed(v reflect.Value, depth int) Value {
	inner := v.Elem()
	failure, isError := v.Interface().(error)
	if isError && e.callsMethods && (inner.Kind() != reflect.Pointer || !inner.IsNil()) {
		return e.failure(failure, depth)
	} else if inner.Type().String() == "http.noBody" {
		return Value{Kind: Nil}
	} else if isError && inner.Type().String() == "*errors.errorString" {
		return Value{Kind: Error, Data: []byte(failure.Error()), Text: e.variableOf(failure)}
	}
	return Value{Kind: Boxed, Type: inner.Type().String(), Items: []Value{e.value(inner, depth+1)}}
}

// failure has what callers can tell of an error: its text, what it is, its type if they can name that, and what it wraps.
func (e *encoder) failure(err error, depth int) Value {
	// fmt survives an Error method that panics.
	encoded := Value{Kind: Error, Data: fmt.Append(nil, err), Text: e.variableOf(err)}
	t := reflect.TypeOf(err).String()
	if isExported(t) {
		encoded.Type, encoded.Fields = t, e.plainFields(reflect.Indirect(reflect.ValueOf(err)), depth)
	}
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		wrapped := wrapper.Unwrap()
		if wrapped != nil {
			encoded.Items = []Value{e.value(reflect.ValueOf(&wrapped).Elem(), depth+1)}
		}
	}
	return encoded
}

// plainFields returns the exported numbers and strings of a struct.
func (e *encoder) plainFields(v reflect.Value, depth int) (fields []Value) {
	for i := 0; v.Kind() == reflect.Struct && i < v.NumField(); i++ {
		if field := v.Type().Field(i); field.IsExported() && (field.Type.Kind() <= reflect.Float64 || field.Type.Kind() == reflect.String) {
			fields = append(fields, e.value(v.Field(i), depth+1))
			fields[len(fields)-1].Field = field.Name
		}
	}
	return fields
}

func (e *encoder) variableOf(err error) (name string) {
	for candidate, variable := range e.errors {
		//nolint:errorlint // it asks which variable this is, not what it wraps
		if reflect.ValueOf(err).Comparable() && *variable == err && (name == "" || candidate < name) {
			name = candidate
		}
	}
	return name
}

func (e *encoder) structure(v reflect.Value, depth int) Value {
	t := v.Type()
	if special, ok := libraryValue(v); ok {
		special.Type = t.String()
		return special
	}
	encoded := Value{Kind: Struct, Type: t.String()}
	for i := range t.NumField() {
		if name := t.Field(i).Name; name != "_" {
			field := e.value(v.Field(i), depth+1)
			field.Field = name
			encoded.Items = append(encoded.Items, field)
		}
	}
	return encoded
}

// libraryValue knows the structs of the standard library whose fields say more than their value, or must not be copied.
func libraryValue(v reflect.Value) (Value, bool) {
	switch x := v.Addr().Interface().(type) {
	case *bytes.Buffer:
		return Value{Kind: Stream, Data: bytes.Clone(x.Bytes())}, true
	case *strings.Builder:
		return Value{Kind: Stream, Data: []byte(x.String())}, true
	case *bytes.Reader:
		rest, _ := io.ReadAll(io.NewSectionReader(x, x.Size()-int64(x.Len()), int64(x.Len())))
		return Value{Kind: Stream, Data: rest}, true
	case *strings.Reader:
		rest, _ := io.ReadAll(io.NewSectionReader(x, x.Size()-int64(x.Len()), int64(x.Len())))
		return Value{Kind: Stream, Data: rest}, true
	}
	switch path := v.Type().PkgPath(); path {
	case "sync":
		return Value{}, true
	case "time", "math/big", "net/netip", "regexp":
		if speller, ok := v.Addr().Interface().(encoding.TextMarshaler); ok {
			if text, err := speller.MarshalText(); err == nil {
				return Value{Kind: Spelled, Data: text}, true
			}
		}
	case "os", "os/exec", "net", "internal/poll", "database/sql", "reflect", "internal/abi", "testing", "runtime":
		if !v.IsZero() && slices.ContainsFunc(reflect.VisibleFields(v.Type()), func(f reflect.StructField) bool { return !f.IsExported() }) {
			return Value{Kind: Opaque, Text: "it holds a " + v.Type().String()}, true
		}
	}
	return Value{}, false
}
