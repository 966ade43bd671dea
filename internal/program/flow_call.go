package program

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/program/library"
)

// call follows a reference into a call: by the table for a library's function, and by its code for the user's own.
func (w *walk) call(h holder, call *ssa.Call) {
	target, name := w.model.calleeOf(&call.Call), w.model.nodeOf(call).Call().Fun()
	traits := traitsOf(target.object)
	if call.Call.IsInvoke() && isLibraryHash(call.Call.Value) {
		traits = library.Borrows | library.Changes | map[string]library.Traits{"Sum": library.Appends}[target.object.Name()]
	}
	// A function that leads to the storage, and is no closure of the user's, comes from a library: it is an iterator over parts of it.
	if call.Call.Value == h.value && !call.Call.IsInvoke() && h.route != captured {
		if body := loopBodyOf(&call.Call); body == nil {
			w.note(h, call, Lost, "%s hands out parts of it", name)
		} else {
			for _, part := range body.Params {
				w.move(h, part, deep)
			}
		}
	}
	for i, operand := range target.operands {
		switch {
		case operand != h.value:
		case builtinOf(&call.Call) != "":
			w.builtin(h, call, i)
		case traits.Has(library.Borrows) && !h.isForeign:
			w.lend(h, call, target, i, traits)
		case target.body != nil:
			w.enter(h, call, target.body, i)
		case traits.Has(library.Stores) && i > 0:
			w.note(h, call, Stored, "it is stored by %s", name)
		case traits.Has(library.Reads|library.Writes) && i == 1 && h.route.isReference():
			if w.note(h, call, Lent, "it is passed to %s, which may keep it", name); traits.Has(library.Reads) {
				w.note(h, call, Changed, "it is filled by %s", name)
			}
		default:
			if w.note(h, call, Lost, "it is passed to %s, which may keep it", name); traits.Has(library.Changes) && i == 0 || traits.Has(library.Fills) && (i > 0 || !traits.Has(library.Parses)) {
				w.note(h, call, Changed, "it is changed by %s", name)
			}
		}
	}
}

func (w *walk) enter(h holder, call *ssa.Call, body *ssa.Function, operand int) {
	if same := w.model.isSameInEveryBuild(body, w.model.nodeOf(call)); !same.IsYes() {
		w.note(h, call, Lost, "%s", same.Witness.Text)
	}
	// Generic code puts a value in an interface without showing its type.
	h.isForeign = h.isForeign || body.TypeParams().Len() > 0 && hasForeignMethods(h.value.Type())
	w.move(h, body.Params[operand], h.route)
	w.callers[body] = append(w.callers[body], holder{value: call, from: h.from})
	for _, back := range w.returns[body] {
		if back.from == h.from {
			w.move(back, call, back.route)
		}
	}
}

func unboxed(v ssa.Value) ssa.Value {
	if boxed, ok := v.(*ssa.MakeInterface); ok {
		return boxed.X
	}
	return v
}

func isLibraryHash(v ssa.Value) bool {
	if made, ok := v.(*ssa.Call); ok && made.Call.StaticCallee() != nil {
		object, _ := made.Call.StaticCallee().Object().(*types.Func)
		return traitsOf(object).Has(library.MakesHash)
	}
	return false
}

func (w *walk) builtin(h holder, call *ssa.Call, operand int) {
	name, isReference := builtinOf(&call.Call), h.route.isReference()
	switch {
	case name == "len", name == "print", name == "println":
	case name == "delete" && operand > 0:
		w.key(h, call)
	case name == "cap":
		w.note(h, call, Measured, "this depends on its capacity")
	case name == "append" && operand == 0:
		w.extend(h, call)
	case name == "copy" && operand == 0, name == "clear", name == "delete":
		if isReference {
			w.note(h, call, Changed, "it is changed by %s", name)
		}
	case name == "append", name == "copy":
		// The source's elements are copied, and with them whatever they refer to.
		if h.route == direct || IsString(h.value.Type()) || IsPlain(Elem(h.value.Type())) {
			return
		}
		by := h.route
		if by == deep {
			by = pointee + deep
		}
		if w.store(h, call, call.Call.Args[0], by, map[ssa.Value]bool{}); name == "append" {
			w.move(h, call, by)
		}
	case name == "min", name == "max", name == "ssa:wrapnilchk":
		w.move(h, call, h.route)
	default:
		w.note(h, call, Lost, "it is passed to %s", w.model.nodeOf(call).Call().Fun())
	}
}

func (w *walk) extend(h holder, call *ssa.Call) {
	if w.move(h, call, h.route); !h.route.isReference() {
		return
	}
	if w.note(h, call, Appended, "it is appended to"); !w.isOwnAppend(call) {
		w.note(h, call, Measured, "whether this append shares its array depends on its capacity")
	}
}

// lend applies what the table says of a function that keeps nothing beyond its results.
func (w *walk) lend(h holder, call *ssa.Call, target callee, operand int, traits library.Traits) {
	name, signature := w.model.nodeOf(call).Call().Fun(), target.object.Origin().Signature()
	// The parameter's own type says that it is written to, or read from, which uses it up.
	isStream := IsInterface(h.value.Type()) && slices.ContainsFunc([]string{"Write", "Read", "ReadRune"}, func(name string) bool { return method(h.value.Type(), name) != nil })
	argument := operand - len(target.operands) + signature.Params().Len()
	isBesideCode := w.model.nodeOf(call).Call().Args().Any(func(other Node) bool { return other.Index() != argument && mayTakeBytes(other.Type()) })
	isCallback := func(other ssa.Value) bool { return other != h.value && IsFunc(other.Type()) }
	switch {
	case h.route == captured && !IsPlain(call.Type()) && !IsSlice(call.Type()),
		// A generic function could put one operand into another, or hand it to a callback.
		signature.TypeParams() != nil && h.route != captured && (!types.Identical(h.value.Type(), target.operands[0].Type()) ||
			h.route != direct && !IsPlain(Elem(h.value.Type())) && slices.ContainsFunc(target.operands, isCallback)),
		traits.Has(library.Shows) && argument >= 0 && !isStream && (signature.Recv() != nil || isBesideCode && IsBytes(unboxed(h.value).Type())):
		w.note(h, call, Lost, "it is passed to %s, which may keep it", name)
	case h.route == captured:
		return
	case traits.Has(library.Lends) && (!IsInterface(h.value.Type()) || isBesideCode):
		w.note(h, call, Lent, "it is passed to %s, which hands it to a reader or writer", name)
	}
	switch {
	case traits.Has(library.Appends) && argument == 0 && IsSlice(h.value.Type()):
		w.extend(h, call)
		return
	case traits.Has(library.Parses) && operand == 0:
		if isBesideCode {
			w.note(h, call, Lost, "it is passed to %s, which may hand it to a method of what it fills in", name)
		}
	case traits.Has(library.Changes) && operand == 0, traits.Has(library.Fills) && (operand > 0 || signature.Recv() == nil), isStream:
		w.note(h, call, Changed, "it is changed by %s", name)
	case traits.Has(library.Prints) && w.model.nodeOf(call).Call().ShowsIdentity():
		w.note(h, call, Compared, "%s may show its address, or tell nil from empty", name)
	}
	if IsInterface(h.value.Type()) || traits.Has(library.Prints|library.Scans) {
		w.note(h, call, Boxed, "it is passed to %s", name)
	}
	if traits.Has(library.Measures) {
		w.note(h, call, Measured, "%s depends on its capacity", name)
	} else if traits.Has(library.Tests) && argument >= 0 {
		w.note(h, call, Tested, "%s tells nil from empty", name)
	}
	// A method that sets its receiver returns it.
	if IsPointer(call.Type()) && argument < 0 && traits.Has(library.Changes) && types.Identical(call.Type(), h.value.Type()) {
		w.move(h, call, h.route)
	}
	// A generic copy is shallow.
	isCopied := traits.Has(library.Copies) && (signature.TypeParams() == nil || h.route == direct || IsPlain(Elem(h.value.Type())))
	if isCopied || traits.Has(library.Prints|library.Appends) || IsString(h.value.Type()) || traits.Has(library.Hides) && operand == 0 {
		return
	}
	results := call.Call.Signature().Results()
	for i := range results.Len() {
		// A result of the operand's own type is a part of it. Of any other, hone knows only that it may lead there.
		if t := results.At(i).Type(); types.Identical(t, h.value.Type()) {
			w.move(h, call, h.route.inTuple(results.Len() > 1, i))
		} else if !IsPlain(t) && !IsError(t) && results.Len() > 1 {
			w.move(h, call, field(i)+deep)
		} else if !IsPlain(t) && !IsError(t) {
			w.move(h, call, deep)
		}
	}
}
