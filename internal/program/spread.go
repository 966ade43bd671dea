package program

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/program/library"
)

// Spread is how the values of an integer lie, as far as its package shows. A later one prevails where values mix.
type Spread int

// The spreads.
const (
	// fixed is a small constant, which fits any spread.
	fixed Spread = iota
	// Serial values are positions: a loop's variable, a counter, the length of a growing list.
	Serial
	// Bounded values are small, but may repeat.
	Bounded
	Unseen
	// Sparse values are hashes, times, negated, or several numbers packed into one.
	Sparse
)

// denseLimit is the range of values past which a slice stops being an obvious win.
const denseLimit = 1 << 20

// Spread traces where an integer comes from, without regard to order.
func (n Node) Spread() Spread {
	ref := n.reference()
	if ref == nil {
		return Unseen
	}
	if spread := (tracer{n.file.Package().ssa(), nil, map[any]bool{}}).of(ref.X); spread != fixed {
		return spread
	}
	return Unseen
}

// Numbering returns the field that gives each struct of the kind that a pointer points to its own small number, or "".
func (n Node) Numbering() string {
	fields, ok := Elem(n.Type()).Underlying().(*types.Struct)
	if !ok || !IsPointer(n.Type()) {
		return ""
	}
	c := n.file.Package().ssa()
	for field := range fields.Fields() {
		// A field that is worked out from itself counts something, and does not number the struct.
		t := tracer{c, fields, map[any]bool{}}
		isStepped := func(v ssa.Value) bool {
			step, ok := v.(*ssa.BinOp)
			return ok && cellOf(step.X) == any(field.Origin())
		}
		if IsInteger(field.Type()) && (field.Exported() || field.Pkg() == n.file.Package().Types) && !slices.ContainsFunc(c.sourcesOf(field.Origin()), isStepped) {
			if spread := t.ofCell(field.Origin()); spread == Serial || spread == Unseen && c.sourcesOf(subscript{field.Origin()}) != nil {
				return field.Name()
			}
		}
	}
	return ""
}

// These are keys of code.sources, beside cells: for a cell that indexes a slice, and for one whose list or map is added to.
type (
	subscript struct{ cell any }
	grown     struct{ cell any }
)

// cellOf returns the field, variable or parameter that a value is read from. A slice stands for its elements.
func cellOf(v ssa.Value) any {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		if fields, ok := Elem(v.X.Type()).Underlying().(*types.Struct); ok {
			return fields.Field(v.Field).Origin()
		}
	case *ssa.Field:
		if fields, ok := v.X.Type().Underlying().(*types.Struct); ok {
			return fields.Field(v.Field).Origin()
		}
	case *ssa.UnOp:
		if v.Op == token.MUL {
			return cellOf(v.X)
		}
	case *ssa.IndexAddr:
		return cellOf(v.X)
	case *ssa.Lookup:
		return cellOf(v.X)
	case *ssa.Slice:
		return cellOf(v.X)
	case *ssa.FreeVar:
		for _, closure := range closuresOf(v.Parent()) {
			return cellOf(closure.Bindings[slices.Index(v.Parent().FreeVars, v)])
		}
	}
	return v
}

// sourcesOf returns the values that the package puts in a cell, or returns from a function.
func (c *code) sourcesOf(cell any) []ssa.Value {
	if c.sources != nil {
		return c.sources[cell]
	}
	c.sources = map[any][]ssa.Value{}
	add := func(to any, v ssa.Value) { c.sources[to] = append(c.sources[to], v) }
	for instruction := range c.all {
		switch i := instruction.(type) {
		case *ssa.Store:
			add(cellOf(i.Addr), i.Val)
			if call, ok := i.Val.(*ssa.Call); ok && builtinOf(&call.Call) == "append" {
				add(grown{cellOf(i.Addr)}, call)
			}
		case *ssa.MapUpdate:
			add(cellOf(i.Map), i.Value)
			add(grown{cellOf(i.Map)}, i.Map)
		case *ssa.IndexAddr:
			add(subscript{cellOf(i.Index)}, i)
		case *ssa.Return:
			if len(i.Results) == 1 {
				add(i.Parent(), i.Results[0])
			}
		case *ssa.Call:
			if fn := i.Call.StaticCallee(); fn != nil && len(fn.Params) == len(i.Call.Args) {
				for j, param := range fn.Params {
					add(param, i.Call.Args[j])
				}
			}
		}
	}
	return c.sources[cell]
}

// tracer is one question about a spread. own, if set, is a struct whose own lists do not number it.
type tracer struct {
	*code
	own  *types.Struct
	seen map[any]bool
}

func (t tracer) ofAll(values ...ssa.Value) (worst Spread) {
	for _, v := range values {
		worst = max(worst, t.of(v))
	}
	return worst
}

func (t tracer) ofCell(cell any) Spread {
	if t.seen[cell] {
		return fixed
	}
	t.seen[cell] = true
	switch made := cell.(type) {
	case *ssa.Phi:
		return t.ofAll(made.Edges...)
	case *ssa.Call:
		return max(t.ofCall(made), t.ofAll(t.sourcesOf(cell)...))
	case *ssa.MakeSlice, *ssa.MakeMap, *ssa.Alloc:
	default:
		if len(t.sourcesOf(cell)) == 0 {
			return Unseen
		}
	}
	return t.ofAll(t.sourcesOf(cell)...)
}

func atLeast(v ssa.Value, limit int64) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.Value != nil && c.Value.Kind() == constant.Int && constant.Compare(c.Value, token.GEQ, constant.MakeInt64(limit))
}

func (t tracer) of(value ssa.Value) Spread {
	const widestStride, widestShift = 100, 7
	switch v := value.(type) {
	case *ssa.Const:
		if atLeast(v, denseLimit+1) {
			return Sparse
		}
		return fixed
	case *ssa.Convert:
		return t.of(v.X)
	case *ssa.ChangeType:
		return t.of(v.X)
	case *ssa.UnOp:
		if v.Op == token.SUB || v.Op == token.XOR {
			return Sparse
		}
	case *ssa.BinOp:
		switch {
		case (v.Op == token.REM || v.Op == token.AND) && !atLeast(v.Y, denseLimit+1):
			return Bounded
		case v.Op == token.XOR, v.Op == token.SHL && atLeast(v.Y, widestShift), v.Op == token.MUL && (atLeast(v.X, widestStride) || atLeast(v.Y, widestStride)):
			return Sparse
		case v.Op == token.ADD || v.Op == token.SUB:
			return max(t.ofAll(v.X, v.Y), Serial)
		}
		return max(t.ofAll(v.X, v.Y), Unseen)
	}
	return t.ofCell(cellOf(value))
}

func (t tracer) ofCall(call *ssa.Call) Spread {
	args, fn := call.Call.Args, call.Call.StaticCallee()
	object := call.Call.Method
	if fn != nil {
		object, _ = fn.Object().(*types.Func)
	}
	switch name, traits := builtinOf(&call.Call), traitsOf(object); {
	case name == "len":
		list, _ := cellOf(args[0]).(*types.Var)
		if _, isLocal := args[0].(*ssa.Phi); isLocal || t.sourcesOf(grown{cellOf(args[0])}) != nil && (t.own == nil || !slices.Contains(slices.Collect(t.own.Fields()), list)) {
			return Serial
		}
		return Bounded
	case name == "append" || name == "min" || name == "max":
		return t.ofAll(args...)
	case traits.Has(library.Bounds) && t.of(args[len(args)-1]) != Sparse:
		return Bounded
	case traits.Has(library.Scatters | library.Bounds):
		return Sparse
	case fn != nil:
		return t.ofCell(fn)
	}
	return Unseen
}

// MostBytes returns how many bytes or elements an expression has at most, where the code shows it. It is 0 for a short piece of text.
func (n Node) MostBytes() (size int64, known bool) {
	// A variable may be defined by way of itself.
	const mostSteps = 16
	for range mostSteps {
		n = n.Unparen()
		high, isCut := n.Child(edge.SliceExpr_High).Int()
		switch t, call := n.Type(), n.Call(); {
		case n.IsConstant(), Is[*ast.CompositeLit](n) && !IsArray(t), Is[*ast.BinaryExpr](n) && IsString(t), call.Has(library.Prints | library.Total):
			return 0, true
		case IsArray(t) || Has(t, types.IsNumeric):
			return n.file.model.SizeOf(t), true
		case isCut:
			return high, true
		case call.Is("make", "bytes.Repeat", "strings.Repeat"):
			return call.Args().Last().Int()
		case Is[*ast.UnaryExpr](n), Is[*ast.SliceExpr](n):
			n = n.X()
		case n.Converted().Exists():
			n = n.Converted()
		case n.Variable().Uses().Any(func(use Node) bool { return use.IsIn(edge.AssignStmt_Lhs) }):
			return 0, false
		default:
			n = n.Declaration().Value
		}
	}
	return 0, false
}
