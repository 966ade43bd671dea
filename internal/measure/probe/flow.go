package probe

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/program"
)

// takesProbes is false for code that the agent itself runs on, that cgo rewrites, or whose frame must stay as it is.
func takesProbes(fn program.Func) bool {
	pkg := fn.File().Package()
	if pkg.Err != nil || !fn.Body().Exists() || fn.File().UsesCgo() || regexp.MustCompile(`^(runtime|sync|internal)(/|$)`).MatchString(pkg.Path) {
		return false
	}
	if decl := program.As[*ast.FuncDecl](fn.Node); decl != nil && decl.Doc != nil && slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool {
		return regexp.MustCompile(`^//go:(nosplit|norace|uintptr|cgo_)`).MatchString(c.Text)
	}) {
		return false
	}
	// No probe can stand where both a goto and a continue find it.
	return !fn.All().Any(func(n program.Node) bool { return program.Is[*ast.LabeledStmt](n) && isGoneTo(n) && !isOnlyGoneTo(n) })
}

func jumpsTo(labelled program.Node) program.Nodes {
	return labelled.Child(edge.LabeledStmt_Label).Uses()
}

func isGoto(label program.Node) bool { return label.Parent().Op() == token.GOTO }

func isGoneTo(statement program.Node) bool {
	return program.Is[*ast.LabeledStmt](statement) && jumpsTo(statement).Any(isGoto)
}

func isOnlyGoneTo(labelled program.Node) bool { return jumpsTo(labelled).Every(isGoto) }

// startOf is where code goes that is to run whenever a listed statement does.
func startOf(statement program.Node) token.Pos {
	if isGoneTo(statement) {
		return program.As[*ast.LabeledStmt](statement).Colon + 1
	}
	return statement.Pos()
}

// frame puts probes into one function. Their state is in variables at its top, where no goto can skip them.
type frame struct {
	*Set
	*text
	// declared goes at the top, and atEnd is deferred there.
	declared, atEnd []string
	// reached is the probe that counts each jump, and loops the sites that need to know.
	reached map[program.Node]int
}

func (f *frame) declare(kind string, id int) string {
	name := fmt.Sprint(alias, id)
	f.declared = append(f.declared, fmt.Sprintf("var %s %s.%s;", name, alias, kind))
	return name
}

// newSite takes so many of the agent's probes.
func (s *Set) newSite(n program.Node, kind count.Kind, probes int) *site {
	added := &site{Site: count.Site{Place: n.Probe(kind), LastLine: n.LastLine()}, id: s.take(probes)}
	s.sites = append(s.sites, added)
	return added
}

func (s *Set) take(probes int) (first int) {
	s.used += probes
	return s.used - probes
}

func (s *Set) function(fn program.Func) {
	f := &frame{Set: s, text: s.files[fn.File()], reached: map[program.Node]int{}}
	first, top := len(s.sites), f.Before(fn.Body().Pos()+1, "")
	entry := s.newSite(fn.Node, count.Function, 2)
	state, opening := f.declare("Call", entry.id), ""
	receiver := fn.Child(edge.FuncDecl_Recv).Child().Child(edge.Field_Names)
	for position, name := range positions(receiver, fn.Params()) {
		if program.IsFunc(name.Type()) {
			entry.isPartial = true
		} else if !name.IsBlank() && isWatchable(name.Type()) {
			opening += fmt.Sprintf("%s.In(&%s, %d, %s);", alias, state, s.operand(entry, position), name.Text())
		}
	}
	opening += fmt.Sprintf("%s.Made(%d);", state, entry.id)
	if result := f.nameResult(fn); result != "" {
		f.atEnd = append(f.atEnd, fmt.Sprintf("%s.Out(&%s, %d, %s);", alias, state, entry.id, result))
	}
	f.statements(fn.Body(), entry.id)
	if top.Code = strings.Join(f.declared, "") + opening; len(f.atEnd) > 0 {
		top.Code += "defer func() {" + strings.Join(f.atEnd, "") + "}();"
	}
	for _, inner := range s.sites[first:] {
		if inner.function == nil {
			inner.function = entry
		}
	}
}

// nameResult returns the name of a function's first result, and gives it one if need be.
func (f *frame) nameResult(fn program.Func) string {
	const given = alias + "Result"
	results := fn.Child(edge.FuncDecl_Type, edge.FuncLit_Type).Child(edge.FuncType_Results)
	name := results.Child().Child(edge.Field_Names)
	switch {
	case !results.Child().Exists() || !isWatchable(results.Child().Child(edge.Field_Type).Type()):
		return ""
	case name.IsBlank():
		f.Before(name.Pos(), given).Drops = 1
	case name.Exists():
		return name.Text()
	case !program.As[*ast.FieldList](results).Opening.IsValid():
		f.Before(results.Pos(), "("+given+" ")
		f.After(results.End(), ")")
	default:
		for i, field := range results.Children() {
			f.Before(field.Pos(), map[bool]string{true: given, false: "_"}[i == 0]+" ")
		}
	}
	return given
}

// statements goes through those of a block or a clause, whose start a probe counts.
func (f *frame) statements(list program.Node, counter int) {
	var last *site
	mayBeSkipped := false
	for _, statement := range list.Statements().Where(isNotEmpty) {
		if mayBeSkipped || isGoneTo(statement) {
			last = f.block(statement, startOf(statement))
			counter = last.id
		}
		if last != nil {
			last.LastLine = statement.LastLine()
		}
		f.visit(statement, counter)
		returns, branches := statement.Jumps()
		mayBeSkipped = len(returns)+len(branches) > 0
	}
}

func isNotEmpty(statement program.Node) bool { return !program.Is[*ast.EmptyStmt](statement) }

func (f *frame) block(n program.Node, at token.Pos) *site {
	added := f.newSite(n, count.Block, 1)
	f.Before(at, fmt.Sprintf(" %s.Hit(%d);", alias, added.id))
	return added
}

func (f *frame) branch(n program.Node, at token.Pos) int {
	added := f.block(n, at)
	added.IsBranch = true
	return added.id
}

// visit puts probes into a node, which runs as often as a probe counts.
func (f *frame) visit(n program.Node, counter int) {
	switch syntax := n.Syntax().(type) {
	case *ast.FuncLit:
		f.function(program.Func{Node: n})
		return
	case *ast.ForStmt, *ast.RangeStmt:
		f.loop(n.Loop(), counter)
		return
	case *ast.BlockStmt:
		if n.IsIn(edge.IfStmt_Body, edge.IfStmt_Else) {
			counter = f.branch(n, syntax.Lbrace+1)
		}
		if !n.IsIn(edge.SwitchStmt_Body, edge.TypeSwitchStmt_Body, edge.SelectStmt_Body) {
			f.statements(n, counter)
			return
		}
	case *ast.CaseClause:
		f.clause(n, syntax.Colon, counter)
		return
	case *ast.CommClause:
		f.clause(n, syntax.Colon, counter)
		return
	case *ast.IfStmt:
		if n.IsIn(edge.IfStmt_Else) {
			f.Before(n.Pos(), "{")
			f.After(n.End(), "}")
			counter = f.block(n, n.Pos()).id
		}
	case *ast.ReturnStmt, *ast.BranchStmt:
		f.reached[n] = counter
	case *ast.CallExpr:
		f.call(n)
	}
	// A call would make an expression no longer constant.
	if !n.IsConstant() {
		for _, child := range n.Children() {
			f.visit(child, counter)
		}
	}
}

func (f *frame) clause(n program.Node, colon token.Pos, counter int) {
	for _, head := range n.Children(edge.CaseClause_List, edge.CommClause_Comm) {
		f.visit(head, counter)
	}
	f.statements(n, f.branch(n, colon+1))
}

func (f *frame) loop(l program.Loop, counter int) {
	added := f.newSite(l.Node, count.Loop, 3)
	state, eachPass := f.declare("Loop", added.id), ""
	f.atEnd = append(f.atEnd, state+".End();")
	f.Before(startOf(l.WithLabel()), fmt.Sprintf(" %s.Enter(%d);", state, added.id))
	// After a loop with no end, a statement would have the function lack its return.
	if l.Child(edge.ForStmt_Cond, edge.RangeStmt_X).Exists() || l.WithLabel().Parent().Statements().Where(isNotEmpty).Last().Pos() > l.Pos() {
		f.After(l.End(), "; "+state+".End()")
	}
	if l.IsBenchmark() {
		eachPass = alias + ".Operation();"
	} else if program.IsTest(l.File().Name) {
		eachPass = alias + ".Turn();"
	}
	f.Before(l.Body().Pos()+1, eachPass+state+".Pass();")
	// Ranging over an array need not evaluate it.
	over := l.Collection()
	if t := over.Type(); (program.IsSlice(t) || program.IsString(t) || program.IsMap(t) || l.Link().Exists()) && mayWrap(over, l.Children().First(func(part program.Node) bool { return part.Contains(over) })) {
		f.wrap(over, "Over(&"+state+", ")
	}
	if search, ok := l.Search(); ok && program.Is[*ast.BinaryExpr](search.Test) && program.Has(search.Element.Type(), types.IsOrdered) && mayWrap(search.Element, search.Test) {
		f.wrap(search.Element, "Element(&"+state+", ")
	}
	for _, part := range l.Children() {
		if part == l.Body() {
			counter = added.id + 1
		}
		f.visit(part, counter)
	}
	for _, exit := range l.Exits() {
		added.exits = append(added.exits, f.reached[exit])
	}
}
