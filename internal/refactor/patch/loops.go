package patch

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
)

// Counter returns the name of a loop's counter, and gives a range loop one if it has none.
func (p *Patch) Counter(loop program.Loop) string {
	key := loop.Child(edge.RangeStmt_Key)
	if !key.IsBlank() && loop.Counter().Exists() {
		return loop.Counter().Name()
	}
	names := slices.DeleteFunc([]string{"i", "j", "k"}, func(name string) bool { return loop.HasName(name) || loop.File().LookUp(name, loop.Pos()) != nil })
	name := append(names, p.Local("index"))[0]
	if key.Exists() {
		p.Replace(key, name)
	} else {
		keyword := program.As[*ast.RangeStmt](loop.Node).Range
		p.Splice(keyword, keyword, name+" := ")
	}
	return name
}

// SeesCounter reports whether the name of a loop's counter, if it has one, means that at a node.
func SeesCounter(loop program.Loop, at program.Node) bool {
	counter := loop.Counter()
	return !counter.Exists() || counter.Name() == "_" || at.File().LookUp(counter.Name(), at.Pos()) == counter.Var
}

// NameAfter returns a name for the value of an expression, from the field, function or variable that gives it.
func NameAfter(n program.Node) string {
	for n = n.Base(); program.Is[*ast.CallExpr](n); {
		n = n.Child(edge.CallExpr_Fun).Base()
	}
	if program.Is[*ast.SelectorExpr](n) {
		n = n.Y()
	}
	// The type says more than a letter or two.
	if name := strings.TrimPrefix(n.TypeName(), "*"); len(n.Text()) <= 2 && n.Variable().IsLocal() && token.IsIdentifier(name) && !program.IsBasic(n.Type()) && !token.IsExported(Uncapitalized(name)) {
		return Uncapitalized(name)
	}
	if !program.Is[*ast.Ident](n) || token.IsExported(Uncapitalized(n.Text())) || strings.HasPrefix(n.Text(), "_") {
		return "value"
	}
	return Uncapitalized(n.Text())
}

// IsFree reports whether a variable could be declared beside a statement, and its name mean nothing else to the code there.
func IsFree(v program.Variable, beside program.Node) bool {
	scope := beside.Parent()
	if scope == beside.Func().Body() {
		scope = beside.Func().Node
	}
	return !scope.All().Any(func(n program.Node) bool {
		return program.Is[*ast.Ident](n) && n.Text() == v.Name() && n.Variable() != v && !n.IsIn(edge.SelectorExpr_Sel) && !n.Variable().Is(types.FieldVar)
	})
}
