package code

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// How the values of an integer are spread, as far as its package shows.
const (
	// Serial values are positions: a loop's variable, a counter, the length of a growing list.
	Serial = "serial"
	// Bounded values are small, but may repeat.
	Bounded = "bounded"
	// Sparse values are hashes, times, or several numbers packed into one.
	Sparse = "sparse"
	// fixed is a small constant, which fits any spread.
	fixed = "fixed"
)

// denseLimit is the range of values past which a slice stops being an obvious win.
const denseLimit = 1 << 20

// numbers traces where a package's integers come from, without regard to order. A slice stands for its elements.
type numbers struct {
	info    *types.Info
	sources map[types.Object][]ast.Expr
	// counted variables are stepped by a loop or by ++, and altered ones by any operator.
	counted, altered map[types.Object]bool
	// subscripts index a slice somewhere, and grown containers are added to.
	subscripts, grown map[types.Object]bool
}

func (in *checked) traceNumbers() *numbers {
	if in.numbers == nil {
		set := func() map[types.Object]bool { return map[types.Object]bool{} }
		in.numbers = &numbers{in.info, map[types.Object][]ast.Expr{}, set(), set(), set(), set()}
		for _, file := range in.files {
			var function types.Object
			for node := range ast.Preorder(file) {
				if decl, ok := node.(*ast.FuncDecl); ok {
					function = in.info.Defs[decl.Name]
				}
				in.numbers.note(node, function)
			}
		}
	}
	return in.numbers
}

func (n *numbers) object(expr ast.Expr) types.Object {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return n.info.ObjectOf(expr)
	case *ast.SelectorExpr:
		return n.info.ObjectOf(expr.Sel)
	case *ast.IndexExpr:
		return n.object(expr.X)
	case *ast.SliceExpr:
		return n.object(expr.X)
	}
	return nil
}

func (n *numbers) underlying(expr ast.Expr) types.Type {
	if t := n.info.TypeOf(expr); t != nil {
		return t.Underlying()
	}
	return nil
}

func (n *numbers) flow(to types.Object, from ast.Expr) {
	if to != nil {
		n.sources[to] = append(n.sources[to], from)
	}
}

func (n *numbers) note(node ast.Node, function types.Object) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for i := 0; i < len(node.Lhs) && len(node.Lhs) == len(node.Rhs); i++ {
			n.assign(node.Lhs[i], node.Tok, node.Rhs[i])
		}
	case *ast.ValueSpec:
		for i := 0; i < len(node.Names) && len(node.Names) == len(node.Values); i++ {
			n.flow(n.info.Defs[node.Names[i]], node.Values[i])
		}
	case *ast.IncDecStmt:
		n.counted[n.object(node.X)], n.altered[n.object(node.X)] = true, true
	case *ast.RangeStmt:
		switch n.underlying(node.X).(type) {
		case *types.Slice, *types.Array, *types.Basic:
			n.counted[n.object(node.Key)] = true
			n.flow(n.object(node.Value), node.X)
		}
	case *ast.CompositeLit:
		fields, isStruct := n.underlying(node).(*types.Struct)
		for i, element := range node.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && isStruct {
				n.flow(n.object(pair.Key), pair.Value)
			} else if isStruct && i < fields.NumFields() {
				n.flow(fields.Field(i), element)
			}
		}
	case *ast.IndexExpr:
		if _, isSlice := n.underlying(node.X).(*types.Slice); isSlice {
			n.subscripts[n.object(node.Index)] = true
		}
	case *ast.CallExpr:
		if callee, ok := n.object(node.Fun).(*types.Func); ok {
			for i := range min(len(node.Args), callee.Signature().Params().Len()) {
				n.flow(callee.Origin().Signature().Params().At(i), node.Args[i])
			}
		}
	case *ast.ReturnStmt:
		if len(node.Results) == 1 {
			n.flow(function, node.Results[0])
		}
	}
}

func (n *numbers) assign(target ast.Expr, operator token.Token, value ast.Expr) {
	object := n.object(target)
	if operator != token.ASSIGN && operator != token.DEFINE {
		n.altered[object] = true
		value = &ast.BinaryExpr{X: target, Op: operator - token.ADD_ASSIGN + token.ADD, Y: value}
	}
	_, isElement := target.(*ast.IndexExpr)
	call, isCall := value.(*ast.CallExpr)
	n.grown[object] = n.grown[object] || isElement || isCall && n.object(call.Fun) == types.Universe.Lookup("append")
	n.flow(object, value)
}

// query is one question about a spread. own, if set, is a struct whose own lists do not number it.
type query struct {
	*numbers
	own  *types.Struct
	seen map[types.Object]bool
}

func (q query) of(expr ast.Expr) string {
	if value := q.info.Types[expr].Value; value != nil {
		if number, ok := constant.Int64Val(constant.ToInt(value)); !ok || number > denseLimit {
			return Sparse
		}
		return fixed
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BinaryExpr:
		return q.ofOperation(expr)
	case *ast.CallExpr:
		return q.ofCall(expr)
	case *ast.CompositeLit:
		return q.ofAll(expr.Elts)
	}
	return q.ofObject(q.object(expr))
}

func (q query) ofObject(object types.Object) string {
	if object == nil {
		return ""
	} else if q.seen[object] {
		return fixed
	}
	q.seen[object] = true
	spread := q.ofAll(q.sources[object])
	switch {
	case spread != Sparse && q.counted[object]:
		return Serial
	case len(q.sources[object]) == 0:
		return ""
	}
	return spread
}

func (q query) ofAll(exprs []ast.Expr) string {
	order, worst := []string{fixed, Serial, Bounded, "", Sparse}, 0
	for _, expr := range exprs {
		worst = max(worst, slices.Index(order, q.of(expr)))
	}
	return order[worst]
}

func (q query) ofOperation(expr *ast.BinaryExpr) string {
	const widestStride, widestShift = 100, 7
	atLeast := func(operand ast.Expr, limit int64) bool {
		value := q.info.Types[operand].Value
		return value != nil && constant.ToInt(value).Kind() == constant.Int && constant.Compare(constant.ToInt(value), token.GEQ, constant.MakeInt64(limit))
	}
	switch op := expr.Op; {
	case (op == token.REM || op == token.AND) && !atLeast(expr.Y, denseLimit+1):
		return Bounded
	case op == token.XOR, op == token.SHL && atLeast(expr.Y, widestShift), op == token.MUL && (atLeast(expr.X, widestStride) || atLeast(expr.Y, widestStride)):
		return Sparse
	}
	spread := q.ofAll([]ast.Expr{expr.X, expr.Y})
	if spread != Sparse && spread != fixed && expr.Op != token.ADD && expr.Op != token.SUB {
		return ""
	}
	return spread
}

func (q query) ofCall(call *ast.CallExpr) string {
	if q.info.Types[call.Fun].IsType() && len(call.Args) == 1 {
		return q.of(call.Args[0])
	}
	switch callee := q.object(call.Fun).(type) {
	case *types.Builtin:
		switch callee.Name() {
		case "len":
			if list := q.object(call.Args[0]); q.grown[list] && !hasField(q.own, list) {
				return Serial
			}
			return Bounded
		case "make":
			return fixed
		case "append", "min", "max":
			return q.ofAll(call.Args)
		}
	case *types.Func:
		path := ""
		if callee.Pkg() != nil {
			path = callee.Pkg().Path()
		}
		switch name := strings.ToLower(callee.Name()); {
		case strings.HasPrefix(path, "math/rand") && (strings.HasSuffix(name, "n") || name == "perm") && len(call.Args) == 1 && q.of(call.Args[0]) != Sparse:
			return Bounded
		case strings.HasPrefix(path, "math/rand"), strings.Contains(path, "hash"), path == "time" && strings.HasPrefix(name, "unix"), path == "encoding/binary" && name != "uint16":
			return Sparse
		}
		return q.ofObject(callee.Origin())
	}
	return ""
}

func hasField(s *types.Struct, object types.Object) bool {
	return s != nil && slices.ContainsFunc(slices.Collect(s.Fields()), func(field *types.Var) bool { return field == object })
}

// spreadOf returns how the values of an integer expression are spread, or "" if the package does not show it.
func (n *numbers) spreadOf(expr ast.Expr) string {
	if spread := (query{n, nil, map[types.Object]bool{}}).of(expr); spread != fixed {
		return spread
	}
	return ""
}

// indexField returns the field that gives each value of a struct its own small number, or "".
func (n *numbers) indexField(s *types.Struct, from *types.Package) (best string) {
	isCalledSo := regexp.MustCompile(`^(?i:id|idx|index|ordinal|serial)$`)
	bestScore := 0
	for field := range s.Fields() {
		spread := query{n, s, map[types.Object]bool{}}.ofObject(field)
		if kindOf(field.Type()) != KindInteger || n.altered[field] || spread == Sparse || spread == fixed || !field.Exported() && field.Pkg() != from {
			continue
		}
		score := 0
		for _, sign := range []bool{spread == Serial, n.subscripts[field] && spread != Bounded, isCalledSo.MatchString(field.Name()) && spread != Bounded} {
			if sign {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = field.Name(), score
		}
	}
	return best
}
