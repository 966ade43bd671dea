package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// appendsPerPass returns how many elements each pass adds. The slice then ends exactly full, so it
// shares no room with a later append. holder is v, or the struct whose field it is.
func (s *site) appendsPerPass(v, holder *types.Var, loop inspector.Cursor, count count) (int, error) {
	body := bodyOfLoop(loop)
	returns, branches := s.jumpsOf(s.cursor(body))
	each, isKnown := s.appendsIn(v, body.List)
	isResult := holder.Kind() == types.ResultVar
	switch {
	case !isKnown || each == 0 || len(branches) > 0:
		return 0, errors.New("not every pass appends the same number of elements, so the code does not give the count")
	case each > 1 && !count.isInt:
		return 0, errors.New("the count might overflow its type")
	case slices.ContainsFunc(returns, func(r *ast.ReturnStmt) bool { return s.mentions(r, holder) || isResult && isBare(r) }),
		isResult && has[*ast.DeferStmt](enclosingFunc(loop).Node(), nil):
		return 0, errors.New("the loop can return it early, when it would be empty instead of nil, or have room to spare")
	}
	for _, use := range s.usesIn(v, topLevel(loop).Node()) {
		use = qualified(use)
		call, name := s.callOf(use.Parent().Node())
		target, _ := s.filled(use.Parent().Node())
		if name == "append" {
			target, _ = s.filled(use.Parent().Parent().Node())
		}
		isOwnAppend := target != nil && s.text(target) == s.text(use.Node())
		slice, _ := use.Parent().Node().(*ast.SliceExpr)
		switch {
		case within(body, use.Node().Pos()) && !isOwnAppend && name != "len" && use.ParentEdgeKind() != edge.IndexExpr_X:
			return 0, fmt.Errorf("line %d lets other code see it while it is being filled", s.line(use.Node().Pos()))
		case name == "cap", slice != nil && slice.High != nil && !s.isShortOfLength(slice), s.pointsIntoIt(use, body),
			name == "append" && call.Args[0] == use.Node() && !isOwnAppend && use.Parent().ParentEdgeKind() != edge.ReturnStmt_Results:
			return 0, fmt.Errorf("line %d depends on its capacity", s.line(use.Node().Pos()))
		}
	}
	return each, nil
}

// pointsIntoIt reports whether a use takes the address of an element that growing would have left behind.
func (s *site) pointsIntoIt(use inspector.Cursor, body ast.Node) bool {
	return within(body, use.Node().Pos()) && use.ParentEdgeKind() == edge.IndexExpr_X && s.isAddressed(use.Parent())
}

// isShortOfLength matches x[:len(x)-n] and x[:0], which cannot reach into spare room.
func (s *site) isShortOfLength(slice *ast.SliceExpr) bool {
	difference, ok := slice.High.(*ast.BinaryExpr)
	return !slice.Slice3 && (s.isZero(slice.High) || ok && difference.Op == token.SUB && s.text(difference.X) == "len("+s.text(slice.X)+")" && s.isConstant(difference.Y))
}

// appendsIn counts the elements that statements append, if that is the same on every path to their end.
func (s *site) appendsIn(v *types.Var, statements []ast.Stmt) (total int, isKnown bool) {
	for _, statement := range statements {
		if !slices.ContainsFunc(s.usesIn(v, statement), s.isWritten) {
			continue
		}
		var paths [][]ast.Stmt
		switch statement := statement.(type) {
		case *ast.AssignStmt:
			call, _ := s.callOf(statement.Rhs[0])
			if target, _ := s.filled(statement); target == nil || call.Ellipsis.IsValid() {
				return 0, false
			}
			total += len(call.Args) - 1
			continue
		case *ast.BlockStmt:
			paths = [][]ast.Stmt{statement.List}
		case *ast.IfStmt:
			if statement.Else != nil && (statement.Init == nil || !s.mentions(statement.Init, v)) {
				paths = [][]ast.Stmt{statement.Body.List, {statement.Else}}
			}
		case *ast.SwitchStmt:
			paths = s.clausesOf(statement.Body, statement.Init, v)
		case *ast.TypeSwitchStmt:
			paths = s.clausesOf(statement.Body, statement.Init, v)
		}
		counts := map[int]bool{}
		for _, path := range paths {
			n, ok := s.appendsIn(v, path)
			if !ok {
				return 0, false
			}
			if len(path) == 0 || !s.leaves(path[len(path)-1]) {
				counts[n] = true
			}
		}
		if len(counts) != 1 {
			return 0, false
		}
		for n := range counts {
			total += n
		}
	}
	return total, true
}

// clausesOf returns the paths through a switch, or nil if there are others.
func (s *site) clausesOf(body *ast.BlockStmt, init ast.Stmt, v *types.Var) (paths [][]ast.Stmt) {
	hasDefault := false
	for _, clause := range body.List {
		paths, hasDefault = append(paths, statementsOf(clause)), hasDefault || clause.(*ast.CaseClause).List == nil
	}
	if !hasDefault || has[*ast.BranchStmt](body, nil) || init != nil && s.mentions(init, v) {
		return nil
	}
	return paths
}
