package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// section is the statements that run with a mutex held.
type section struct {
	lock, unlock inspector.Cursor
	statements   []ast.Stmt
	// holder is the struct whose field the mutex is, or nil for a variable of the package.
	holder ast.Expr
}

// useAtomic replaces a mutex that guards one integer and nothing else. Each critical
// section must come to a single atomic operation, or two could interleave.
func useAtomic(s *site) error {
	call, name := s.callOf(s.at.Node())
	if call != s.at.Node() || lockMethod(name) == "" {
		return errNoMatch
	}
	mutex, _ := s.mutexOf(call)
	if _, isOwn := s.defs[mutex]; !isOwn {
		return errNoMatch
	}
	s.propose("replace %s with an atomic", mutex.Name())
	s.subject = s.defs[mutex].Node()
	if err := s.isHidden(mutex); err != nil {
		return err
	}
	sections, err := s.sectionsOf(mutex)
	if err != nil {
		return err
	}
	guarded, err := s.guardedBy(mutex, sections)
	if err != nil {
		return err
	}
	atomicType := map[types.BasicKind]string{
		types.Int: "Int64", types.Int64: "Int64", types.Int32: "Int32", types.Uint: "Uint64", types.Uint64: "Uint64", types.Uint32: "Uint32",
	}[guarded.Type().(*types.Basic).Kind()]
	if atomicType == "" {
		return fmt.Errorf("there is no atomic %s", guarded.Type())
	} else if !s.since("go1.19") {
		return errors.New("the atomic types need go 1.19 in go.mod")
	}
	for _, held := range sections {
		if err := s.makeAtomic(held, guarded, atomicType); err != nil {
			return err
		}
	}
	if err := s.loadElsewhere(guarded, sections, atomicType); err != nil {
		return err
	}
	if err := s.redeclare(guarded, s.pkgAt(s.defs[guarded], "sync/atomic")+"."+atomicType); err != nil {
		return err
	}
	return s.redeclare(mutex, "")
}

func lockMethod(name string) string {
	for _, method := range []string{"Lock", "Unlock", "RLock", "RUnlock"} {
		if name == "(*sync.Mutex)."+method || name == "(*sync.RWMutex)."+method {
			return method
		}
	}
	return ""
}

// mutexOf returns the variable or field on which a call locks or unlocks, and what it is a field of.
func (s *site) mutexOf(call *ast.CallExpr) (mutex *types.Var, holder ast.Expr) {
	method, _ := call.Fun.(*ast.SelectorExpr)
	selection := s.Info.Selections[method]
	if selection == nil || selection.Kind() != types.MethodVal {
		return nil, nil
	}
	if path := selection.Index(); len(path) > 1 {
		t := s.typeOf(method.X)
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		for _, i := range path[:len(path)-1] {
			fields, ok := t.Underlying().(*types.Struct)
			if !ok {
				return nil, nil
			}
			mutex, t = fields.Field(i).Origin(), fields.Field(i).Type()
		}
		return mutex, method.X
	}
	return s.accessed(method.X)
}

// accessed takes x.field, or a variable's name.
func (s *site) accessed(expr ast.Expr) (v *types.Var, holder ast.Expr) {
	if selector, ok := expr.(*ast.SelectorExpr); ok && s.Info.Selections[selector] != nil && s.varOf(selector.Sel) != nil {
		return s.varOf(selector.Sel).Origin(), selector.X
	}
	return s.varOf(expr), nil
}

// sectionsOf finds every critical section, and refuses if the mutex has any other use.
func (s *site) sectionsOf(mutex *types.Var) (sections []section, err error) {
	var calls []inspector.Cursor
	for c := range s.root.Preorder((*ast.SelectorExpr)(nil)) {
		if used, _ := s.mutexOf(&ast.CallExpr{Fun: c.Node().(ast.Expr)}); used == mutex {
			calls = append(calls, c.Parent())
		}
	}
	for _, use := range s.uses[mutex] {
		if !slices.ContainsFunc(calls, func(call inspector.Cursor) bool { return call.Contains(use) }) {
			return nil, fmt.Errorf("line %d uses it other than to lock it", s.line(use.Node().Pos()))
		}
	}
	for ; len(calls) > 0; calls = calls[2:] {
		unpaired := fmt.Errorf("the lock on line %d is not released once, in the same block", s.line(calls[0].Node().Pos()))
		if len(calls) < 2 {
			return nil, unpaired
		}
		lock, locking := s.callOf(calls[0].Node())
		unlock, unlocking := s.callOf(calls[1].Node())
		held := section{lock: calls[0].Parent(), unlock: calls[1].Parent()}
		if !oneOf(lockMethod(locking)+lockMethod(unlocking), "LockUnlock RLockRUnlock") || calls[0].ParentEdgeKind() != edge.ExprStmt_X ||
			!inList(held.lock) || held.lock.Parent() != held.unlock.Parent() || s.text(lock.Fun.(*ast.SelectorExpr).X) != s.text(unlock.Fun.(*ast.SelectorExpr).X) {
			return nil, unpaired
		}
		_, held.holder = s.mutexOf(lock)
		list := statementsOf(held.lock.Parent().Node())
		from, to := slices.Index(list, held.lock.Node().(ast.Stmt))+1, slices.Index(list, held.unlock.Node().(ast.Stmt))
		switch kind := calls[1].ParentEdgeKind(); {
		case kind == edge.ExprStmt_X:
			held.statements = list[from:to]
		case kind == edge.DeferStmt_Call && from == to && held.lock.Parent().Node() == bodyOf(enclosingFunc(held.lock).Node()):
			held.statements = list[to+1:]
		default:
			return nil, unpaired
		}
		sections = append(sections, held)
	}
	return sections, nil
}

// guardedBy returns the integer that the sections change.
func (s *site) guardedBy(mutex *types.Var, sections []section) (guarded *types.Var, err error) {
	for _, held := range sections {
		for _, statement := range held.statements {
			target, _, _ := s.change(statement)
			if v, _ := s.accessed(target); guarded == nil && v != nil && !s.isPrivate(v) && !within(statement, v.Pos()) {
				guarded = v
			}
		}
	}
	if _, isOwn := s.defs[guarded]; !isOwn || guarded.Type() != guarded.Type().Underlying() || !isBasic(guarded.Type(), types.IsInteger) {
		return nil, errors.New("it guards something other than one plain integer")
	}
	if guarded.IsField() != mutex.IsField() || guarded.IsField() && s.defs[guarded].Parent().Parent() != enclosingFields(s.defs[mutex]) {
		return nil, fmt.Errorf("it is not declared together with %s", guarded.Name())
	}
	return guarded, cmp.Or(s.isHidden(guarded), s.isNeverInspected(guarded))
}

// loadElsewhere rewrites the reads that take no lock, such as one after the goroutines have ended.
func (s *site) loadElsewhere(guarded *types.Var, sections []section, atomicType string) error {
	for _, use := range s.uses[guarded] {
		if slices.ContainsFunc(sections, func(held section) bool {
			return slices.ContainsFunc(held.statements, func(statement ast.Stmt) bool { return within(statement, use.Node().Pos()) })
		}) {
			continue
		}
		statement := use
		for !inList(statement) && statement.ParentEdgeKind() != edge.File_Decls {
			statement = statement.Parent()
		}
		// A call has a fixed place in the order of evaluation, which a read has not.
		isReordered := has(statement.Node(), func(call *ast.CallExpr) bool {
			return !within(call, use.Node().Pos()) && !s.isInertCall(call)
		})
		if s.isWritten(use) || s.isAddressed(use) || use.ParentEdgeKind() == edge.KeyValueExpr_Key || isReordered {
			return s.newFlow(false).lost(use, "%s is also used without the lock", guarded.Name())
		}
		read := qualified(use).Node().(ast.Expr)
		text, _ := s.atomicOperation(nil, token.ILLEGAL, nil, read, false, guarded.Type(), atomicType)
		s.replace(read, text)
	}
	return nil
}

func enclosingFields(c inspector.Cursor) inspector.Cursor {
	for list := range c.Enclosing((*ast.FieldList)(nil)) {
		return list
	}
	return c
}
