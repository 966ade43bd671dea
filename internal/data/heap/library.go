package heap

import (
	"reflect"
	"strings"

	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// This file knows the containers that the runtime and package sync build from unsafe pointers. It finds their
// fields by name, so a release that renames one leaves that memory untyped, and no worse.

// isMachinery reports whether a type's fields would mean nothing to the user, and so make no steps.
func isMachinery(t *objfile.Type) bool {
	switch pkg := symbol.Package(t.Name); pkg {
	case "runtime", "sync", "sync/atomic", "internal/sync":
		return true
	default:
		return strings.HasPrefix(pkg, "internal/runtime/")
	}
}

const trieNodeName, trieEntryName = "internal/sync.node[", "internal/sync.entry["

func (a *analysis) intoMachinery(path uint32, t *objfile.Type, field objfile.Field) uint32 {
	switch isEntry := strings.HasPrefix(t.Name, trieEntryName); {
	case t.Name == "runtime.p" && field.Name == "timers":
		return a.child(path, step{name: profile.StepTimers})
	case isEntry && field.Name == "key":
		return a.intoMap(path, t, profile.StepKey)
	case isEntry && field.Name == "value":
		return a.intoMap(path, t, profile.StepValue)
	}
	return path
}

func (a *analysis) intoMap(path uint32, t *objfile.Type, name string) uint32 {
	return a.extend(path, step{name: name, of: t, isInside: true, isGeneral: true})
}

// describeLibrary returns nil unless the field is one whose declared type hides what it holds.
func (a *analysis) describeLibrary(path uint32, t *objfile.Type, field objfile.Field, offset uint64) *slot {
	switch {
	case strings.HasPrefix(t.Name, "sync/atomic.Pointer[") && len(t.Fields) > 0:
		// Its first field is an empty array of the pointers.
		return a.descend(path, t.Fields[0].Type.Elem, offset)
	case t.Name == "sync.Pool" && (field.Name == "local" || field.Name == "victim"):
		path = a.extend(path, step{name: profile.StepPooled, of: t, isGeneral: true})
		return &slot{target: a.viewID(view{path, array, a.debug.TypeNamed("sync.poolLocal")}), isTyped: true}
	case t.Name == "sync.eface":
		return a.descend(path, a.debug.TypeNamed("interface {}"), field.Offset+offset)
	}
	return nil
}

func (a *analysis) describePointer(path uint32, to *objfile.Type) *slot {
	switch {
	case to.Size == 0:
		return &slot{target: a.untypedView(path), isTyped: true}
	case strings.HasPrefix(to.Name, trieNodeName):
		return &slot{target: a.viewID(view{path, trieNode, to}), isTyped: true}
	}
	return a.pointerTo(view{path, one, to})
}

func tableOf(m *objfile.Type) *objfile.Type { return m.Elem.Field("dirPtr").Type.Elem.Elem }

func groupOf(m *objfile.Type) *objfile.Type {
	if group := m.Field(madeUpGroup).Type; group.Size > 0 {
		return group
	}
	return tableOf(m).Field("groups").Type.Field("data").Type.Elem
}

const slotsInGroup = 8

func (a *analysis) describeMap(v view, offset uint64) *slot {
	part := func(f form) uint32 { return a.viewID(view{v.path, f, v.typ}) }
	group := groupOf(v.typ)
	switch {
	case v.typ == someMap && v.form == mapTable:
		return &slot{target: part(mapGroups), isTyped: true}
	case group.Size == 0 && (v.typ != someMap || v.form == mapGroups):
		return a.unknown(v.path)
	case v.form == mapHeader:
		return &slot{kind: reflect.Map, target: part(mapDirectory), isTyped: true}
	case v.form == mapDirectory:
		return &slot{target: part(mapTable), isTyped: true}
	case v.form == mapTable:
		return &slot{kind: reflect.Map, target: part(mapGroups), size: group.Size / slotsInGroup, isTyped: true}
	}
	// A group has an array of pairs, or one of keys and one of values.
	field, ok := fieldAt(group, offset)
	if !ok || field.Type.Elem.Size == 0 {
		return a.unknown(v.path)
	}
	t := field.Type.Elem
	if offset = (offset - field.Offset) % t.Size; field.Name == "slots" {
		if field, ok = fieldAt(t, offset); !ok {
			return a.unknown(v.path)
		}
		t, offset = field.Type, offset-field.Offset
	}
	if strings.HasPrefix(field.Name, "key") {
		return a.descend(a.intoMap(v.path, v.typ, profile.StepKey), t, offset)
	}
	return a.descend(a.intoMap(v.path, v.typ, profile.StepValue), t, offset)
}

func (a *analysis) describeChannel(v view, offset uint64) *slot {
	header := a.debug.TypeNamed("runtime.hchan")
	if offset == header.Field("buf").Offset {
		return &slot{kind: reflect.Chan, target: a.viewID(view{v.path, array, v.typ.Elem}), isTyped: true}
	}
	return a.descend(v.path, header, offset)
}

// followInside reads what a channel, a map or one of its tables says of its contents. Each begins with its count.
func (a *analysis) followInside(s *slot, r *reference, words func(uint64) uint64, start, offset uint64) {
	target := a.views[s.target]
	if target.form == mapGroups {
		r.seen = uint64(uint16(words(start))) * s.size
		return
	}
	r.entries = words(start)
	// A small map has no directory, and points straight to one group.
	if target.form == mapDirectory && words(offset+a.dump.WordSize) == 0 {
		target.form = mapGroups
		r.view = a.viewID(target)
	}
}

// refine settles the type of memory that tells it in its first word.
func (a *analysis) refine(id uint32, first uint64) uint32 {
	v := a.views[id]
	if v.form == trieNode {
		first &= 0xff
	}
	key := [2]uint64{uint64(id), first}
	if known, ok := a.refined[key]; ok {
		return known
	}
	if v.form == trieNode {
		name := map[bool]string{false: "internal/sync.indirect[", true: trieEntryName}[first != 0]
		name += strings.TrimPrefix(v.typ.Name, trieNodeName)
		// Go 1.27 describes a sync.Map's entries only by their shape.
		if v.form, v.typ = one, a.debug.TypeNamed(name); v.typ.Size == 0 {
			v.typ = a.debug.TypeNamed(strings.ReplaceAll(name, "interface {}", "go.shape.interface {}"))
		}
	} else if t := a.closureType(first - a.shift); t != nil {
		v = view{a.extend(v.path, a.closureSteps[t]), captures, t}
	} else {
		return id
	}
	a.refined[key] = a.viewID(v)
	return a.refined[key]
}

// closureType makes up a struct of the variables that a function has captured. It is nil if no function starts at the address.
func (a *analysis) closureType(entry uint64) *objfile.Type {
	if t := a.closures[entry]; t != nil {
		return t
	}
	name, calls := a.binary.FunctionFrom(entry), a.binary.Calls(entry)
	if name == "" || len(calls) == 0 {
		return nil
	}
	at := calls[len(calls)-1]
	t := &objfile.Type{Name: "closure of " + symbol.Short(name), Kind: reflect.Struct}
	a.closures[entry], a.closureSteps[t] = t, step{name: profile.StepClosure, symbol: name, file: at.File, line: at.Line, of: t}
	locals := a.debug.Locals(entry)
	if method, isValue := strings.CutSuffix(name, "-fm"); isValue {
		receiver := method[:max(strings.LastIndexByte(method, '.'), 0)]
		if pkg, named, isPointer := strings.Cut(receiver, ".(*"); isPointer {
			receiver = "*" + pkg + "." + strings.TrimSuffix(named, ")")
		}
		locals = []objfile.Local{{Name: "receiver", Type: a.debug.TypeNamed(receiver), Function: method, Captured: a.dump.WordSize}}
	}
	for _, local := range locals {
		if local.Captured > 0 {
			// The name keeps it apart from the like variable of another closure.
			field := objfile.Field{Name: name + " " + local.Name, Offset: local.Captured, Type: local.Type}
			t.Fields, t.Size, a.capturedSteps[field] = append(t.Fields, field), max(t.Size, field.Offset+field.Type.Size), localStep(local, at)
		}
	}
	return t
}

func localStep(local objfile.Local, at profile.Call) step {
	name := strings.TrimPrefix(local.Name, "&")
	if name == "" || name[0] == '~' || name[0] == '.' {
		name = "temporary"
	}
	return step{name: name + " (in " + symbol.Brief(local.Function) + ")", symbol: local.Function, file: at.File, line: at.Line, declared: local.Line}
}
