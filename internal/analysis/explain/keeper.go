package explain

import (
	"go/ast"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
)

// keeper says what refers to an allocation, as far as the line and the compiler show. A heap profile itself has no references.
func (e *explainer) keeper(g *group) (string, []finding.Evidence) {
	file := e.Code.File(g.file)
	if call := builtinOn(file, g.line, "append"); call != nil && holderOf(file, call) != nil {
		return " It is kept in " + file.Text(holderOf(file, call)) + ".", nil
	}
	if index := mapWriteOn(file, g.line); index != nil {
		return " It is kept in " + file.Text(index.X) + ".", nil
	}
	if escapes, _ := e.objectsOf(g); len(escapes) > 0 {
		if way := e.trace(escapes[0]); slices.Contains([]endKind{endGlobal, endThroughPointer, endMap, endAppended}, way.end.kind) {
			return " It is kept in " + way.end.name + ".", way.steps
		}
	}
	for node := range file.On(g.line) {
		value, ok := node.(ast.Expr)
		if !ok || holderOf(file, value) == nil {
			continue
		}
		holder := holderOf(file, value)
		if file.Fact(holder).Object != code.ObjectLocal {
			return " It is kept in " + file.Text(variableOf(holder)) + ".", nil
		}
		for _, use := range usesOf(file, bodyOn(file, g.line), holder) {
			stored := holderOf(file, use)
			if call, ok := file.Builtin(file.Parents(use)[0], "append"); ok && call.Args[0] != use {
				stored = call.Args[0]
			}
			if stored != nil {
				name := file.Text(variableOf(stored))
				return " It is kept in " + name + ".", []finding.Evidence{e.evidenceAt(g.file, file.LineOf(use.Pos()), "stored in %s", name)}
			}
		}
	}
	return "", nil
}
