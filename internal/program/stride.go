package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// Stride is an access that goes to another row of a table in each pass of a loop, and stays in one column.
type Stride struct {
	// At is the index expression in the loop, or the call of the small function that has it. Table is what that indexes.
	At, Table Node
	// Column is the counter of a loop around, which is Outer, or else a parameter. Each of its steps is ColumnBytes.
	Column      Variable
	Outer       Loop
	ColumnBytes int64
	// IsTransposed is set if another access walks along a row, and would go across rows if the loops changed places.
	IsTransposed bool
}

// Stride returns the first such access of a loop that has no other loop in it.
func (l Loop) Stride() (found Stride, ok bool) {
	if !l.Exists() || l.Body().HasLoop() {
		return found, false
	}
	accesses := l.accesses()
	for _, a := range accesses {
		if !a.crosses(l) {
			continue
		}
		for _, t := range a.column {
			found = Stride{At: a.at, Table: a.table, Column: t.v, ColumnBytes: t.factor * a.elemSize}
			if i := slices.IndexFunc(l.Loops(), func(outer Loop) bool { return outer.Counter() == t.v }); i >= 0 {
				found.Outer = l.Loops()[i]
				found.IsTransposed = slices.ContainsFunc(accesses, func(other access) bool { return other.crosses(found.Outer) })
			}
			if t.factor > 0 && (found.Outer.Exists() || t.v.Is(types.ParamVar) && t.v.IsFixed()) {
				return found, true
			}
		}
	}
	return Stride{}, false
}

// access is the reading or writing of an element, with the terms that choose its row and its column.
type access struct {
	at, table   Node
	row, column []term
	elemSize    int64
}

// term is a variable's part in an index: so many times the variable.
type term struct {
	v      Variable
	factor int64
}

// These stand for a factor that is not constant, and for a use of the variable that is no product.
const (
	someFactor = 0
	irregular  = -1
)

// crosses reports whether a loop's variable picks the row, and nothing that the loop changes picks the column.
func (a access) crosses(l Loop) bool {
	isOwn := func(t term) bool {
		return t.v == l.Counter() || t.v == l.stepped() || t.v == l.Child(edge.RangeStmt_Value).Variable()
	}
	changes := func(t term) bool { return t.v.ChangesIn(l) }
	rows := slices.DeleteFunc(slices.Clone(a.row), func(t term) bool { return !isOwn(t) })
	return len(rows) == 1 && rows[0].factor != irregular && !slices.ContainsFunc(a.column, func(t term) bool {
		return isOwn(t) || changes(t) && !l.Body().HasLoop()
	})
}

// ChangesIn reports whether a loop declares a variable or assigns to it.
func (v Variable) ChangesIn(l Loop) bool {
	return v.Exists() && (l.spans(v.Pos()) || v.UsesIn(l.Node).Any(Node.IsWritten))
}

// stepped returns the i of a loop that ends each pass with "i += n".
func (l Loop) stepped() Variable {
	if step := l.Child(edge.ForStmt_Post); step.HasOp(token.ADD_ASSIGN, token.SUB_ASSIGN) {
		return step.Targets()[0].Variable()
	}
	return Variable{}
}

func (l Loop) accesses() (all []access) {
	const shortFunction = 3
	for _, n := range l.Body().All() {
		if a, ok := (indexing{loop: l}).accessAt(n); ok {
			all = append(all, a)
		}
		call := n.Call()
		if body := call.Target().Body(); call.Node == n && body.IsOwn() && len(body.Statements()) <= shortFunction && !body.HasLoop() {
			inside := indexing{loop: l, arguments: map[Variable]Node{}}
			for i, param := range call.Target().Params() {
				inside.arguments[param.Variable()] = call.Arg(i)
			}
			for _, inner := range body.All() {
				if a, ok := inside.accessAt(inner); ok {
					a.at, a.table = n, append(Nodes{call.Receiver()}.Where(Node.Exists), a.table)[0]
					all = append(all, a)
				}
			}
		}
	}
	return all
}

// indexing takes index expressions apart, in a loop or in a function that it calls with some arguments.
type indexing struct {
	loop      Loop
	arguments map[Variable]Node
	depth     int
}

func (x indexing) accessAt(n Node) (a access, ok bool) {
	const cacheLine = 64
	isList := func(t types.Type) bool { return IsSlice(t) || IsArray(t) || IsPointer(t) && IsArray(Elem(t)) }
	if !Is[*ast.IndexExpr](n) || !isList(n.X().Type()) && !IsString(n.X().Type()) || isList(n.Type()) && n.IsIn(edge.IndexExpr_X) {
		return a, false
	}
	a = access{at: n, table: n.X(), elemSize: n.file.model.SizeOf(n.Type())}
	row := n.X()
	if value := row.Declaration().Value; row.Variable().IsFixed() && value.Exists() && (x.loop.Contains(value) || x.arguments != nil) {
		row = value
	}
	index := x.terms(n.Y())
	switch v := row.Variable(); {
	case Is[*ast.SliceExpr](row) && !Is[*ast.IndexExpr](row.X()):
		a.table, index = row.X(), append(index, x.terms(row.Child(edge.SliceExpr_Low))...)
	case Is[*ast.IndexExpr](row) && isList(row.X().Type()):
		for ; Is[*ast.IndexExpr](row) && isList(row.X().Type()); row = row.X() {
			a.table, a.row = row.X(), append(a.row, x.terms(row.Y())...)
		}
	case v.Exists() && v == x.loop.Child(edge.RangeStmt_Value).Variable() && !IsMap(x.loop.X().Type()):
		a.table, a.row = x.loop.X(), []term{{v, 1}}
	}
	for _, t := range index {
		// In "for i := column; i < n; i += width", the one variable picks both.
		if step := x.loop.Child(edge.ForStmt_Post).Values().At(0); t.v == x.loop.stepped() && t.factor == 1 {
			if width, isConstant := step.Int(); !isConstant || width*a.elemSize >= cacheLine {
				a.row, a.column = append(a.row, t), append(a.column, x.terms(t.v.Declaration().Value)...)
				continue
			}
		}
		if t.factor == someFactor || t.factor*a.elemSize >= cacheLine {
			a.row = append(a.row, t)
		} else {
			a.column = append(a.column, t)
		}
	}
	return a, a.elemSize > 0
}

// terms reads an integer as a sum, through the variables that only name a part of it.
func (x indexing) terms(n Node) (terms []term) {
	const deepest = 12
	if x.depth++; !n.Exists() || n.IsConstant() || x.depth > deepest {
		return nil
	}
	times := func(terms []term, factor int64) []term {
		for i, t := range terms {
			if t.factor != irregular {
				terms[i].factor = t.factor * max(factor, -factor)
			}
		}
		return terms
	}
	n = n.Unparen()
	left, _ := n.X().Int()
	right, isRightConstant := n.Y().Int()
	switch v := n.Variable(); {
	case x.arguments[v].Exists():
		return indexing{loop: x.loop, depth: x.depth}.terms(x.arguments[v])
	case v.IsFixed() && v.Declaration().Value.Exists() && IsInteger(v.Type()):
		return x.terms(v.Declaration().Value)
	case v.Exists():
		return []term{{v, 1}}
	case n.Converted().Exists():
		return x.terms(n.Converted())
	case n.HasOp(token.ADD, token.SUB):
		return append(x.terms(n.X()), x.terms(n.Y())...)
	case n.Op() == token.MUL:
		return append(times(x.terms(n.X()), right), times(x.terms(n.Y()), left)...)
	case n.Op() == token.SHL && isRightConstant && right < 32:
		return times(x.terms(n.X()), 1<<right)
	}
	for _, inner := range n.Children().Where(Is[ast.Expr]) {
		for _, t := range x.terms(inner) {
			terms = append(terms, term{t.v, irregular})
		}
	}
	return terms
}
