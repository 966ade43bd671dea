package heap

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
)

// someMap stands for a map whose key and value are not known.
var someMap = &objfile.Type{Name: "map[?]?", Kind: reflect.Map, Elem: noType}

// madeUpGroup is the one field of a map type that is made up from the type of its groups.
const madeUpGroup = "group"

// scanLocalMaps follows the maps that do not escape. The variable of one is a constant address in its frame, so DWARF leaves it out.
func (f *rootFinder) scanLocalMaps(stack region, frame heapdump.Frame, path uint32) {
	header, ordinal := f.debug.TypeNamed("internal/runtime/maps.Map"), 0
	directory := header.Field("dirPtr").Offset
	for _, o := range f.planOf(frame).objects {
		if o.Size != header.Size || o.Pointers != directory+f.dump.WordSize {
			continue
		}
		name, address := profile.StepLocalMap, frame.High+uint64(o.At)
		if ordinal++; ordinal > 1 {
			name = fmt.Sprint(name, " ", ordinal)
		}
		word := func(field string) uint64 {
			return f.dump.Word(stack.Bytes, address+header.Field(field).Offset-stack.Address)
		}
		// Only a map is likely to have a directory whose length is two to the power of the next field.
		if word("dirLen") != 1<<uint8(word("globalDepth")) {
			continue
		}
		f.scanRegion(stack, address, o.Size, func() uint32 {
			at := f.placeOf(frame)
			return f.viewID(view{f.child(path, localStep(objfile.Local{Name: name, Function: at.Function}, at)), mapHeader, f.mapTypeAt(word("dirPtr"))})
		})
	}
}

// mapTypeAt tells a map's type from that of its first groups, which the allocator notes if they have pointers and are of middling size.
func (f *rootFinder) mapTypeAt(directory uint64) *objfile.Type {
	groups := f.debug.TypeNamed("internal/runtime/maps.table").Field("groups")
	if o, ok := f.dump.Find(f.peek(f.peek(directory) + groups.Offset)); ok && f.headerOf(o) > 0 {
		group := f.debug.RuntimeType(f.peek(o.Address) - f.shift)
		if _, types, ok := strings.Cut(group.Name, "map.group["); ok {
			if f.localMaps[group] == nil {
				f.localMaps[group] = &objfile.Type{Name: "map[" + types, Kind: reflect.Map, Elem: noType, Fields: []objfile.Field{{Name: madeUpGroup, Type: group}}}
			}
			return f.localMaps[group]
		}
	}
	return someMap
}
