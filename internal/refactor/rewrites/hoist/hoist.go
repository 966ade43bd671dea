// Package hoist moves what is built from constants on each call into a variable of the package.
package hoist

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"strconv"
	"strings"
	"text/template"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite hoist.
var Rule = patch.Rule{
	Name: "hoist", Apply: apply, SavesWork: true,
	Kinds: []finding.Kind{finding.RepeatedSetup, finding.LibraryAlloc, finding.Escape, finding.TooLarge, finding.MapGrowth, finding.MapAccess, finding.HotSpot},
}

func apply(p *patch.Patch, n program.Node) error {
	switch call := n.Call(); {
	case program.Is[*ast.CompositeLit](n):
		return table(p, n)
	case call.Node != n:
	case library.Matches(call.Name, "regexp.MustCompile*", "regexp.Compile*", "regexp.Match*"):
		return pattern(p, call)
	case call.Is("strings.NewReplacer"):
		return replacer(p, call)
	case call.Is("text/template.Must", "html/template.Must"):
		return parsedTemplate(p, call, symbol.Package(call.Name))
	}
	return nil
}

func replacer(p *patch.Patch, call program.Call) error {
	p.Propose("make the replacer once")
	if len(call.Args())%2 != 0 || call.IsSpread() {
		return errors.New("its arguments are not constant pairs")
	}
	texts, _, err := constants(p, call.Args()...)
	if err != nil {
		return err
	}
	list, syntax := strings.Join(texts, ", "), program.As[*ast.CallExpr](call.Node)
	if call.FirstLine() != call.LastLine() && len(p.Edits) == 0 && call.MeansTheSameAt(p.PackageLevel()) {
		list = call.File().Between(syntax.Lparen+1, syntax.Rparen) // as it was laid out, with its comments
	}
	return hoist(p, call.Node, "replacer", "*"+p.Import("strings")+".Replacer", p.Import("strings")+".NewReplacer("+list+")")
}

// parsedTemplate takes template.Must(template.New(name).Parse(text)).
func parsedTemplate(p *patch.Patch, must program.Call, importPath string) error {
	parse := must.Arg(0).Call()
	if !parse.Is(importPath + ".(*Template).Parse") {
		return nil
	}
	p.Propose("parse the template once")
	create := parse.Receiver().Call()
	if !create.Is(importPath + ".New") {
		return errors.New("the template has functions or settings, which may differ from call to call")
	}
	texts, values, err := constants(p, create.Arg(0), parse.Arg(0))
	if err != nil {
		return err
	}
	if _, err := template.New(values[0]).Parse(values[1]); err != nil {
		return fmt.Errorf("it does not parse, so the program would fail as it starts: %w", err)
	}
	pkg := p.Import(importPath)
	return hoist(p, must.Node, "template", "*"+pkg+".Template", fmt.Sprintf("%s.Must(%[1]s.New(%s).Parse(%s))", pkg, texts[0], texts[1]))
}

// table takes a map or slice of constants.
func table(p *patch.Patch, literal program.Node) error {
	// A short slice that stays on the stack costs next to nothing.
	const fewest, long = 2, 16
	t, elements, written := literal.Type(), literal.Children(edge.CompositeLit_Elts), literal.Child(edge.CompositeLit_Type)
	isWorthIt := program.IsMap(t) && program.IsPlain(t.Underlying().(*types.Map).Key()) || program.IsSlice(t) && (p.Claim.Escapes || len(elements) >= long)
	if !isWorthIt || !program.IsPlain(program.Elem(t)) || !written.Exists() || len(elements) < fewest || !elements.Every(isConstantElement) {
		return nil
	}
	p.Propose("build the table once")
	if !literal.MeansTheSameAt(p.PackageLevel()) {
		return errors.New("it uses names that are declared inside the function")
	}
	return hoist(p, literal, "table", written.Text(), literal.Text())
}

func isConstantElement(n program.Node) bool {
	if program.Is[*ast.KeyValueExpr](n) || program.Is[*ast.CompositeLit](n) {
		return n.Children(edge.KeyValueExpr_Key, edge.KeyValueExpr_Value, edge.CompositeLit_Elts).Every(isConstantElement)
	}
	return n.IsConstant() || n.IsIn(edge.KeyValueExpr_Key) && n.Variable().Is(types.FieldVar) && program.Is[*ast.Ident](n)
}

// hoist replaces an expression with a shared value, if nothing could tell.
func hoist(p *patch.Patch, n program.Node, noun, typ, value string) error {
	if n.IsIn(edge.ExprStmt_X) || n.Call().IsDelayed() {
		return errors.New("its result is not used")
	}
	if err := n.DeepFlow().IsOnlyRead().Err(); err != nil {
		return fmt.Errorf("calls cannot share it: %w", err)
	}
	p.Replace(n, share(p, n, noun, typ, value))
	return nil
}

// share declares a value of the package, and returns the expression that gives it.
func share(p *patch.Patch, n program.Node, noun, typ, value string) string {
	// A function that has several tells them apart by the names that it gave them.
	if name := n.Assignee(); program.Is[*ast.Ident](name) && len(name.Text()) > 3 {
		noun = name.Text()
	}
	name := p.Global(noun)
	if n.Func().RunsAfterInit().IsYes() {
		p.Declare("var %s = %s", name, value)
		return name
	}
	// A plain variable might still be nil.
	p.Declare("var (\n%s %s.Once\n%s %s\n)\n\n// %s waits for its first use, which may come while the package is being initialised.\n"+
		"func %[5]s() %[4]s {\n%[1]s.Do(func() {\n%[3]s = %[6]s\n})\nreturn %[3]s\n}", p.Global(noun+"Once"), p.Import("sync"), p.Global(noun+"Value"), typ, name, value)
	return name + "()"
}

// constants returns the values of strings that are the same on every call, and text that gives each outside the function.
func constants(p *patch.Patch, expressions ...program.Node) (texts, values []string, err error) {
	for _, n := range expressions {
		if d := n.Declaration(); d.Statement.Func().Exists() && d.Value.IsConstant() && program.IsKind(n.Type(), types.String) && (n.IsConstant() || n.Variable().IsFixed()) {
			if len(n.Uses()) == 1 && d.IsAlone {
				p.Remove(d.Statement)
			}
			n = d.Value
		}
		if !n.IsConstant() {
			return nil, nil, fmt.Errorf("%s is not a constant", n)
		} else if err := n.IsPortable().Err(); err != nil {
			return nil, nil, err
		}
		text, value := n.Text(), constant.StringVal(n.Constant())
		if !n.MeansTheSameAt(p.PackageLevel()) {
			text = strconv.Quote(value)
		}
		texts, values = append(texts, text), append(values, value)
	}
	return texts, values, nil
}
