package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/sys/source"
)

// Func is a declared function or a function literal.
type Func struct{ Node }

// Func returns the innermost function around the node.
func (n Node) Func() Func {
	return Func{n.Parent().Around().First(func(outer Node) bool { return Is[*ast.FuncDecl](outer) || Is[*ast.FuncLit](outer) })}
}

// Body returns the function's block.
func (f Func) Body() Node { return f.Child(edge.FuncDecl_Body, edge.FuncLit_Body) }

// Name is "F" for a function, "T.M" for a method and "" for a literal.
func (f Func) Name() string {
	if decl := As[*ast.FuncDecl](f.Node); decl != nil {
		return source.DeclaredName(decl)
	}
	return ""
}

// Signature is nil if the function's type is not known.
func (f Func) Signature() *types.Signature {
	t := f.Type()
	if name := f.Child(edge.FuncDecl_Name); name.Exists() {
		t = name.Type()
	}
	signature, _ := t.(*types.Signature)
	return signature
}

// fields returns the names of the receiver, the parameters or the results.
func (f Func) fields(list edge.Kind) (names Nodes) {
	for _, field := range append(f.Children(list), f.Child(edge.FuncDecl_Type, edge.FuncLit_Type).Children(list)...).At(0).Children() {
		names = append(names, field.Children(edge.Field_Names)...)
	}
	return names
}

// Params returns the names of the parameters.
func (f Func) Params() Nodes { return f.fields(edge.FuncType_Params) }

// HasGoto reports whether the function's statements may run in another order than its blocks and loops give.
func (f Func) HasGoto() bool { return f.All().Any(func(n Node) bool { return n.Op() == token.GOTO }) }

// HasDefer reports whether code may run as the function returns or panics.
func (f Func) HasDefer() bool { return f.All().Any(Is[*ast.DeferStmt]) }

// IsGoroutine reports whether the function is a literal that a go statement starts.
func (f Func) IsGoroutine() bool {
	return f.IsIn(edge.CallExpr_Fun) && f.Parent().IsIn(edge.GoStmt_Call)
}

// NotInlined returns the compiler's reason for not inlining the function, or "". known is false without its reasons.
func (f Func) NotInlined() (why string, known bool) {
	diagnostics, known := f.file.Reasons(f.FirstLine())
	for _, d := range diagnostics {
		if d.Code == reason.CannotInline && f.file.model.At(d.At.Outermost()).Around().First(Is[*ast.FuncLit]) == f.Around().First(Is[*ast.FuncLit]) {
			why = strings.TrimPrefix(d.Message, "function too complex: ")
		}
	}
	return why, known
}

// CanBeInlined asks whether the compiler has nothing against inlining the function. A run seldom holds its reasons for a library.
func (f Func) CanBeInlined() Answer {
	if f.Exists() {
		if why, known := f.NotInlined(); why != "" {
			return f.no("%s", why)
		} else if known {
			return yes
		}
	}
	return Answer{}
}

// IsInBLoop reports whether the node is written in the body of a for b.Loop() statement.
func (n Node) IsInBLoop() bool {
	return slices.ContainsFunc(n.Loops(), func(loop Loop) bool { return loop.Child(edge.ForStmt_Cond).Call().Is("testing.(*B).Loop") })
}

// Captures returns the variables of the functions around a literal that it uses.
func (f Func) Captures() (names []string) {
	seen := map[Variable]bool{}
	for _, n := range f.Body().All().Where(Is[*ast.Ident]) {
		if v := n.Variable(); v.IsLocal() && !f.spans(v.Pos()) && !seen[v] {
			seen[v], names = true, append(names, v.Name())
		}
	}
	return names
}

// GrowsIn returns the loop around an expression if that names the same storage in each pass, and the value carries over.
func (n Node) GrowsIn() Loop {
	loop := append(n.Loops(), Loop{})[0]
	moves := n.All().Any(func(part Node) bool {
		v := part.Variable()
		return v.IsLocal() && (!slices.Contains(v.LoopsAround(n), loop) ||
			part != n && v.UsesIn(loop.Node).Any(func(use Node) bool {
				return use.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value)
			}))
	})
	startsAnew := loop.Body().Statements().Any(func(s Node) bool {
		return s.Op() == token.ASSIGN && s.End() < n.Pos() && s.Targets().Any(n.IsSame) && !s.Values().Any(func(value Node) bool { return value.All().Any(n.IsSame) })
	})
	if moves || startsAnew {
		return Loop{}
	}
	return loop
}

// ReturnsSeveralTypes reports whether values of different concrete types are returned as the function's first result.
func (f Func) ReturnsSeveralTypes() bool {
	returns, _ := f.Body().Jumps()
	var seen []types.Type
	for _, exit := range returns {
		if value := exit.Values().At(0); value.Exists() && !value.IsNil() && !IsInterface(value.Type()) && !IsTuple(value.Type()) {
			seen = append(seen, value.Type())
		}
	}
	return len(slices.CompactFunc(seen, types.Identical)) > 1
}
