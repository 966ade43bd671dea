package program

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// Setting is where the user's code gives a library's field a value, or calls one of its functions with one.
type Setting struct {
	Node
	// Value is the field's, or the last argument. Of is what is set up: the literal, the receiver or the result.
	Value, Of Node
}

// Settings finds those of a field, named as "net/http.Transport.MaxConnsPerHost", or of a function, named as a profile would.
func (m *Model) Settings(name string) (found []Setting) {
	dot := strings.LastIndexByte(name, '.')
	owner, short := name[:dot], name[dot+1:]
	m.unit("")
	for _, file := range slices.Sorted(maps.Keys(m.unitOf)) {
		if !m.Owns(file) {
			continue
		}
		// Checking types takes long, and few files have the word.
		if text, isWhole := m.evidence.Source(file); !isWhole || !bytes.Contains(text, []byte(short)) {
			continue
		}
		for _, n := range m.File(file).Root().All() {
			switch target := n.Assignee(); {
			case n.Call().Is(name) && n.Call().Fun().IsMethod():
				found = append(found, Setting{n, n.Call().Args().Last(), n.Call().Receiver()})
			case n.Call().Is(name):
				found = append(found, Setting{n, n.Call().Args().Last(), n})
			case Is[*ast.KeyValueExpr](n) && n.Child(edge.KeyValueExpr_Key).Text() == short && IsNamed(n.Parent().Type(), owner):
				found = append(found, Setting{n, n.Child(edge.KeyValueExpr_Value), n.Parent()})
			case target.IsField() && target.Y().Text() == short && IsNamed(target.X().Type(), owner):
				found = append(found, Setting{target, n, target.X()})
			}
		}
	}
	return found
}

// Origins follows an expression back through the variables, fields, parameters and results of the user's that it
// comes from, and into the fields of literals. It returns all that it meets, the nearest first, without regard to order.
func (n Node) Origins() (met Nodes) {
	const most = 200
	seen := map[ast.Node]bool{}
	for queue := (Nodes{n}); len(queue) > 0 && len(met) < most; queue = queue[1:] {
		at := queue[0].Unparen()
		if !at.Exists() || seen[at.Syntax()] {
			continue
		}
		seen[at.Syntax()], met = true, append(met, at)
		switch call := at.Call(); {
		case at.Variable().Exists():
			queue = append(queue, at.givenValues()...)
		case call.Exists() && call.Target().IsOwn():
			returns, _ := call.Target().Body().Jumps()
			for _, statement := range returns {
				queue = append(queue, statement.Values().At(0))
			}
		case call.Exists():
			queue = append(queue, call.Receiver())
		case Is[*ast.CompositeLit](at):
			for _, element := range at.Children(edge.CompositeLit_Elts) {
				queue = append(queue, element.Child(edge.KeyValueExpr_Value), element)
			}
		case at.Op() == token.AND, Is[*ast.StarExpr](at), Is[*ast.IndexExpr](at), Is[*ast.TypeAssertExpr](at):
			queue = append(queue, at.X())
		}
	}
	return met
}

// givenValues returns what the package that declares a variable or a field gives it.
func (n Node) givenValues() (values Nodes) {
	declared := n.Definition()
	if !declared.IsOwn() {
		return nil
	}
	for _, use := range append(Nodes{declared}, declared.Uses()...) {
		switch use = use.Whole(); {
		case use.IsIn(edge.KeyValueExpr_Key):
			values = append(values, use.Parent().Child(edge.KeyValueExpr_Value))
		case use.IsIn(edge.AssignStmt_Lhs, edge.ValueSpec_Names):
			given := use.Parent().Values()
			values = append(values, given.At(min(use.Index(), len(given)-1)))
		}
	}
	fn := declared.Func()
	if i := slices.IndexFunc(fn.Params(), func(param Node) bool { return param.Syntax() == declared.Syntax() }); i >= 0 {
		for _, call := range fn.Mentions() {
			values = append(values, call.Call().Arg(i))
		}
	}
	return values
}

// Mentions returns the places in its package that call a function or pass it on: the call, or else the expression.
func (f Func) Mentions() (places Nodes) {
	uses := Nodes{f.Node}
	if name := f.Child(edge.FuncDecl_Name); name.Exists() {
		uses = name.Uses()
	}
	for _, use := range uses {
		if use.IsIn(edge.SelectorExpr_Sel) {
			use = use.Parent()
		}
		if use.IsIn(edge.CallExpr_Fun) {
			use = use.Parent()
		}
		places = append(places, use)
	}
	return places
}

// IsFor reports whether the setting is on something that an expression comes from.
func (s Setting) IsFor(user Node) bool {
	// What two clients share, such as a TLS configuration, does not make them one.
	own := s.Of.Origins().Where(func(n Node) bool { return types.Identical(n.Type().Underlying(), s.Of.Type().Underlying()) })
	return user.Origins().Any(func(origin Node) bool {
		id := origin.Variable().ID()
		return origin.Syntax() == s.Of.Syntax() || id != "" && own.Any(func(other Node) bool { return other.Variable().ID() == id })
	})
}

// Number is the value of an integer that is a constant, or that only ever gets one.
func (n Node) Number() (int64, bool) {
	var values []int64
	for _, origin := range n.Origins() {
		if value, ok := origin.Int(); ok {
			values = append(values, value)
		} else if _, isVariable := origin.Object().(*types.Var); !isVariable || len(origin.givenValues()) == 0 {
			return 0, false
		}
	}
	if len(slices.Compact(values)) != 1 {
		return 0, false
	}
	return values[0], true
}
