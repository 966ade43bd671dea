package program

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
)

// DecodesText reports whether the node is []rune(text), for a plain string.
func (n Node) DecodesText() bool {
	return n.IsCopy() && types.Identical(n.Type(), types.NewSlice(types.Typ[types.Rune])) && IsKind(n.Converted().Type(), types.String)
}

// MayBeBytes asks whether the bytes of a text that is all ASCII could stand for a variable with its runes. That may be measured,
// indexed, ranged over, and turned back into text. isRearranged is set if elements are also assigned to one another.
func (v Variable) MayBeBytes() (isRearranged bool, same Answer) {
	isElement := func(n Node) bool { return Is[*ast.IndexExpr](n) && n.X().Variable() == v }
	isText := func(n Node) bool { return n.IsCopy() && IsKind(n.Type(), types.String) }
	same = Each(v.Uses(), func(use Node) Answer {
		switch parent := use.Parent(); {
		case use.Func() != v.Owner():
		case use.IsIn(edge.IndexExpr_X) && parent.IsWritten():
			statement := parent.Parent()
			if isRearranged = true; statement.Op() == token.ASSIGN && statement.Targets().Every(isElement) && statement.Values().Every(isElement) {
				return yes
			}
		case use.IsIn(edge.IndexExpr_X) && !parent.IsAddressed(), use.IsIn(edge.RangeStmt_X), parent.Call().Is("len"), isText(parent):
			return yes
		case use.IsIn(edge.SliceExpr_X) && isText(parent.Parent()):
			if parent.isWithinLength() || parent.isPastATest() {
				return yes
			}
			return use.unsure("%s may reach past the last rune, into spare room that a string does not have", parent)
		}
		return use.no("%s is needed as a slice of runes", use)
	})
	if loop := v.Uses().First(func(use Node) bool { return use.IsIn(edge.RangeStmt_X) }); isRearranged && loop.Exists() {
		return true, loop.no("%s is both changed and ranged over", loop)
	}
	return isRearranged, same
}

// isPastATest reports whether a slice expression follows "if len(x) <= high { return }", with neither of them changed.
func (n Node) isPastATest() bool {
	high := n.Child(edge.SliceExpr_High).Unparen()
	isLength := func(bound Node) bool { return bound.Call().Is("len") && bound.Call().Arg(0).IsSame(n.X()) }
	return !n.Child(edge.SliceExpr_Max).Exists() && (high.IsConstant() || high.Variable().IsFixed()) && !n.Func().HasGoto() && n.Around().Any(func(statement Node) bool {
		return statement.IsListed() && statement.Parent().Statements()[:statement.Index()].Any(func(earlier Node) bool {
			test := earlier.Child(edge.IfStmt_Cond)
			return earlier.Child(edge.IfStmt_Body).EndsTheCall() &&
				(test.HasOp(token.LSS, token.LEQ) && isLength(test.X()) && test.Y().IsSame(high) || test.HasOp(token.GTR, token.GEQ) && isLength(test.Y()) && test.X().IsSame(high))
		})
	})
}
