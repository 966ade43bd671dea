package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// MayBeAnElement asks whether an object that an expression makes would do the same as an element of a slice. Only an allocation of its
// own can have a finalizer, be freed alone, or count on being aligned to 64 bits. hone looks for such code in the user's packages.
func (n Node) MayBeAnElement() Answer {
	m, t := n.file.model, Elem(n.Type())
	if m.SizeOf(t) == 0 {
		return n.unsure("it has no size that hone knows")
	}
	isWide := anyPart(t, false, func(part types.Type) bool {
		return IsKind(part.Underlying(), types.Int64) || IsKind(part.Underlying(), types.Uint64)
	})
	mayMisalign := isWide && types.SizesFor("gc", "386").Sizeof(t)%8 != 0
	return Each(m.listing.Units, func(u *Unit) Answer {
		_, usesRuntime := u.Imports["runtime"]
		_, usesWeak := u.Imports["weak"]
		_, usesAtomic := u.Imports["sync/atomic"]
		if !u.Own || len(u.Files) == 0 || !usesRuntime && !usesWeak && (!usesAtomic || !mayMisalign) && len(u.Unbuilt) == 0 {
			return yes
		}
		pkg := m.File(u.Files[0]).Package()
		if pkg.IsUnbuiltName("SetFinalizer") || pkg.IsUnbuiltName("AddCleanup") {
			return n.unsure("another build of %s may watch for it to be freed", u.Name)
		}
		return Each(pkg.Roots().each().Where(Is[*ast.Ident]), func(name Node) Answer {
			fn, ok := name.Object().(*types.Func)
			if !ok {
				return yes
			}
			// An object that begins with another has that one's address.
			watched := name.Whole().Parent().Call().Arg(0).Type()
			isOther := IsPointer(watched) && !contentsOf(watched, nil).overlaps(contentsOf(n.Type(), nil))
			switch full := nameOf(fn); {
			case library.Matches(full, "runtime.SetFinalizer", "runtime.AddCleanup", "weak.Make") && !isOther:
				return name.unsure("%s may watch for it to be freed", full)
			case mayMisalign && library.Matches(full, "sync/atomic.*") && strings.HasSuffix(full, "64"):
				return name.unsure("%s may need it to be aligned, on a 32-bit system", full)
			}
			return yes
		})
	})
}

// Numbers reports whether a loop's counter, which a range loop may be given, runs from 0 in steps of one, and only the header changes it.
func (l Loop) Numbers() bool {
	count, known := l.Passes()
	if Is[*ast.RangeStmt](l.Node) {
		key := l.Child(edge.RangeStmt_Key)
		return known.IsYes() && !IsMap(l.X().Type()) && !IsString(l.X().Type()) && (!key.Exists() || As[*ast.RangeStmt](l.Node).Tok == token.DEFINE && (key.IsBlank() || key.Variable().IsFixed()))
	}
	return known.IsYes() && l.Counter().Declaration().Value.IsZero() && l.Child(edge.ForStmt_Cond).Op() == token.LSS && !count.Low.Exists() &&
		len(l.Counter().Uses().Where(Node.IsWritten)) == 1
}
