package hoist

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

func pattern(p *patch.Patch, call program.Call) error {
	p.Propose("compile the pattern once")
	texts, values, err := constants(p, call.Arg(0))
	if err != nil {
		return err
	}
	compile, must := regexp.Compile, ".MustCompile("
	if call.Is("regexp.CompilePOSIX", "regexp.MustCompilePOSIX") {
		compile, must = regexp.CompilePOSIX, ".MustCompilePOSIX("
	}
	if _, err := compile(values[0]); err != nil {
		return fmt.Errorf("it does not compile, so the program would fail as it starts: %w", err)
	}
	typ, value := "*"+p.Import("regexp")+".Regexp", p.Import("regexp")+must+texts[0]+")"
	if !program.IsTuple(call.Type()) {
		return hoist(p, call.Node, "pattern", typ, value)
	} else if call.Arg(1).Exists() {
		p.Splice(call.Pos(), call.Arg(1).Pos(), share(p, call.Node, "pattern", typ, value)+"."+call.Callee.Name()+"(")
	} else if err := hoist(p, call.Node, "pattern", typ, value); err != nil {
		return err
	}
	return withNilError(p, call)
}

// withNilError supplies the error that a call no longer returns.
func withNilError(p *patch.Patch, call program.Call) error {
	statement := call.Parent()
	if program.Is[*ast.ReturnStmt](statement) && program.IsError(call.Func().Signature().Results().At(1).Type()) {
		p.Splice(call.End(), call.End(), ", nil")
		return nil
	} else if !program.Is[*ast.AssignStmt](statement) {
		return errors.New("its two results are used in a way that one call cannot stand in for")
	}
	value, failure := statement.Targets()[0], statement.Targets()[1]
	if check := statement.Sibling(1); value.Definition() == value && failure.Definition() == failure && isOnlyCheck(check, failure.Variable()) {
		p.Remove(check)
	} else if !failure.IsBlank() {
		p.Splice(call.End(), call.End(), ", error(nil)")
		return nil
	}
	p.Splice(value.End(), failure.End(), "")
	return nil
}

// isOnlyCheck reports whether a statement is the "if err != nil" that is an error's only use, and can simply go.
func isOnlyCheck(check program.Node, failure program.Variable) bool {
	condition := check.Child(edge.IfStmt_Cond)
	if condition.Op() != token.NEQ || condition.X().Variable() != failure || !condition.Y().IsNil() ||
		check.Child(edge.IfStmt_Init, edge.IfStmt_Else).Exists() || !failure.Uses().Every(check.Contains) {
		return false
	}
	// A variable that only the check reads would be left unused, and a comment would be lost.
	return !strings.Contains(check.Text(), "//") && !strings.Contains(check.Text(), "/*") && !check.All().Any(func(n program.Node) bool {
		v := n.Variable()
		return v != failure && v.Is(types.LocalVar) && v.Uses().Every(check.Contains)
	})
}
