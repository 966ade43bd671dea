package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// Loop is a for statement, with or without range.
type Loop struct{ Node }

// Loop returns the node as a loop, which exists only if the node is one.
func (n Node) Loop() Loop {
	if Is[*ast.ForStmt](n) || Is[*ast.RangeStmt](n) {
		return Loop{n}
	}
	return Loop{}
}

// Loops returns the loops of the node's function whose bodies hold it, innermost first.
func (n Node) Loops() (loops []Loop) {
	for ; n.Exists() && !n.IsIn(edge.FuncLit_Body); n = n.Parent() {
		if n.IsIn(edge.ForStmt_Body, edge.RangeStmt_Body) {
			loops = append(loops, Loop{n.Parent()})
		}
	}
	return loops
}

// HasLoop reports whether there is a loop in the node.
func (n Node) HasLoop() bool {
	return n.All().Any(func(inner Node) bool { return inner.Loop().Exists() })
}

// Body returns the loop's block.
func (l Loop) Body() Node { return l.Child(edge.ForStmt_Body, edge.RangeStmt_Body) }

// IsBenchmark reports whether the loop is the one over b.N, b.Loop or pb.Next.
func (l Loop) IsBenchmark() bool {
	return l.Child(edge.ForStmt_Cond, edge.RangeStmt_X).All().Any(func(n Node) bool { return n.IsIn(edge.SelectorExpr_X) && n.IsBenchmarkState() })
}

// IsBenchmarkState reports whether an expression is a benchmark's b or pb.
func (n Node) IsBenchmarkState() bool { return IsNamed(n.Type(), "testing.B", "testing.PB") }

// Counter returns the variable that numbers the loop's passes.
func (l Loop) Counter() Variable {
	if step := l.Child(edge.ForStmt_Post); step.HasOp(token.INC, token.DEC) {
		return step.Targets()[0].Variable()
	}
	if IsMap(l.X().Type()) {
		return Variable{}
	}
	return l.Child(edge.RangeStmt_Key).Variable()
}

// IsOrdering reports whether the node compares with < or its kin.
func (n Node) IsOrdering() bool { return n.HasOp(token.LSS, token.LEQ, token.GTR, token.GEQ) }

// Count is how many passes a loop makes, unless it stops early: one for each element of Over, or else High less Low.
type Count struct {
	Over, High, Low Node
	// IsInclusive is set if there is one more than that. Low does not exist where it is 0.
	IsInclusive bool
}

// Passes asks whether the code gives the number of a loop's passes before it begins.
func (l Loop) Passes() (c Count, known Answer) {
	unknown := l.unsure("the code does not say how many passes the loop makes")
	if t := l.X().Type(); IsSlice(t) || IsMap(t) || IsArray(t) || IsString(t) {
		return Count{Over: l.X()}, yes
	} else if IsInteger(t) {
		return Count{High: l.X()}, yes
	}
	start, condition, i := l.Child(edge.ForStmt_Init), l.Child(edge.ForStmt_Cond), l.Counter()
	isUp := l.Child(edge.ForStmt_Post).Op() == token.INC
	if start.Op() != token.DEFINE || !i.IsStable() || !IsInteger(i.Type()) || i.Declaration().Statement != start || condition.X().Variable() != i || i.IsIn(condition.Y()) ||
		!condition.IsOrdering() || isUp != condition.HasOp(token.LSS, token.LEQ) ||
		condition.All().Any(func(n Node) bool { return n.Variable().UsesIn(l.Body()).Any(Node.IsWritten) }) {
		return c, unknown
	}
	c = Count{Low: i.Declaration().Value, High: condition.Y(), IsInclusive: condition.HasOp(token.LEQ, token.GEQ)}
	// The bounds must not use the header's other variables, which do not exist before the loop.
	if start.Targets().Any(func(name Node) bool { return name.Variable().IsIn(c.High) }) || !start.Values().Every(Node.IsInert) {
		return Count{}, unknown
	}
	if !isUp {
		c.Low, c.High = c.High, c.Low
	}
	isOne := func(n Node) bool { return n.Text() == "1" }
	if c.IsInclusive && c.High.Op() == token.SUB && isOne(c.High.Y()) && IsKind(i.Type(), types.Int) {
		c.High, c.IsInclusive = c.High.X(), false
	}
	if c.Low.IsZero() {
		c.Low = Node{}
	} else if c.IsInclusive && isOne(c.Low) {
		c.Low, c.IsInclusive = Node{}, false
	}
	if (c.Low.Exists() || c.IsInclusive) && !IsKind(i.Type(), types.Int) {
		return Count{}, unknown
	}
	return c, yes
}

// String is the count as code. For a string it is the bytes, which bound the passes.
func (c Count) String() string {
	text := c.High.Text()
	if c.Over.Exists() {
		return "len(" + c.Over.Text() + ")"
	} else if c.Low.Exists() {
		text += "-" + c.Low.Operand()
	}
	if c.IsInclusive {
		text += "+1"
	}
	return text
}

// Parts returns the expressions that the count is made from.
func (c Count) Parts() Nodes { return Nodes{c.Over, c.High, c.Low}.Where(Node.Exists) }

// IsKnownAt reports whether the count would be the same if it were worked out at an earlier statement.
func (c Count) IsKnownAt(earlier Node) bool {
	return c.Parts().Every(func(part Node) bool {
		return part.MeansTheSameAt(earlier) && !IsMap(part.Type()) && part.IsSettled() && !part.All().Any(func(n Node) bool {
			return n.Variable().Uses().Any(func(use Node) bool { return use.IsWritten() && earlier.Pos() < use.Pos() && use.Pos() < part.Pos() })
		})
	})
}

// Exits returns the statements that jump out of a loop.
func (l Loop) Exits() Nodes {
	returns, branches := l.Body().Jumps()
	return append(returns, branches...).Where(func(jump Node) bool {
		return jump.Op() != token.CONTINUE || !l.WithLabel().Contains(jump.target())
	})
}

// RunsToItsEnd asks whether a loop makes all the passes that its count gives.
func (l Loop) RunsToItsEnd() Answer {
	if jump := l.Exits().At(0); jump.Exists() {
		return jump.no("the loop can stop early")
	}
	answer := l.Body().Avoids(Panics).And(l.Body().Avoids(Waits))
	if condition := l.Child(edge.ForStmt_Cond); condition.Exists() && !condition.Y().IsSettled() {
		answer = answer.And(l.Body().Avoids(Writes))
	}
	return answer
}

// IsAffordable reports whether room for so many bytes for each pass is little, or is in proportion to something that is in memory already.
// A count that is neither may come from input: a decoder that is told of a billion items stops at the first that is missing.
func (c Count) IsAffordable(bytesEach int64) bool {
	if c.Over.Exists() {
		return c.Over.isInProportion(bytesEach)
	}
	low, isConstant := c.Low.Int()
	return (!c.Low.Exists() || isConstant && low >= 0 || c.Low.Call().Is("len")) && c.High.isAffordable(bytesEach)
}

func (n Node) isInProportion(bytesEach int64) bool {
	const proportion = 8
	size := n.file.model.ElemSize(n.Type())
	if IsString(n.Type()) {
		size = 1
	}
	// Where a type parameter decides both sizes, they are taken to be alike.
	return bytesEach <= proportion*size
}

func (n Node) isAffordable(bytesEach int64) bool {
	const little = 1 << 20
	n = n.Unparen()
	limit, isConstant := n.Int()
	switch call, size := n.Call(), n.file.model.SizeOf(n.Type()); {
	case isConstant:
		return limit <= little/max(bytesEach, 1)
	case size == 1 || size == 2:
		return bytesEach <= 8*little>>(8*size)
	case n.Op() == token.ADD:
		return n.X().isAffordable(bytesEach) && n.Y().isAffordable(bytesEach)
	case n.HasOp(token.SUB, token.QUO) && Is[*ast.BinaryExpr](n):
		return n.Y().IsConstant() && n.X().isAffordable(bytesEach)
	case call.Is("len"):
		return call.Arg(0).isInProportion(bytesEach)
	case call.Is("min"):
		return call.Args().Any(func(arg Node) bool { return arg.isAffordable(bytesEach) })
	}
	value := n.Declaration().Value
	return n.Variable().IsFixed() && value.Exists() && value.isAffordable(bytesEach)
}

// AppendsPerPass asks whether each pass of a loop appends the same number of elements to a slice.
func (l Loop) AppendsPerPass(v Variable) (each int, same Answer) {
	each, isKnown := appendsIn(v, l.Body().Statements())
	if _, branches := l.Body().Jumps(); !isKnown || each == 0 || len(branches) > 0 {
		return 0, l.no("not every pass appends the same number of elements, so the code does not give the count")
	}
	return each, yes
}

// appendsIn counts the elements that statements append, if that is the same on every path to their end.
func appendsIn(v Variable, statements Nodes) (total int, isKnown bool) {
	for _, statement := range statements.Where(func(n Node) bool { return v.UsesIn(n).Any(Node.IsWritten) }) {
		if call := statement.Grown(); call.Is("append") && !call.IsSpread() {
			total += len(call.Args()) - 1
			continue
		}
		paths := statement.Children(edge.IfStmt_Body, edge.IfStmt_Else)
		clauses := statement.Child(edge.SwitchStmt_Body, edge.TypeSwitchStmt_Body).Statements()
		switch isDefault := func(clause Node) bool { return !clause.Child(edge.CaseClause_List).Exists() }; {
		case Is[*ast.BlockStmt](statement):
			paths = Nodes{statement}
		case clauses.Any(isDefault) && !statement.All().Any(Is[*ast.BranchStmt]):
			paths = clauses
		case len(paths) != 2:
			return 0, false
		}
		counts := []int{}
		for _, way := range paths {
			steps := way.Statements()
			if Is[*ast.IfStmt](way) {
				steps = Nodes{way}
			}
			n, ok := appendsIn(v, steps)
			if !ok {
				return 0, false
			} else if !way.EndsTheCall() {
				counts = append(counts, n)
			}
		}
		if len(slices.Compact(counts)) != 1 || v.IsIn(statement.Child(edge.IfStmt_Init, edge.SwitchStmt_Init, edge.TypeSwitchStmt_Init)) {
			return 0, false
		}
		total += counts[0]
	}
	return total, true
}
