package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// growBuilder makes room for a text that a loop copies piece by piece into a new builder or buffer.
func (s *site) growBuilder(loop inspector.Cursor) error {
	call, name := s.callOf(s.at.Node())
	ranged, isRange := loop.Node().(*ast.RangeStmt)
	if call != s.at.Node() || !isRange || !strings.HasPrefix(name, "(*strings.Builder).Write") && !strings.HasPrefix(name, "(*bytes.Buffer).Write") {
		return errNoMatch
	}
	selector, _ := call.Fun.(*ast.SelectorExpr)
	v, text := s.varOf(selector.X), s.typeOf(ranged.X)
	d, ok := s.declarationOf(v)
	if !ok || d.value != nil && !isLiteral(d.value) || is[*types.Pointer](v.Type()) || !oneOf(typeName(v.Type()), "strings.Builder bytes.Buffer") ||
		within(loop.Node(), v.Pos()) || !isKind(text, types.String) && !isByteSlice(text) || !s.isSettled(ranged.X) || isOnlyLoop(loop, v) != nil {
		return errNoMatch
	}
	methods := map[string]bool{}
	for _, use := range s.uses[v] {
		method := ""
		if selector, ok := use.Parent().Node().(*ast.SelectorExpr); ok {
			method = selector.Sel.Name
		} else if call, _ := s.callOf(use.Parent().Parent().Node()); call != nil && prints(s.funcOf(call)) {
			method = "Write"
		}
		methods[method] = true
	}
	if methods["Grow"] || methods["Reset"] {
		return errNoMatch
	}
	s.propose("size %s before the loop", v.Name())
	s.subject = s.defs[v].Node()
	for method := range methods {
		if !oneOf(method, "Write WriteString WriteByte WriteRune String Len") {
			return errors.New("other code could tell its capacity")
		}
	}
	if _, branches := s.jumpsOf(s.cursor(ranged.Body)); !all(branches, func(b *ast.BranchStmt) bool { return b.Tok == token.CONTINUE && b.Label == nil }) {
		return errors.New("the loop can stop early, and a short result would hold on to all of the room")
	}
	s.insertBefore(withLabel(loop).Node(), fmt.Sprintf("%s.Grow(len(%s))", v.Name(), s.text(ranged.X)))
	return nil
}
