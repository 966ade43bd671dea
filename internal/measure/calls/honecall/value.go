// Package honecall is the agent that records calls and makes them. hone uses its types, and puts its source into the
// standard library by overlay, so it keeps to Go 1.24 and imports nothing else.
package honecall

import (
	"bytes"
	"context"
	"io"
	"reflect"
	"strings"
	"time"
)

// Kind is the form of a Value.
type Kind int

// The kinds.
const (
	// Zero is whatever its type's zero value is, and stands for state that is not worth keeping, such as a lock's.
	Zero Kind = iota
	Nil
	// These four have their Go literal in Text, less any quotes or conversion.
	Bool
	Int
	Uint
	Float
	// These have Data. Spelled is a value of the library's that has a form as text, and Stream a buffer or a reader, as its unread bytes.
	String
	Bytes
	Spelled
	Stream
	// Packed is a long slice of numbers. Its Bits say of which type.
	Packed
	// These have Items: elements; keys and values in turn; named fields; what is pointed to; what an interface holds; what an error wraps.
	Slice
	Array
	Map
	Struct
	Pointer
	Boxed
	Error
	// Same is a pointer or a map that was met before, under its ID.
	Same
	// Opaque could not be written down, for the reason in Text.
	Opaque

	// The rest are only for arguments. Made is the result of the function in Text, given Items, or what that points to.
	Made
	// Part is the earlier argument number ID, from element Offset on.
	Part
	// Again is the receiver of the call before.
	Again
)

// Value is a Go value, written down so that another build can compare it, or make it again.
type Value struct {
	Kind Kind `json:"k,omitempty"`
	// Type is as reflect writes it. For Spelled, Stream and Boxed it is that of the concrete value, and for Error that too if it is exported.
	Type string `json:"t,omitempty"`
	// Field is the name that a struct has for the value.
	Field string `json:"f,omitempty"`
	// Text, for an Error, names the variable that it is.
	Text  string  `json:"x,omitempty"`
	Data  []byte  `json:"d,omitempty"`
	Items []Value `json:"i,omitempty"`
	ID    int     `json:"n,omitempty"`
	// Fields are the exported ones of an Error that has a Type.
	Fields []Value `json:"e,omitempty"`
	// Bits is the size of a number, and Spare the room after a slice's end.
	Bits  int `json:"b,omitempty"`
	Spare int `json:"c,omitempty"`
	// Shares is the part of an argument that the value lies in, such as "$1.Rows", or an earlier result, such as "$r0.0", and Offset how many bytes into that.
	Shares string `json:"s,omitempty"`
	Offset int    `json:"o,omitempty"`
}

// Call is a function, and its arguments. A method's first is a pointer to its receiver.
type Call struct {
	Func string
	Args []Value
}

// Script is what one process does. Each of its sequences is calls in a row, on one receiver if they are of methods.
type Script struct {
	Sequences [][]Call
	// Methods is set if the first argument of each call is a receiver.
	Methods bool
	// Allowed are those of the table's added types that these calls may meet.
	Allowed []string
	// Patience and MostBytes limit each call.
	Patience  time.Duration
	MostBytes uint64
}

// Outcome is what came of a Call.
type Outcome struct {
	// Unusable is why the arguments could not be made, and Stopped why the call did not return.
	Unusable string `json:",omitempty"`
	Stopped  string `json:",omitempty"`
	// Panic is what it panicked with. IsFault is set if that is the runtime's complaint.
	Panic   *string `json:",omitempty"`
	IsFault bool    `json:",omitempty"`
	// Args are as the call left them. Earlier, for the last of a sequence, has the results of each call before it, as they are now.
	Args, Results []Value   `json:",omitempty"`
	Earlier       [][]Value `json:",omitempty"`
	// Reached lists the marks that this call was the first to pass.
	Reached []int `json:",omitempty"`
	Took    time.Duration
}

// Table is all that a driver may call and make.
type Table struct {
	Funcs map[string]any
	// Errors has the variables that callers compare errors with, and types all that an interface may be given.
	Errors map[string]*error
	types  map[string]reflect.Type
	added  map[string]reflect.Type
}

// NewTable returns one with what any package may need from the library.
func NewTable() Table {
	t := Table{
		Funcs: map[string]any{}, Errors: map[string]*error{"io.EOF": &io.EOF, "io.ErrUnexpectedEOF": &io.ErrUnexpectedEOF},
		types: map[string]reflect.Type{"interface {}": reflect.TypeFor[any](), "error": reflect.TypeFor[error]()}, added: map[string]reflect.Type{},
	}
	for _, value := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0, time.Time{}, time.Second,
		bytes.Buffer{}, bytes.Reader{}, strings.Builder{}, strings.Reader{}, io.Discard, context.Background(),
	} {
		t.types[reflect.TypeOf(value).String()] = reflect.TypeOf(value)
	}
	return t
}

// Reader returns a function that gives the value of a variable.
func Reader(address any) any {
	variable := reflect.ValueOf(address).Elem()
	return reflect.MakeFunc(reflect.FuncOf(nil, []reflect.Type{variable.Type()}, false), func([]reflect.Value) []reflect.Value { return []reflect.Value{variable} }).Interface()
}

// AddType takes a pointer to a type.
func (t Table) AddType(pointer any) {
	t.added[reflect.TypeOf(pointer).Elem().String()] = reflect.TypeOf(pointer).Elem()
}

// The variables that name the files of a script and of its outcomes, and the folder for recorded calls.
const (
	ScriptVariable   = "HONE_SCRIPT"
	OutcomesVariable = "HONE_OUTCOMES"
	RecordsVariable  = "HONE_RECORDS"
)
