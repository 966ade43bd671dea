package heap

import (
	"math"
	"reflect"
	"strings"

	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// form is how some memory is laid out, given a type.
type form uint8

const (
	untyped form = iota
	// one is a value of the type, and array any number of them. text is the bytes of a string.
	one
	array
	text
	// The parts of a map, with the map's type.
	mapHeader
	mapDirectory
	mapTable
	mapGroups
	channel
	// closure and trieNode say that the memory itself tells its type. captures is what a closure turns out to be.
	closure
	trieNode
	captures
)

// view is memory of some form at the end of a path. Objects have the number of theirs in analysis.state.
type view struct {
	path uint32
	form form
	typ  *objfile.Type
}

// slot is what is known of one pointer in a view.
type slot struct {
	// kind is Slice, String or Interface if the words beside it matter, and Map or Chan for the runtime's pointers to their contents.
	kind reflect.Kind
	// target is the view of what it points to, and size that of one value there.
	target uint32
	size   uint64
	// isTyped is false if the type has no pointer there.
	isTyped bool
	// For an interface, whose path is that of target.
	hasMethods bool
	byType     map[uint64]*slot
}

type typing struct {
	views   []view
	viewIDs map[view]uint32
	// slots goes by a view, and then by words from its start.
	slots [][]*slot
	// closures goes by the function's address, and capturedSteps by the type that is made up for it.
	closures      map[uint64]*objfile.Type
	closureSteps  map[*objfile.Type]step
	capturedSteps map[objfile.Field]step
	refined       map[[2]uint64]uint32
	// localMaps goes by the type of a map's groups.
	localMaps map[*objfile.Type]*objfile.Type
}

func newTyping() typing {
	return typing{
		views: []view{{}}, viewIDs: map[view]uint32{}, slots: [][]*slot{nil}, closures: map[uint64]*objfile.Type{},
		closureSteps: map[*objfile.Type]step{}, capturedSteps: map[objfile.Field]step{}, refined: map[[2]uint64]uint32{},
		localMaps: map[*objfile.Type]*objfile.Type{},
	}
}

func (t *typing) viewID(v view) uint32 {
	id, ok := t.viewIDs[v]
	if !ok {
		id, t.views, t.slots = uint32(len(t.views)), append(t.views, v), append(t.slots, nil)
		t.viewIDs[v] = id
	}
	return id
}

var noType = &objfile.Type{}

func (a *analysis) untypedView(path uint32) uint32 {
	return a.viewID(view{a.extend(path, step{name: profile.StepUntyped, of: noType, isGeneral: true}), untyped, noType})
}

// period is the size of what repeats in a view, or 0.
func (a *analysis) period(v view) uint64 {
	switch v.form {
	case array:
		return v.typ.Size
	case mapGroups:
		return groupOf(v.typ).Size
	case untyped, mapDirectory, text:
		return a.dump.WordSize
	}
	return 0
}

// slotAt describes the pointer at an offset from the start of a view.
func (a *analysis) slotAt(id uint32, offset uint64) *slot {
	const mostKept = 512
	v := a.views[id]
	if period := a.period(v); period > 0 {
		offset %= period
	}
	word := offset / a.dump.WordSize
	if word < uint64(len(a.slots[id])) && a.slots[id][word] != nil {
		return a.slots[id][word]
	}
	s := a.describe(v, offset)
	if word < mostKept {
		if missing := int(word) + 1 - len(a.slots[id]); missing > 0 {
			a.slots[id] = append(a.slots[id], make([]*slot, missing)...)
		}
		a.slots[id][word] = s
	}
	return s
}

func (a *analysis) pointerTo(v view) *slot {
	return &slot{target: a.viewID(v), size: v.typ.Size, isTyped: true}
}

func (a *analysis) unknown(path uint32) *slot { return &slot{target: a.untypedView(path)} }

func (a *analysis) describe(v view, offset uint64) *slot {
	switch v.form {
	case one, captures:
		return a.descend(v.path, v.typ, offset)
	case array:
		return a.descend(a.intoElement(v.path, v.typ), v.typ, offset)
	case mapHeader, mapDirectory, mapTable, mapGroups:
		return a.describeMap(v, offset)
	case channel:
		return a.describeChannel(v, offset)
	}
	return a.unknown(v.path)
}

func (a *analysis) intoElement(path uint32, element *objfile.Type) uint32 {
	if isMachinery(element) || element.Kind == reflect.Pointer && isMachinery(element.Elem) {
		return path
	}
	return a.extend(path, step{name: profile.StepElement, of: element, isInside: true, isGeneral: true})
}

func fieldAt(t *objfile.Type, offset uint64) (objfile.Field, bool) {
	for _, f := range t.Fields {
		if offset >= f.Offset && offset-f.Offset < f.Type.Size {
			return f, true
		}
	}
	return objfile.Field{}, false
}

// descend goes into a value's fields and elements until it comes to the pointer at an offset.
func (a *analysis) descend(path uint32, t *objfile.Type, offset uint64) *slot {
	// Only damaged debug information has a type inside itself.
	const mostNested = 100
	for range mostNested {
		if t.Kind == reflect.Array && t.Elem.Size > 0 && offset < t.Size {
			path, t, offset = a.intoElement(path, t.Elem), t.Elem, offset%t.Elem.Size
			continue
		}
		field, ok := fieldAt(t, offset)
		if !ok || t.Kind != reflect.Struct {
			break
		} else if s := a.describeLibrary(path, t, field, offset-field.Offset); s != nil {
			return s
		}
		path, t, offset = a.intoField(path, t, field), field.Type, offset-field.Offset
	}
	if t.Kind == reflect.Interface && offset == a.dump.WordSize {
		return &slot{kind: t.Kind, target: a.viewID(view{path, one, t}), isTyped: true, hasMethods: t.Field("tab").Type.Size > 0, byType: map[uint64]*slot{}}
	} else if offset != 0 {
		return a.unknown(path)
	}
	switch t.Kind {
	case reflect.Pointer:
		return a.describePointer(path, t.Elem)
	case reflect.UnsafePointer:
		return &slot{target: a.untypedView(path), isTyped: true}
	case reflect.String:
		return &slot{kind: t.Kind, target: a.viewID(view{path, text, t}), size: 1, isTyped: true}
	case reflect.Slice:
		return &slot{kind: t.Kind, target: a.viewID(view{path, array, t.Elem}), size: t.Elem.Size, isTyped: true}
	case reflect.Map:
		return &slot{target: a.viewID(view{path, mapHeader, t}), isTyped: true}
	case reflect.Chan:
		return &slot{target: a.viewID(view{path, channel, t}), isTyped: true}
	case reflect.Func:
		return &slot{target: a.viewID(view{path, closure, t}), isTyped: true}
	}
	return a.unknown(path)
}

func (a *analysis) intoField(path uint32, t *objfile.Type, field objfile.Field) uint32 {
	if _, isClosure := a.closureSteps[t]; isClosure {
		return a.child(path, a.capturedSteps[field])
	} else if isMachinery(t) {
		return a.intoMachinery(path, t, field)
	}
	s := step{name: "struct." + field.Name, of: t}
	pkg := symbol.Package(t.Name)
	if pkg == "" || strings.HasPrefix(t.Name, "go.shape.") {
		return a.extend(path, s)
	}
	// A type that is declared in a function has a number.
	name, _, _ := strings.Cut(strings.ReplaceAll(t.Name, "%2e", ".")[len(pkg)+1:], "[")
	name, _, _ = strings.Cut(name, "·")
	fields := []string{field.Name}
	if isLink(field.Type, t) {
		fields = nil
		for _, f := range t.Fields {
			if isLink(f.Type, t) {
				fields = append(fields, f.Name)
			}
		}
	}
	const mostLinks = 3
	if len(fields) > mostLinks {
		fields = append(fields[:mostLinks-1], "…")
	}
	s.name, s.symbol, s.isGeneral = name+"."+strings.Join(fields, "|"), pkg+"."+name+"."+fields[0], symbol.IsStandard(pkg)
	return a.extend(path, s)
}

// isLink reports whether a field points straight to another of its own struct. All such fields make one step.
func isLink(field, of *objfile.Type) bool { return field.Kind == reflect.Pointer && field.Elem == of }

// everything is how much can be seen through a reference that does not say.
const everything = math.MaxUint32

// reference is a pointer with all that its neighbours tell.
type reference struct {
	address uint64
	// seen is how many bytes it shows, and room how many it could be extended to.
	seen, room uint64
	entries    uint64
	view       uint32
}

// missing is what words gives for a part of a variable that is not kept anywhere.
const missing = math.MaxUint64

// follow reads the pointer at an offset. words reads the memory around it, in which the view starts at start.
func (a *analysis) follow(s *slot, words func(offset uint64) uint64, start, offset uint64) reference {
	word := a.dump.WordSize
	if s.kind == reflect.Interface {
		s = a.inInterface(s, words(offset-word))
	}
	r := reference{address: words(offset), view: s.target, seen: everything, room: everything}
	bytes := func(count uint64) uint64 { return min(min(count, everything)*min(s.size, everything), everything) }
	switch s.kind {
	case reflect.String:
		r.seen = bytes(words(offset + word))
		r.room = r.seen
	case reflect.Slice:
		length := words(offset + word)
		if r.seen, r.room = bytes(length), bytes(words(offset+2*word)); length != missing {
			r.entries = length
		}
	case reflect.Map, reflect.Chan:
		a.followInside(s, &r, words, start, offset)
	default:
		if s.size > 0 {
			r.seen = bytes(1)
		}
	}
	return r
}

// inInterface describes the second word of an interface, given the first.
func (a *analysis) inInterface(s *slot, first uint64) *slot {
	if known := s.byType[first]; known != nil {
		return known
	}
	descriptor := first
	if s.hasMethods {
		descriptor = a.dump.TypeOfTable[first]
	}
	path, t := a.views[s.target].path, a.debug.RuntimeType(descriptor-a.shift)
	// A value that is just one pointer is kept in the interface itself.
	if t.Size == a.dump.WordSize {
		if direct := a.descend(path, t, 0); direct.isTyped && direct.kind == reflect.Invalid {
			s.byType[first] = direct
			return direct
		}
	}
	s.byType[first] = a.describePointer(path, t)
	return s.byType[first]
}
