package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// presizeField sizes the field of a struct that the function is still putting together. It asks at run time whether that is nil.
func (s *site) presizeField(target *ast.SelectorExpr, loop inspector.Cursor) error {
	holder, field := s.varOf(target.X), s.varOf(target.Sel).Origin()
	if s.isLocal(holder) && within(loop.Node(), holder.Pos()) {
		return errNoMatch
	}
	s.propose("size %s before the loop", s.brief(target))
	s.subject = loop.Node()
	if !s.isUnseenUntil(holder, loop) || len(s.Info.Selections[target].Index()) > 1 ||
		!all(s.usesIn(field, loop.Node()), func(use inspector.Cursor) bool { return s.text(qualified(use).Node()) == s.text(target) }) {
		return errors.New("other code may see the struct while the loop runs")
	}
	if err := isOnlyLoop(loop, holder); err != nil {
		return err
	}
	declared, isOwn := s.defs[field]
	if !isOwn || !s.meansTheSameAt(declared.Parent().Node().(*ast.Field).Type, loop.Node().Pos()) {
		return errors.New("the field's type cannot be named here as it is declared")
	}
	n, err := s.countOf(loop)
	if err != nil {
		return err
	}
	each, err := s.appendsPerPass(field, holder, loop, n)
	if err != nil {
		return err
	}
	if s.isGuardedBefore(loop, s.text(target)+" == nil") {
		return errNoMatch
	}
	s.insertBefore(withLabel(loop).Node(), strings.TrimSpace(fmt.Sprintf("%s\nif %s == nil && %s {\n%[2]s = make(%[4]s, 0, %[5]s)\n}",
		n.prelude, s.text(target), n.condition, s.text(declared.Parent().Node().(*ast.Field).Type), n.times(each).size)))
	return nil
}

// isGuardedBefore reports whether the statement before a loop begins by sizing what it fills.
func (s *site) isGuardedBefore(loop inspector.Cursor, text string) bool {
	previous, ok := withLabel(loop).PrevSibling()
	return ok && strings.Contains(s.text(previous.Node()), text) && strings.Contains(s.text(previous.Node()), "make(")
}

// isUnseenUntil reports whether a struct is the function's own, and up to the end of a loop is used only for its fields.
func (s *site) isUnseenUntil(holder *types.Var, loop inspector.Cursor) bool {
	if !s.isLocal(holder) || s.owner(holder) != enclosingFunc(loop) || is[*types.Pointer](holder.Type()) && !s.isMadeHere(holder) {
		return false
	}
	return all(s.uses[holder], func(use inspector.Cursor) bool {
		selector, _ := use.Parent().Node().(*ast.SelectorExpr)
		isField := selector != nil && s.Info.Selections[selector].Kind() == types.FieldVal && !s.isAddressed(use.Parent())
		return use.Node().Pos() > loop.Node().End() || enclosingFunc(use) == s.owner(holder) && (isField || use.ParentEdgeKind() == edge.ReturnStmt_Results)
	})
}
