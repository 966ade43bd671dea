package rewrite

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
	"golang.org/x/tools/go/ast/inspector"
)

// hoistSetup moves what is built from constants on each call into a variable of the package.
func hoistSetup(s *site) error {
	if table, ok := s.at.Node().(*ast.CompositeLit); ok {
		return s.hoistTable(table)
	}
	call, name := s.callOf(s.at.Node())
	switch {
	case call != s.at.Node():
		return errNoMatch
	case oneOf(name, "regexp.MustCompile regexp.MustCompilePOSIX regexp.Compile regexp.CompilePOSIX regexp.Match regexp.MatchString regexp.MatchReader"):
		return s.hoistPattern(call, strings.TrimPrefix(name, "regexp."))
	case name == "strings.NewReplacer":
		s.propose("make the replacer once")
		if len(call.Args)%2 != 0 || call.Ellipsis.IsValid() {
			return errors.New("its arguments are not constant pairs")
		}
		texts, _, err := s.constants(call.Args...)
		if err != nil {
			return err
		}
		list := strings.Join(texts, ", ")
		if s.line(call.Lparen) != s.line(call.Rparen) && len(s.edits) == 0 && s.meansTheSameAt(call, s.atPackageLevel()) {
			list = s.between(call.Lparen+1, call.Rparen) // as it was laid out, with its comments
		}
		return s.hoist(s.at, "replacer", "*"+s.pkg("strings")+".Replacer", s.pkg("strings")+".NewReplacer("+list+")")
	case oneOf(name, "text/template.Must html/template.Must"):
		return s.hoistTemplate(call, strings.TrimSuffix(name, ".Must"))
	}
	return errNoMatch
}

// hoistTemplate takes template.Must(template.New(name).Parse(text)).
func (s *site) hoistTemplate(call *ast.CallExpr, importPath string) error {
	parse, name := s.callOf(call.Args[0])
	if name != "(*"+importPath+".Template).Parse" {
		return errNoMatch
	}
	s.propose("parse the template once")
	create, name := s.callOf(ast.Unparen(parse.Fun).(*ast.SelectorExpr).X)
	if name != importPath+".New" {
		return errors.New("the template has functions or settings, which may differ from call to call")
	}
	texts, values, err := s.constants(create.Args[0], parse.Args[0])
	if err != nil {
		return err
	}
	if _, err := template.New(values[0]).Parse(values[1]); err != nil {
		return fmt.Errorf("it does not parse, so the program would fail as it starts: %w", err)
	}
	pkg := s.pkg(importPath)
	return s.hoist(s.at, "template", "*"+pkg+".Template", fmt.Sprintf("%s.Must(%[1]s.New(%s).Parse(%s))", pkg, texts[0], texts[1]))
}

// hoistTable takes a map or slice of constants that is only read.
func (s *site) hoistTable(table *ast.CompositeLit) error {
	var element types.Type
	switch t := s.typeOf(table).Underlying().(type) {
	case *types.Map:
		if isPlainData(t.Key()) {
			element = t.Elem()
		}
	case *types.Slice:
		// A short one that stays on the stack costs next to nothing.
		const long = 16
		if s.Escapes || len(table.Elts) >= long {
			element = t.Elem()
		}
	}
	const fewest = 2
	if element == nil || !isPlainData(element) || table.Type == nil || len(table.Elts) < fewest || !all(table.Elts, s.isConstantElement) {
		return errNoMatch
	}
	s.propose("build the table once")
	if !s.meansTheSameAt(table, s.atPackageLevel()) {
		return errors.New("it uses names that are declared inside the function")
	}
	return s.hoist(s.at, "table", s.text(table.Type), s.text(table))
}

func (s *site) isConstantElement(expr ast.Expr) bool {
	switch expr := expr.(type) {
	case *ast.KeyValueExpr:
		field := s.varOf(expr.Key)
		return (field != nil && field.IsField() || s.isConstantElement(expr.Key)) && s.isConstantElement(expr.Value)
	case *ast.CompositeLit:
		return all(expr.Elts, s.isConstantElement)
	}
	return s.isConstant(expr)
}

// hoist replaces an expression with a shared value, if nothing could tell.
func (s *site) hoist(c inspector.Cursor, noun, typ, value string) error {
	if c.ParentEdgeKind() == edge.ExprStmt_X {
		return errors.New("its result is not used")
	}
	if err := s.newFlow(true).value(c); err != nil {
		return fmt.Errorf("calls cannot share it: %w", err)
	}
	s.replace(c.Node(), s.share(noun, typ, value))
	return nil
}

// share declares a value of the package, and returns the expression that gives it.
func (s *site) share(noun, typ, value string) string {
	// A function that has several tells them apart by the names that it gave them.
	if name, ok := assignee(s.at).(*ast.Ident); ok && len(name.Name) > 3 {
		noun = name.Name
	}
	name := s.global(noun)
	if !s.runsDuringInit() {
		s.declare("var %s = %s", name, value)
		return name
	}
	// Go does not order initialisers by what they reach through an interface, so a plain variable might still be nil.
	once, kept := s.global(noun+"Once"), s.global(noun+"Value")
	s.declare("var (\n%s %s.Once\n%s %s\n)\n\n// %s waits for its first use, which may come while the package is being initialised.\n"+
		"func %[5]s() %[4]s {\n%[1]s.Do(func() {\n%[3]s = %[6]s\n})\nreturn %[3]s\n}", once, s.pkg("sync"), kept, typ, name, value)
	return name + "()"
}

// constants returns the values of strings that are the same on every call, and text that gives each outside the function.
func (s *site) constants(exprs ...ast.Expr) (texts, values []string, err error) {
	for _, expr := range exprs {
		if name, ok := ast.Unparen(expr).(*ast.Ident); ok {
			object := s.Info.Uses[name]
			d, isLocal := s.declarationOf(object)
			if isLocal && d.value != nil && s.isConstant(d.value) && isKind(s.typeOf(name), types.String) && (s.isConstant(name) || s.isFixed(s.varOf(name))) {
				if expr = d.value; len(s.uses[object]) == 1 && d.alone {
					s.remove(d.statement.Node())
				}
			}
		}
		if !s.isConstant(expr) {
			return nil, nil, fmt.Errorf("%s is not a constant", s.brief(expr))
		}
		if has(expr, func(name *ast.Ident) bool { return s.unbuilt[name.Name] && s.isConstant(name) }) {
			return nil, nil, fmt.Errorf("%s may have another value on another system", s.brief(expr))
		}
		text, value := s.text(expr), constant.StringVal(s.Info.Types[expr].Value)
		if !s.meansTheSameAt(expr, s.atPackageLevel()) {
			text = strconv.Quote(value)
		}
		texts, values = append(texts, text), append(values, value)
	}
	return texts, values, nil
}
