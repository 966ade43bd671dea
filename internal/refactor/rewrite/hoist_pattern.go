package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

func (s *site) hoistPattern(call *ast.CallExpr, function string) error {
	s.propose("compile the pattern once")
	texts, values, err := s.constants(call.Args[0])
	if err != nil {
		return err
	}
	compile, must := regexp.Compile, ".MustCompile("
	if strings.HasSuffix(function, "POSIX") {
		compile, must = regexp.CompilePOSIX, ".MustCompilePOSIX("
	}
	if _, err := compile(values[0]); err != nil {
		return fmt.Errorf("it does not compile, so the program would fail as it starts: %w", err)
	}
	typ, value := "*"+s.pkg("regexp")+".Regexp", s.pkg("regexp")+must+texts[0]+")"
	switch {
	case strings.HasPrefix(function, "Must"):
		return s.hoist(s.at, "pattern", typ, value)
	case strings.HasPrefix(function, "Match"):
		s.splice(call.Pos(), call.Args[1].Pos(), s.share("pattern", typ, value)+"."+function+"(")
		return s.withNilError()
	}
	assign, ok := s.at.Parent().Node().(*ast.AssignStmt)
	if !ok || !s.isLocal(s.varOf(assign.Lhs[0])) || s.varOf(assign.Lhs[0]).Kind() == types.ResultVar || s.owner(s.varOf(assign.Lhs[0])) != enclosingFunc(s.at) {
		return errors.New("the result leaves the function, and whoever gets it could change it for all")
	}
	if err := s.newFlow(true).variable(s.varOf(assign.Lhs[0])); err != nil {
		return fmt.Errorf("calls cannot share it: %w", err)
	}
	s.replace(call, s.share("pattern", typ, value))
	return s.withNilError()
}

// withNilError supplies the error that the site's call no longer returns.
func (s *site) withNilError() error {
	call := s.at.Node()
	assign, isAssign := s.at.Parent().Node().(*ast.AssignStmt)
	if s.at.ParentEdgeKind() == edge.ReturnStmt_Results && types.Identical(s.resultType(1), types.Universe.Lookup("error").Type()) {
		s.splice(call.End(), call.End(), ", nil")
		return nil
	} else if !isAssign {
		return errors.New("its two results are used in a way that one call cannot stand in for")
	}
	check := s.errorCheckAfter(assign)
	if check != nil {
		s.remove(check)
	}
	if check != nil || isBlank(assign.Lhs[1]) {
		s.splice(assign.Lhs[0].End(), assign.Lhs[1].End(), "")
	} else {
		s.splice(call.End(), call.End(), ", error(nil)")
	}
	return nil
}

func (s *site) resultType(i int) types.Type {
	switch fn := enclosingFunc(s.at).Node().(type) {
	case *ast.FuncDecl:
		return s.Info.Defs[fn.Name].(*types.Func).Signature().Results().At(i).Type()
	default:
		return s.typeOf(fn.(*ast.FuncLit)).(*types.Signature).Results().At(i).Type()
	}
}

// errorCheckAfter returns the "if err != nil" that is the only use of an assignment's error, if it can simply go.
func (s *site) errorCheckAfter(assign *ast.AssignStmt) *ast.IfStmt {
	next, ok := s.at.Parent().NextSibling()
	if !ok || !inList(next) || assign.Tok != token.DEFINE {
		return nil
	}
	check, ok := next.Node().(*ast.IfStmt)
	failure, value := s.Info.Defs[assign.Lhs[1].(*ast.Ident)], s.Info.Defs[assign.Lhs[0].(*ast.Ident)]
	if !ok || failure == nil || value == nil || check.Init != nil || check.Else != nil || len(s.usesIn(failure, check)) != len(s.uses[failure]) {
		return nil
	}
	condition, ok := check.Cond.(*ast.BinaryExpr)
	if !ok || condition.Op != token.NEQ || s.varOf(condition.X) != failure || !s.Info.Types[condition.Y].IsNil() {
		return nil
	}
	// A variable that only the check reads would be left unused, and a comment would be lost.
	strands := has(check, func(name *ast.Ident) bool {
		v := s.varOf(name)
		return v != failure && s.isLocal(v) && v.Kind() == types.LocalVar && len(s.usesIn(v, check)) == len(s.uses[v])
	})
	if text := s.text(check); strands || strings.Contains(text, "//") || strings.Contains(text, "/*") {
		return nil
	}
	return check
}
