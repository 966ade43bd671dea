package honecall

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
)

// decoder panics on a value that does not fit its type.
type decoder struct {
	*driver
	ids map[int]reflect.Value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (d *decoder) make(t reflect.Type, from Value) reflect.Value {
	v := reflect.New(t).Elem()
	d.fill(v, from)
	return v
}

// withSpare makes room that a call may append to, as slices of real callers often have.
func withSpare(data []byte, spare int) []byte {
	return append(make([]byte, 0, len(data)+spare), data...)
}

func (d *decoder) fill(v reflect.Value, from Value) {
	switch t := v.Type(); from.Kind {
	case Zero, Nil:
	case Bool:
		v.SetBool(from.Text == "true")
	case Int:
		v.SetInt(must(strconv.ParseInt(from.Text, 10, t.Bits())))
	case Uint:
		v.SetUint(must(strconv.ParseUint(from.Text, 10, t.Bits())))
	case Float:
		v.SetFloat(must(strconv.ParseFloat(from.Text, t.Bits())))
	case String:
		v.SetString(string(from.Data))
	case Bytes:
		v.SetBytes(withSpare(from.Data, from.Spare))
	case Spelled:
		if v.CanComplex() {
			v.SetComplex(must(strconv.ParseComplex(string(from.Data), t.Bits())))
		} else {
			must(0, v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(from.Data))
		}
	case Packed:
		unpackInto(v, from)
	case Stream:
		fillStream(v.Addr().Interface(), from)
	case Slice, Array:
		if from.Kind == Slice {
			v.Set(reflect.MakeSlice(t, len(from.Items), len(from.Items)+from.Spare))
		}
		for i, item := range from.Items {
			d.fill(v.Index(i), item)
		}
	case Map:
		v.Set(reflect.MakeMap(t))
		d.ids[from.ID] = v
		for i := 0; i < len(from.Items); i += 2 {
			v.SetMapIndex(d.make(t.Key(), from.Items[i]), d.make(t.Elem(), from.Items[i+1]))
		}
	case Struct:
		d.fillFields(v, from)
	case Pointer:
		v.Set(reflect.New(t.Elem()))
		d.ids[from.ID] = v
		d.fill(v.Elem(), from.Items[0])
	case Same:
		v.Set(d.ids[from.ID])
	case Boxed:
		v.Set(d.make(d.typeNamed(from.Type), from.Items[0]))
	case Error:
		if variable := d.Errors[from.Text]; variable != nil {
			v.Set(reflect.ValueOf(*variable))
		} else {
			v.Set(reflect.ValueOf(errors.New(string(from.Data))))
		}
	case Made:
		d.construct(v, from)
	default:
		panic(from.Text)
	}
}

// fillFields passes over a field that only the other build has.
func (d *decoder) fillFields(v reflect.Value, from Value) {
	for _, item := range from.Items {
		if field, ok := v.Type().FieldByName(item.Field); ok && len(field.Index) == 1 {
			d.fill(exposed(v.Field(field.Index[0])), item)
		}
	}
}

func fillStream(stream any, from Value) {
	switch x := stream.(type) {
	case *bytes.Buffer:
		*x = *bytes.NewBuffer(withSpare(from.Data, from.Spare))
	case *bytes.Reader:
		x.Reset(bytes.Clone(from.Data))
	case *strings.Reader:
		x.Reset(string(from.Data))
	default:
		must(x.(io.Writer).Write(from.Data))
	}
}

// construct takes the first result of a function, unless the second says that it failed.
func (d *decoder) construct(v reflect.Value, from Value) {
	constructor := reflect.ValueOf(d.Funcs[from.Text])
	var args []reflect.Value
	for i, item := range from.Items {
		args = append(args, d.make(constructor.Type().In(i), item))
	}
	results := invoke(constructor, args)
	made := results[0]
	if len(results) > 1 && results[1].IsZero() == (results[1].Kind() == reflect.Bool) || made.Kind() == reflect.Pointer && made.IsNil() {
		panic(from.Text + " failed")
	}
	if !made.Type().AssignableTo(v.Type()) {
		made = made.Elem()
	}
	v.Set(made)
}

func invoke(function reflect.Value, args []reflect.Value) []reflect.Value {
	if function.Type().IsVariadic() {
		return function.CallSlice(args)
	}
	return function.Call(args)
}

// typeNamed knows only the table's types, so that no interface leads to code that hone has not looked at.
func (d *decoder) typeNamed(name string) reflect.Type {
	if t := d.types[name]; t != nil {
		return t
	} else if rest, ok := strings.CutPrefix(name, "*"); ok {
		return reflect.PointerTo(d.typeNamed(rest))
	} else if rest, ok := strings.CutPrefix(name, "[]"); ok {
		return reflect.SliceOf(d.typeNamed(rest))
	} else if rest, ok := strings.CutPrefix(name, "map["); ok {
		key, value, _ := strings.Cut(rest, "]")
		return reflect.MapOf(d.typeNamed(key), d.typeNamed(value))
	}
	panic(fmt.Sprintf("an interface holds a %s", name))
}
