package rewrite

import (
	"errors"
	"go/ast"

	"golang.org/x/tools/go/ast/edge"
)

// splitLazily turns a loop over strings.Split into one over strings.SplitSeq, which makes no slice.
// Package bytes is left alone, since its input can change while the loop runs.
func splitLazily(s *site) error {
	call, name := s.callOf(s.at.Node())
	if call != s.at.Node() || !oneOf(name, "strings.Split strings.SplitAfter strings.Fields") {
		return errNoMatch
	}
	ranged := s.at
	d, isNamed := s.declarationOf(s.varOf(assignee(s.at)))
	if isNamed && d.alone && d.value == call && len(s.uses[s.varOf(assignee(s.at))]) == 1 {
		ranged = s.uses[s.varOf(assignee(s.at))][0]
		if next, _ := d.statement.NextSibling(); next != ranged.Parent() {
			return errNoMatch
		}
	}
	function, isQualified := call.Fun.(*ast.SelectorExpr)
	if ranged.ParentEdgeKind() != edge.RangeStmt_X || !isQualified {
		return errNoMatch
	}
	s.propose("range over %sSeq", name)
	loop := ranged.Parent().Node().(*ast.RangeStmt)
	switch {
	case !s.since("go1.24"):
		return errors.New("it needs go 1.24 in go.mod")
	case loop.Key != nil && !isBlank(loop.Key):
		return errors.New("the loop uses the index")
	case has(loop.Body, func(inner *ast.CallExpr) bool {
		_, name := s.callOf(inner)
		return oneOf(name, "recover runtime.Caller runtime.Callers log.Output (*log.Logger).Output")
	}):
		return errors.New("the body depends on which function it runs in, and would become one of its own")
	}
	if loop.Value != nil {
		s.splice(loop.Key.Pos(), loop.Value.Pos(), "")
	}
	if ranged != s.at {
		s.remove(d.statement.Node())
	}
	s.replace(loop.X, s.text(function)+"Seq"+s.between(call.Lparen, call.End()))
	return nil
}
