package objfile

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// functionEntry is where a function is described, and in which compilation unit.
type functionEntry struct {
	offset dwarf.Offset
	unit   *dwarf.Entry
}

// Local is a parameter or a local variable. One that was moved to the heap is a pointer, with & before its name.
type Local struct {
	Name string
	Type *Type
	// Function is the one that declares it, which may have been inlined, and Line is where.
	Function string
	Line     int
	// Captured is its offset in the function's closure, or 0.
	Captured uint64
	Places   []Place
}

// Place says which parts of a variable are on the stack while the code from one address up to another runs.
type Place struct {
	From, To uint64
	Pieces   []Piece
}

// Piece is Size bytes at an Offset of a variable. They lie At so many bytes from the top of the frame.
type Piece struct {
	Offset, Size uint64
	At           int64
}

// Locals returns the variables of the function that starts at an address.
func (d *Debug) Locals(entry uint64) (locals []Local) {
	function, ok := d.functions[entry]
	if !ok {
		return nil
	}
	// What is inlined anywhere has its names and types in one entry for all copies.
	original := func(e *dwarf.Entry) *dwarf.Entry {
		if origin := attribute[dwarf.Offset](e, dwarf.AttrAbstractOrigin); origin != 0 {
			return d.entries(origin, false)[0]
		}
		return e
	}
	var parts []Local
	scopes := []string{""}
	for _, e := range d.entries(function.offset, true) {
		owner := scopes[len(scopes)-1]
		switch e.Tag {
		case 0:
			scopes = scopes[:max(len(scopes)-1, 1)]
		case dwarf.TagSubprogram, dwarf.TagInlinedSubroutine:
			owner = attribute[string](original(e), dwarf.AttrName)
		case dwarf.TagVariable, dwarf.TagFormalParameter:
			declared := original(e)
			local := Local{
				Name: attribute[string](declared, dwarf.AttrName), Type: d.typeAt(attribute[dwarf.Offset](declared, dwarf.AttrType)), Function: owner,
				Line: int(attribute[int64](declared, dwarf.AttrDeclLine)), Captured: uint64(attribute[int64](e, attrClosureOffset)),
			}
			add := func(from, to uint64, expression []byte) {
				if pieces := piecesOf(expression, local.Type.Size); len(pieces) > 0 {
					local.Places = append(local.Places, Place{from, to, pieces})
				}
			}
			switch location := e.Val(dwarf.AttrLocation).(type) {
			case []byte:
				add(0, math.MaxUint64, location)
			case int64:
				d.readLocations(function.unit, uint64(location), add)
			}
			// From Go 1.27 a part that is spilled, such as page.ptr, is listed too. It goes last, as the whole has the better type.
			if whole, _, isPart := strings.Cut(local.Name, "."); isPart && whole != "" {
				local.Name = whole
				parts = append(parts, local)
			} else {
				locals = append(locals, local)
			}
		}
		if e.Children {
			scopes = append(scopes, owner)
		}
	}
	return append(locals, parts...)
}

// tape reads numbers off some bytes, and gives zeros once they run out.
type tape []byte

func (t *tape) take(n uint64) []byte {
	n = min(n, uint64(len(*t)))
	taken := (*t)[:n]
	*t = (*t)[n:]
	return taken
}

func (t *tape) fixed(size int) uint64 {
	var word [8]byte
	copy(word[:], t.take(uint64(size)))
	return binary.LittleEndian.Uint64(word[:])
}

func (t *tape) unsigned() uint64 {
	value, n := binary.Uvarint(*t)
	t.take(uint64(max(n, 1)))
	return value
}

func (t *tape) signed() int64 {
	before := len(*t)
	value := t.unsigned()
	unused := max(64-7*(before-len(*t)), 0)
	return int64(value<<unused) >> unused
}

func (d *Debug) section(name string, from uint64) tape {
	data, ok := d.sections[name]
	if !ok {
		data = d.binary.debugSection(name)
		d.sections[name] = data
	}
	return data[min(from, uint64(len(data))):]
}

// readLocations reads a location list, in the forms that Go writes. debug/dwarf has no reader for them.
func (d *Debug) readLocations(unit *dwarf.Entry, offset uint64, add func(from, to uint64, expression []byte)) {
	word, base := d.binary.table.word, attribute[uint64](unit, dwarf.AttrLowpc)
	addresses, isVersion5 := unit.Val(dwarf.AttrAddrBase).(int64)
	if !isVersion5 {
		for list := d.section("loc", offset); ; {
			switch from, to := list.fixed(word), list.fixed(word); {
			case from == 0 && to == 0:
				return
			case from == math.MaxUint64>>(64-8*word):
				base = to
			default:
				add(base+from, base+to, list.take(list.fixed(2)))
			}
		}
	}
	const baseByIndex, offsetPair = 1, 4
	for list := d.section("loclists", offset); ; {
		switch list.fixed(1) {
		case baseByIndex:
			address := d.section("addr", uint64(addresses)+list.unsigned()*uint64(word))
			base = address.fixed(word)
		case offsetPair:
			add(base+list.unsigned(), base+list.unsigned(), list.take(list.unsigned()))
		default:
			return
		}
	}
}

// Operations in the expression of a location.
const (
	opAddress       = 0x03
	opFirstRegister = 0x50
	opLastRegister  = 0x6f
	opRegister      = 0x90
	opInFrame       = 0x91
	opPiece         = 0x93
	opTopOfFrame    = 0x9c
)

// piecesOf leaves out what is in registers. A call saves none of them.
func piecesOf(expression tape, size uint64) (pieces []Piece) {
	next, isOnStack := Piece{}, false
	for len(expression) > 0 {
		switch op := expression.fixed(1); {
		case op == opInFrame:
			next.At, isOnStack = expression.signed(), true
		case op == opTopOfFrame:
			next.At, isOnStack = 0, true
		case op == opRegister:
			expression.unsigned()
		case op == opPiece:
			if next.Size = expression.unsigned(); isOnStack && next.Size <= size && next.Offset <= size-next.Size {
				pieces = append(pieces, next)
			}
			next, isOnStack = Piece{Offset: next.Offset + next.Size}, false
		case op < opFirstRegister || op > opLastRegister:
			return nil
		}
	}
	if isOnStack && next.Offset == 0 {
		pieces = append(pieces, Piece{0, size, next.At})
	}
	return pieces
}

// StackObject is a variable whose address is taken. It is live if something live points into it.
type StackObject struct {
	// At is from the top of the frame, and Pointers is how many of its first bytes may hold any.
	At             int64
	Size, Pointers uint64
}

// StackObjects returns those of the function at an address, from the lowest.
func (b *Binary) StackObjects(pc uint64) (objects []StackObject) {
	const stackObjects, recordSize = 2, 16
	i := b.functionAt(pc)
	if i < 0 {
		return nil
	}
	t, record := b.table, b.table.record(i)
	if len(record) <= funcDataCount || record[funcDataCount] <= stackObjects {
		return nil
	}
	list := tape(t.inlineTrees)
	list.take(uint32At(record, funcTables+4*(uint32At(record, funcTableCount)+stackObjects)))
	// Locals count from below the return address and the frame pointer, and arguments from above a saved link register.
	word := int64(t.word)
	locals, arguments := map[string]int64{"amd64": -2 * word, "386": -word, "arm64": -word}[b.arch], word
	if b.arch == "amd64" || b.arch == "386" {
		arguments = 0
	}
	for count := list.fixed(t.word); count > 0 && len(list) >= recordSize; count-- {
		object := StackObject{int64(int32(list.fixed(4))), list.fixed(4), list.fixed(4)}
		if list.fixed(4); object.At < 0 {
			object.At += locals
		} else {
			object.At += arguments
		}
		objects = append(objects, object)
	}
	slices.SortFunc(objects, func(a, b StackObject) int { return cmp.Compare(a.At, b.At) })
	return objects
}
