package behaviour

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/program"
)

func isSealed(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool { return !field.Exported() })
}

// constructed calls one of the package's constructors: always for a type whose fields only those may fill, and otherwise at times.
func (m *maker) constructed(t types.Type, depth int) (value, bool) {
	const deepest = 3
	owner := t
	if program.IsPointer(t) {
		owner = program.Elem(t)
	}
	fitting := slices.DeleteFunc(slices.Clone(m.constructors), func(c callable) bool {
		return !types.Identical(c.made(), owner) || program.IsPointer(t) && !types.Identical(c.signature.Results().At(0).Type(), t)
	})
	if len(fitting) == 0 || depth > deepest || !isSealed(owner) && !program.IsInterface(owner) && !m.reshaped[bareName(nameOf(owner))] && !m.oneIn(4) {
		return value{}, false
	}
	// Those that are exported come first, and keep the type's rules.
	fitting = slices.DeleteFunc(fitting[:len(fitting):len(fitting)], func(c callable) bool { return c.privacy() > fitting[0].privacy() })
	c := pick(m, fitting...)
	made := value{Kind: honecall.Made, Text: c.name, Type: nameOf(t)}
	if calls := m.recorded[c.name]; len(calls) > 0 && m.oneIn(2) {
		made.Items = pick(m, calls...).Args
		return made, true
	}
	for parameter := range c.signature.Params().Variables() {
		item, err := m.make(parameter.Type(), depth+1)
		if seen := m.seen[spelling(parameter.Type())]; len(seen) > 0 && (err != nil || m.oneIn(2)) {
			item = m.varied(pick(m, seen...))
		} else if err != nil {
			return value{}, false
		}
		made.Items = append(made.Items, item)
	}
	return made, true
}

// structure fills in unexported fields only of the package's own plain records, which have no methods and no constructor to keep a rule.
func (m *maker) structure(t types.Type, depth int) (value, error) {
	v := value{Kind: honecall.Struct, Type: nameOf(t)}
	named, isNamed := types.Unalias(t).(*types.Named)
	isOwn := !isNamed || named.Obj().Pkg() == m.pkg.Types
	if isSealed(t) && (!isOwn || m.constructs(t)) {
		return v, fmt.Errorf("no test passes a %s that hone can copy, and it cannot make one", v.Type)
	}
	isRecord := !isNamed || named.NumMethods() == 0 || !isExportedType(named) && program.IsPlain(t)
	for field := range t.Underlying().(*types.Struct).Fields() {
		if field.Name() == "_" || !field.Exported() && !isRecord {
			continue
		}
		// A field that cannot be made stays zero.
		if item, err := m.make(field.Type(), depth+1); err == nil {
			item.Field = field.Name()
			v.Items = append(v.Items, item)
		}
	}
	return v, nil
}

func (m *maker) ofLibrary(t types.Type) (value, bool) {
	v := value{Type: nameOf(t), Kind: honecall.Spelled}
	switch spelling(types.Unalias(t)) {
	case "bytes.Buffer", "bytes.Reader", "strings.Builder", "strings.Reader":
		v.Kind, v.Data, v.Spare = honecall.Stream, m.text(0), pick(m, 0, 64)
	case "time.Time":
		v.Data = []byte(pick(m, "0001-01-01T00:00:00Z", "1969-12-31T23:59:59.5Z", "2024-02-29T12:30:00.000000001+05:30", "9999-12-31T23:59:59-08:00"))
	case "math/big.Int":
		v.Data = []byte(m.integer(honecall.Int, 64).Text + pick(m, "", "", strconv.FormatUint(m.Uint64(), 10)))
	case "context.Context":
		return box("context.backgroundCtx", value{}), true
	case "net/http.ResponseWriter":
		body := pointerTo(value{Kind: honecall.Stream, Type: "bytes.Buffer"})
		body.Field = "Body"
		return box("*"+recorderType, pointerTo(value{Kind: honecall.Struct, Type: recorderType, Items: []value{body}})), true
	case "error":
		return pick(m, value{Kind: honecall.Nil}, value{Kind: honecall.Error, Data: m.text(1)}, value{Kind: honecall.Error, Text: "io.EOF"}), true
	case "sync.Mutex", "sync.RWMutex":
		return value{}, true
	default:
		return v, false
	}
	return v, true
}

func pointerTo(v value) value {
	return value{Kind: honecall.Pointer, Type: "*" + v.Type, Items: []value{v}}
}

func box(name string, v value) value {
	return value{Kind: honecall.Boxed, Type: name, Items: []value{v}}
}

// bufferMethods are those of a bytes.Buffer that the interfaces of package io have, and readerMethods a bytes.Reader's.
var (
	bufferMethods = []string{"Write", "WriteString", "WriteByte", "WriteRune", "ReadFrom", "Read", "ReadByte", "UnreadByte", "ReadRune", "UnreadRune", "WriteTo", "String"}
	readerMethods = []string{"Read", "ReadAt", "ReadByte", "UnreadByte", "ReadRune", "UnreadRune", "Seek", "WriteTo"}
)

// boxed gives an interface a buffer, a reader, an everyday value or one of the package's own.
func (m *maker) boxed(wanted *types.Interface, depth int) (value, error) {
	const deepest = 4
	isAmong := func(names []string) bool {
		return !wanted.Empty() && !slices.ContainsFunc(slices.Collect(wanted.Methods()), func(method *types.Func) bool { return !slices.Contains(names, method.Name()) })
	}
	var own []types.Type
	for _, t := range m.boxable {
		if types.Implements(t, wanted) {
			own = append(own, t)
		} else if types.Implements(types.NewPointer(t), wanted) {
			own = append(own, types.NewPointer(t))
		}
	}
	if wanted.Empty() && (len(own) == 0 || !m.oneIn(4)) {
		anything, text := types.NewInterfaceType(nil, nil), types.Typ[types.String]
		own = []types.Type{text, text, types.Typ[types.Int], types.Typ[types.Int64], types.Typ[types.Uint8], types.Typ[types.Float64], types.Typ[types.Bool],
			types.NewSlice(types.Typ[types.Uint8]), types.NewSlice(text), types.NewSlice(anything), types.NewMap(text, anything)}
	}
	switch {
	case depth > deepest || wanted.Empty() && m.oneIn(12):
		return value{Kind: honecall.Nil}, nil
	case isAmong(readerMethods) && (len(own) == 0 || m.oneIn(2)):
		name := pick(m, "bytes.Reader", "strings.Reader")
		return box("*"+name, pointerTo(value{Kind: honecall.Stream, Type: name, Data: m.text(0)})), nil
	case isAmong(bufferMethods) && (len(own) == 0 || !m.oneIn(4)):
		return box("*bytes.Buffer", pointerTo(value{Kind: honecall.Stream, Type: "bytes.Buffer"})), nil
	case len(own) == 0:
		return value{}, fmt.Errorf("hone has no value for %s", nameOf(wanted))
	}
	t := pick(m, own...)
	v, err := m.make(t, depth+1)
	return box(reflectName(t), v), err
}

func reflectName(t types.Type) string {
	return strings.ReplaceAll(nameOf(t), "interface{}", "interface {}")
}
