package objfile

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
)

// ErrStripped means that a binary cannot say what types its variables have.
var ErrStripped = errors.New("it has no debug information; build it without -s and -w in -ldflags, and not with go run")

// Debug is a binary's debug information. All addresses are as linked.
type Debug struct {
	binary *Binary
	data   *dwarf.Data
	// Variables are the package variables, by name.
	Variables []Variable

	types map[dwarf.Offset]*Type
	// typesByAddress goes by the runtime's descriptor, from the start of those.
	typesByAddress map[uint64]dwarf.Offset
	typesByName    map[string]dwarf.Offset
	typesStart     uint64
	functions      map[uint64]functionEntry
	sections       map[string][]byte
}

// Variable is a package variable.
type Variable struct {
	Name    string
	Address uint64
	typ     dwarf.Offset
}

// Type is a Go type, as it lies in memory.
type Type struct {
	Name string
	Kind reflect.Kind
	Size uint64
	// Elem is what a pointer, slice, array or channel holds. For a map it is the runtime's header.
	Elem *Type
	// Fields are a struct's, by offset. An interface with methods has a first one named tab.
	Fields []Field
}

// Field is a part of a struct.
type Field struct {
	Name   string
	Offset uint64
	Type   *Type
}

// unknownType stands wherever a type is missing, so that none is nil.
func unknownType() *Type {
	t := &Type{}
	t.Elem = t
	return t
}

// Field returns the field with a name. If there is none, its type has no kind.
func (t *Type) Field(name string) Field {
	for _, f := range t.Fields {
		if f.Name == name {
			return f
		}
	}
	return Field{Type: unknownType()}
}

// Go's own attributes.
const (
	attrKind          dwarf.Attr = 0x2900
	attrElem          dwarf.Attr = 0x2902
	attrRuntimeType   dwarf.Attr = 0x2904
	attrClosureOffset dwarf.Attr = 0x2907
)

func attribute[T any](e *dwarf.Entry, name dwarf.Attr) T {
	value, _ := e.Val(name).(T)
	return value
}

// Debug reads the debug information.
func (b *Binary) Debug() (d *Debug, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("its debug information is damaged")
		}
		if err != nil {
			d, err = nil, fmt.Errorf("cannot read types from the binary %s: %w", b.Path, err)
		}
	}()
	d = &Debug{
		binary: b, types: map[dwarf.Offset]*Type{0: unknownType()}, typesByAddress: map[uint64]dwarf.Offset{}, typesByName: map[string]dwarf.Offset{},
		functions: map[uint64]functionEntry{}, sections: map[string][]byte{},
	}
	var hasSymbols bool
	if d.typesStart, hasSymbols = b.symbol("runtime.types"); !hasSymbols || b.debugSection("abbrev") == nil {
		return nil, ErrStripped
	}
	if d.data, err = b.dwarf(); err == nil {
		err = d.list()
	}
	slices.SortStableFunc(d.Variables, func(a, b Variable) int { return cmp.Compare(a.Name, b.Name) })
	return d, err
}

// list notes where each function, variable and type is described. Most are never asked for.
func (d *Debug) list() error {
	const languageGo = 0x16
	var unit *dwarf.Entry
	for reader := d.data.Reader(); ; {
		e, err := reader.Next()
		if e == nil {
			return err
		}
		switch name := attribute[string](e, dwarf.AttrName); e.Tag {
		case dwarf.TagCompileUnit:
			if unit = e; attribute[int64](e, dwarf.AttrLanguage) == languageGo {
				continue
			}
		case dwarf.TagSubprogram:
			if entry := attribute[uint64](e, dwarf.AttrLowpc); entry != 0 {
				d.functions[entry] = functionEntry{e.Offset, unit}
			}
		case dwarf.TagVariable:
			if place := attribute[[]byte](e, dwarf.AttrLocation); len(place) == 1+d.binary.table.word && place[0] == opAddress {
				d.Variables = append(d.Variables, Variable{name, d.binary.table.wordAt(place[1:], 0), attribute[dwarf.Offset](e, dwarf.AttrType)})
			}
		default:
			if address := attribute[uint64](e, attrRuntimeType); address != 0 {
				d.typesByAddress[address] = e.Offset
			}
			d.typesByName[name] = e.Offset
		}
		reader.SkipChildren()
	}
}

// TypeOf returns a variable's type.
func (d *Debug) TypeOf(v Variable) *Type { return d.typeAt(v.typ) }

// TypeNamed takes a name with its import path. Like the others, it gives a type with no kind if there is none.
func (d *Debug) TypeNamed(name string) *Type { return d.typeAt(d.typesByName[name]) }

// RuntimeType returns the type whose descriptor is at an address, as in an interface.
func (d *Debug) RuntimeType(address uint64) *Type {
	// Some linkers leave the whole address.
	return d.typeAt(cmp.Or(d.typesByAddress[address-d.typesStart], d.typesByAddress[address]))
}

// entries returns an entry, and with children all that is beneath it. A zero entry ends each list of those.
func (d *Debug) entries(offset dwarf.Offset, children bool) (all []*dwarf.Entry) {
	reader := d.data.Reader()
	reader.Seek(offset)
	for depth := 0; len(all) == 0 || children && depth > 0; {
		e, _ := reader.Next()
		if e == nil {
			return append(all, &dwarf.Entry{})
		} else if e.Children {
			depth++
		} else if e.Tag == 0 {
			depth--
		}
		all = append(all, e)
	}
	return all
}

func (d *Debug) typeAt(offset dwarf.Offset) *Type {
	if t := d.types[offset]; t != nil {
		return t
	}
	all := d.entries(offset, true)
	e := all[0]
	kind, inner := reflect.Kind(attribute[int64](e, attrKind)), attribute[dwarf.Offset](e, dwarf.AttrType)
	if e.Tag == dwarf.TagTypedef && kind == reflect.Invalid {
		// A named type is a second name for an entry of the same name.
		if target := d.entries(inner, false)[0]; target.Tag == dwarf.TagTypedef && target.Val(attrKind) == nil {
			d.types[offset] = d.types[0]
		}
		d.types[offset] = d.typeAt(inner)
		return d.types[offset]
	}
	word := uint64(d.binary.table.word)
	t := &Type{Name: strings.TrimPrefix(attribute[string](e, dwarf.AttrName), "noalg."), Kind: kind, Size: uint64(attribute[int64](e, dwarf.AttrByteSize)), Elem: d.types[0]}
	d.types[offset] = t
	switch {
	case e.Tag == dwarf.TagPointerType && inner == 0:
		t.Kind, t.Size = reflect.UnsafePointer, word
	case e.Tag == dwarf.TagPointerType:
		t.Kind, t.Size = reflect.Pointer, word
		t.Elem = d.typeAt(inner)
	case kind == reflect.Map:
		t.Size = word
		t.Elem = d.typeAt(attribute[dwarf.Offset](d.entries(inner, false)[0], dwarf.AttrType))
	case kind == reflect.Chan:
		t.Size = word
		fallthrough
	case kind == reflect.Slice:
		t.Elem = d.typeAt(attribute[dwarf.Offset](e, attrElem))
	case kind == reflect.Array:
		t.Elem = d.typeAt(inner)
	case kind == reflect.Interface:
		t.Size, t.Fields = 2*word, d.typeAt(inner).Fields
	case e.Tag == dwarf.TagStructType && kind != reflect.String:
		t.Kind = reflect.Struct
		for _, member := range all[1:] {
			if member.Tag == dwarf.TagMember {
				t.Fields = append(t.Fields, Field{
					attribute[string](member, dwarf.AttrName), uint64(attribute[int64](member, dwarf.AttrDataMemberLoc)), d.typeAt(attribute[dwarf.Offset](member, dwarf.AttrType)),
				})
			}
		}
	}
	return t
}

// Symbol returns the address of a symbol.
func (b *Binary) Symbol(name string) (uint64, bool) { return b.symbol(name) }

// FunctionFrom returns the name of the function that starts at an address, or "".
func (b *Binary) FunctionFrom(entry uint64) string {
	if i := b.functionAt(entry); i >= 0 && b.table.Funcs[i].Entry == entry {
		return b.table.Funcs[i].Name
	}
	return ""
}

// Calls returns the calls at an address, innermost first.
func (b *Binary) Calls(pc uint64) (calls []profile.Call) {
	if i := b.functionAt(pc); i >= 0 {
		for _, c := range b.table.calls(i, pc) {
			calls = append(calls, profile.Call{Function: c.Name, File: c.File, Line: c.line})
		}
	}
	return calls
}
