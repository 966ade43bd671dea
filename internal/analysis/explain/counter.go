package explain

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
)

// heldStatements returns what runs between a call of Lock and its Unlock. ok is false unless the two are in one block.
func heldStatements(file *code.File, locking *ast.CallExpr) (held []ast.Stmt, ok bool) {
	parents := file.Parents(locking)
	block, isBlock := parents[1].(*ast.BlockStmt)
	if !isBlock {
		return nil, false
	}
	isUnlock := func(expr ast.Expr) bool {
		call, ok := expr.(*ast.CallExpr)
		return ok && receiverOf(call) != nil && strings.HasSuffix(file.Text(call.Fun), "Unlock") && file.Text(receiverOf(call)) == file.Text(receiverOf(locking))
	}
	for _, statement := range block.List {
		if statement.Pos() <= locking.Pos() {
			continue
		}
		if direct, isCall := statement.(*ast.ExprStmt); isCall && isUnlock(direct.X) {
			return held, true
		}
		if deferred, isDefer := statement.(*ast.DeferStmt); isDefer && isUnlock(deferred.Call) {
			ok = block == bodyAround(parents)
			continue
		}
		held = append(held, statement)
	}
	return held, ok
}

// guardedCounter returns the one integer that a lock guards wherever its file takes it, or nil.
func guardedCounter(file *code.File, locking *ast.CallExpr) (counter ast.Expr) {
	var sections [][]ast.Stmt
	for function := range file.Funcs() {
		for _, call := range lockCalls(file, function) {
			if lockIdentity(file, call) != lockIdentity(file, locking) {
				continue
			}
			held, ok := heldStatements(file, call)
			if sections = append(sections, held); !ok {
				return nil
			}
		}
	}
	for _, statement := range slices.Concat(sections...) {
		if stepped := steppedBy(statement); stepped != nil && counter == nil && file.Fact(stepped).Kind == code.KindInteger && variableOf(stepped) == stepped {
			counter = stepped
		}
	}
	if counter == nil || slices.ContainsFunc(sections, func(held []ast.Stmt) bool { return !isOneAtomicStep(file, held, counter) }) {
		return nil
	}
	return counter
}

// steppedBy returns x in x++, x--, x += n and x -= n.
func steppedBy(statement ast.Stmt) ast.Expr {
	if step, ok := statement.(*ast.IncDecStmt); ok {
		return step.X
	}
	if step, ok := statement.(*ast.AssignStmt); ok && (step.Tok == token.ADD_ASSIGN || step.Tok == token.SUB_ASSIGN) {
		return step.Lhs[0]
	}
	return nil
}

// isOneAtomicStep reports whether statements change the counter at most once, and otherwise only copy it to locals or return it.
func isOneAtomicStep(file *code.File, held []ast.Stmt, counter ast.Expr) bool {
	isCounter := func(expr ast.Expr) bool {
		return identityOf(file, expr) == identityOf(file, counter) && variableOf(expr) == expr
	}
	isOwn := func(expr ast.Expr) bool {
		fact := file.Fact(expr)
		return fact.Value != "" || fact.Object == code.ObjectLocal || fact.Object == code.ObjectParameter
	}
	changes := 0
	for _, statement := range held {
		var targets, values []ast.Expr
		switch statement := statement.(type) {
		case *ast.IncDecStmt:
			targets = []ast.Expr{statement.X}
		case *ast.AssignStmt:
			if targets, values = statement.Lhs, statement.Rhs; statement.Tok != token.ASSIGN && statement.Tok != token.DEFINE && steppedBy(statement) == nil {
				return false
			}
		case *ast.ReturnStmt:
			values = statement.Results
		default:
			return false
		}
		if slices.ContainsFunc(targets, isCounter) {
			changes++
		} else if steppedBy(statement) != nil {
			return false
		}
		if slices.ContainsFunc(slices.Concat(targets, values), func(expr ast.Expr) bool { return !isCounter(expr) && !isOwn(expr) }) {
			return false
		}
	}
	return changes <= 1
}
