package explain

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
)

// mapWrites is what is known of one map from the lines that store in it and allocate.
type mapWrites struct {
	// tables counts the tables that were made, and small those of the least size.
	tables, small float64
	isSet         bool
}

func (e *explainer) writesTo(identity string) *mapWrites {
	if e.mapWrites == nil {
		e.mapWrites = map[string]*mapWrites{}
		for _, g := range e.ordered {
			if g.op == opGrowMap && g.file != "" {
				e.noteWrites(g)
			}
		}
	}
	return e.mapWrites[identity]
}

func (e *explainer) noteWrites(g *group) {
	file := e.Code.File(g.file)
	index := mapWriteOn(file, g.line)
	if index == nil || identityOf(file, index.X) == "" {
		return
	}
	identity := identityOf(file, index.X)
	if e.mapWrites[identity] == nil {
		e.mapWrites[identity] = &mapWrites{isSet: true}
	}
	writes := e.mapWrites[identity]
	writes.isSet = writes.isSet && addsMember(file, index)
	for size, count := range g.sizes {
		if writes.tables += count; slotsOf(size, file.Fact(index.X).ElemSize) == smallMap {
			writes.small += count
		}
	}
}

// addsMember tells m[k] = true from a map that keeps a real bool for each key.
func addsMember(file *code.File, index *ast.IndexExpr) bool {
	assignment, ok := file.Parents(index)[0].(*ast.AssignStmt)
	return ok && file.Fact(index).IsSet && len(assignment.Rhs) == 1 &&
		(file.Fact(assignment.Rhs[0]).Kind == code.KindStruct || file.Fact(assignment.Rhs[0]).Value == "true")
}

// areSmallSets allows for a few that grow: a map that does makes one small table, and then larger ones.
func (w *mapWrites) areSmallSets() bool {
	return w != nil && w.isSet && w.small > 0 && w.small >= 0.9*w.tables
}

// smallSetSize says how small a set is, or is "" if the map is not known to be a small set.
func (e *explainer) smallSetSize(file *code.File, use *ast.IndexExpr) string {
	if !file.Fact(use).IsSet {
		return ""
	}
	writes := e.writesTo(identityOf(file, use.X))
	if writes.areSmallSets() {
		return fmt.Sprintf("%s more than %d", map[bool]string{true: "never seen to hold", false: "seldom seen to hold"}[writes.small == writes.tables], smallMap)
	}
	declaredIn, value := e.definitionOf(file, use.X)
	literal, isLiteral := value.(*ast.CompositeLit)
	made, isMade := declaredIn.Builtin(value, "make")
	switch {
	case writes != nil && writes.tables > 0:
	case isLiteral && len(literal.Elts) > 0 && len(literal.Elts) <= smallMap && !isAddedTo(declaredIn, file, use):
		return fmt.Sprint("written out with ", len(literal.Elts))
	case file.Fact(use.X).Object == code.ObjectLocal && e.HeapRate == 1 && (isLiteral && len(literal.Elts) == 0 || isMade && len(made.Args) == 1) && staysOnStack(file, use):
		return fmt.Sprintf("never seen to hold more than %d", smallMap)
	}
	return ""
}

// staysOnStack reports whether a local map is filled only in its own function, and never allocates there.
func staysOnStack(file *code.File, use *ast.IndexExpr) bool {
	declared := file.Fact(use.X).DeclLine
	body := bodyOn(file, declared)
	// A benchmark may fill its map before the timer starts.
	if body == nil || isTestFile(file.Name) && holdsBenchmarkLoop(file, body) {
		return false
	}
	uses := usesOf(file, body, use.X)
	return len(uses) > 0 && !slices.ContainsFunc(uses[1:], func(name ast.Expr) bool {
		switch parent := file.Parents(name)[0].(type) {
		case *ast.IndexExpr, *ast.RangeStmt:
			return false
		case *ast.CallExpr:
			return file.Callee(parent).Object != code.ObjectBuiltin
		}
		return true
	})
}

func isAddedTo(declaredIn, usedIn *code.File, use *ast.IndexExpr) bool {
	name := usedIn.Text(use.X)
	for _, file := range []*code.File{declaredIn, usedIn} {
		for function := range file.Funcs() {
			for node := range ast.Preorder(function) {
				if index, ok := node.(*ast.IndexExpr); ok && file.Text(index.X) == name && mapWriteOn(file, file.LineOf(index.Lbrack)) == index {
					return true
				}
			}
		}
	}
	return false
}

// asSmallSet takes the making of a small set, and of its table, into the story of the set.
func (e *explainer) asSmallSet(g *group, v verdict) (verdict, bool) {
	file := e.Code.File(g.file)
	var set ast.Expr
	switch g.op {
	case opGrowMap:
		if index := mapWriteOn(file, g.line); index != nil {
			set = index.X
		}
	case opMakeMap, opNew:
		for node := range file.On(g.line) {
			if made, ok := node.(ast.Expr); ok && set == nil && isMade(file, made) && file.Fact(made).Kind == code.KindMap && (g.op == opMakeMap || len(g.sizes) == 1 && isOnlyObject(file, g.line)) {
				set = holderOf(file, made)
			}
		}
	}
	if set == nil || !e.writesTo(identityOf(file, set)).areSmallSets() {
		return v, false
	}
	v.story, v.retell = storyOf("set", file, set), e.smallSets
	return v, true
}

func isOnlyObject(file *code.File, line int) bool {
	objects := 0
	for node := range file.On(line) {
		if expr, ok := node.(ast.Expr); ok && isMade(file, expr) {
			objects++
		}
	}
	return objects == 1
}

func (e *explainer) smallSets(s story) (verdict, bool) {
	file, use := e.firstUse(s)
	if use == nil || e.smallSetSize(file, use) == "" {
		return verdict{}, false
	}
	v := verdict{kind: finding.MapAccess, cause: fmt.Sprintf("%s is a map used as a set, and %s members.", file.Text(use.X), e.smallSetSize(file, use))}
	allocates := s.sum(func(g *group) float64 { return g.allocs }) > 0
	if allocates {
		v.cause += " Each one made costs a header and a table, however few it holds."
	} else {
		v.cause += " For so few, comparing is quicker than going through a map."
	}
	v.advice = "Use a short slice, and slices.Contains to look for a member or before adding one. This assumes that it stays about that small: past a few dozen members the map wins again."
	if _, value := e.definitionOf(file, use.X); !allocates && value != nil {
		if literal, ok := value.(*ast.CompositeLit); ok && len(literal.Elts) > 0 {
			v.advice = "Use a switch on the value. This assumes that nothing else changes the set."
		}
	}
	return v, allocates || e.share(s) >= hotMap
}
