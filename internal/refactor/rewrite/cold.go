package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// copyOnColdPath lets a branch, such as one that makes an error, have a copy of a value, so
// that only the copy escapes. It looks at a variable's declaration, and at the steps of an escape.
func copyOnColdPath(s *site) error {
	if name, ok := s.at.Node().(*ast.Ident); ok && s.Escapes {
		if v, ok := s.Info.Defs[name].(*types.Var); ok && s.isLocal(v) {
			return s.copyVariable(v)
		}
	}
	if s.OnTrail {
		return s.copyOperands()
	}
	return errNoMatch
}

// branchAround returns the innermost branch around c that ends the call, or else the innermost of all, inside v's scope.
func (s *site) branchAround(c inspector.Cursor, v *types.Var) (branch inspector.Cursor) {
	for block := range c.Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil)) {
		kind, list := block.ParentEdgeKind(), statementsOf(block.Node())
		_, isClause := block.Node().(*ast.CaseClause)
		if within(block.Node(), v.Pos()) || enclosingFunc(block) != s.owner(v) || len(list) == 0 || c.Node().Pos() < list[0].Pos() ||
			!isClause && kind != edge.IfStmt_Body && kind != edge.IfStmt_Else {
			continue
		}
		if s.endsTheCall(block) {
			return block
		}
		if !branch.Valid() {
			branch = block
		}
	}
	return branch
}

func (s *site) endsTheCall(branch inspector.Cursor) bool {
	list := statementsOf(branch.Node())
	_, jumps := s.jumpsOf(branch)
	return len(jumps) == 0 && s.leaves(list[len(list)-1])
}

// copyVariable adds "v := v" to each branch that lets v's address out.
func (s *site) copyVariable(v *types.Var) error {
	var branches, hot []inspector.Cursor
	for _, use := range s.uses[v] {
		if !s.isAddressed(use) && enclosingFunc(use) == s.owner(v) {
			continue
		}
		trial := s.newFlow(false)
		trial.forCompiler = true
		if enclosingFunc(use) == s.owner(v) && trial.storage(use) == nil {
			hot = append(hot, use)
			continue
		}
		branch := s.branchAround(use, v)
		if !branch.Valid() {
			return errNoMatch // it escapes on the main path
		}
		if !slices.Contains(branches, branch) {
			branches = append(branches, branch)
		}
	}
	if len(branches) == 0 {
		return errNoMatch
	}
	s.propose("copy %s in the branch that lets it escape", v.Name())
	switch {
	case v.Kind() == types.ResultVar:
		return errors.New("it is a named result")
	case hasGoto(s.owner(v)):
		return errors.New("the function uses goto")
	case !isCopyable(v.Type()):
		return errors.New("its type must not be copied")
	}
	aliases := s.newFlow(false)
	for _, use := range hot {
		if err := aliases.storage(use); err != nil {
			return err
		}
	}
	for _, branch := range branches {
		if slices.ContainsFunc(branches, func(outer inspector.Cursor) bool { return outer != branch && outer.Contains(branch) }) {
			return errors.New("the branches that let it escape are nested")
		}
		if err := s.mayCopyIn(branch, v, aliases.holders); err != nil {
			return err
		}
		s.insertBefore(statementsOf(branch.Node())[0], fmt.Sprintf("%s := %[1]s // only this copy moves to the heap", v.Name()))
	}
	return nil
}

func (s *site) mayCopyIn(branch inspector.Cursor, v *types.Var, aliases []*types.Var) error {
	if s.Info.Scopes[branch.Node()].Lookup(v.Name()) != nil {
		return fmt.Errorf("the branch declares another %s", v.Name())
	}
	for _, alias := range aliases {
		if s.mentions(branch.Node(), alias) && !within(branch.Node(), alias.Pos()) {
			return fmt.Errorf("the branch also uses %s, which points to the original", alias.Name())
		}
	}
	// Nothing can look at the original after a branch that ends the call. After any other, the copy must have been only printed.
	if s.endsTheCall(branch) {
		return nil
	}
	for _, use := range s.usesIn(v, branch.Node()) {
		address, isAddressed := s.addressOf(use)
		if s.isWritten(use) || enclosingFunc(use) != s.owner(v) || isAddressed && !s.isOnlyPrinted(address) {
			return fmt.Errorf("the function goes on after the branch, and line %d may change the copy or keep it", s.line(use.Node().Pos()))
		}
	}
	return nil
}

func (s *site) isOnlyPrinted(c inspector.Cursor) bool {
	call, _ := s.callOf(c.Parent().Node())
	return c.ParentEdgeKind() == edge.CallExpr_Args && prints(s.funcOf(call)) && !isDelayed(c.Parent()) &&
		!s.hasMethods(s.typeOf(c.Node().(ast.Expr))) && !strings.HasPrefix(s.funcOf(call).Name(), "Append")
}

// isCopyable is false for locks, and for what knows its own address.
func isCopyable(t types.Type) bool {
	if name := typeName(t); !is[*types.Pointer](t) && (strings.HasPrefix(name, "sync") || name == "strings.Builder" || strings.HasSuffix(name, ".noCopy")) {
		return false
	}
	switch under := t.Underlying().(type) {
	case *types.Array:
		return isCopyable(under.Elem())
	case *types.Struct:
		return all(slices.Collect(under.Fields()), func(field *types.Var) bool { return isCopyable(field.Type()) })
	}
	return true
}
