package patch

import (
	"cmp"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Nested holds the new text of nodes that may lie inside each other. Each function gets that of its node's parts from Text.
type Nested map[program.Node]func() string

// Text returns a node's source, with all that is replaced in it.
func (r Nested) Text(n program.Node) string {
	if replace := r[n]; replace != nil {
		return replace()
	} else if !n.Exists() {
		return ""
	}
	return r.Inside(n)
}

// Inside is Text without the replacement of the node itself.
func (r Nested) Inside(n program.Node) string {
	var text strings.Builder
	from := n.Pos()
	for _, inner := range r.outermost(n.All()[1:]) {
		text.WriteString(n.File().Between(from, inner.Pos()) + r.Text(inner))
		from = inner.End()
	}
	return text.String() + n.File().Between(from, n.End())
}

// Operand is Text, as it can stand before a dot or beside an operator.
func (r Nested) Operand(n program.Node) string {
	if n.Operand() != n.Text() && r[n] == nil {
		return "(" + r.Text(n) + ")"
	}
	return r.Text(n)
}

func (r Nested) outermost(inOrder program.Nodes) (found program.Nodes) {
	for _, n := range inOrder {
		if r[n] != nil && !found.Last().Contains(n) {
			found = append(found, n)
		}
	}
	return found
}

// ReplaceNested makes the replacements. A node whose new text is empty is removed.
func (p *Patch) ReplaceNested(r Nested) {
	inOrder := slices.SortedFunc(maps.Keys(r), func(a, b program.Node) int {
		return cmp.Or(cmp.Compare(a.Pos(), b.Pos()), cmp.Compare(len(a.Around()), len(b.Around())))
	})
	for _, n := range r.outermost(inOrder) {
		if text := r.Text(n); text == "" {
			p.Remove(n)
		} else {
			p.Replace(n, text)
		}
	}
}

// Comment returns a sentence and all that the patch assumes, as the lines of a comment. The sentence ends where "that …" can follow.
func (p *Patch) Comment(sentence string) string {
	const width = 100
	lines := []string{"//"}
	for word := range strings.FieldsSeq(sentence + " that " + strings.Join(p.Assumes, "; that ") + ".") {
		if len(lines[len(lines)-1])+len(word) >= width {
			lines = append(lines, "//")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")
}

// Explain puts such a comment above the statement, the field or the declaration that a node is in.
func (p *Patch) Explain(n program.Node, sentence string) {
	home := n.Around().First(func(outer program.Node) bool {
		before, _ := beside(outer, outer.Pos(), outer.Pos())
		return outer == n.Top() || strings.TrimSpace(before) == "" && (outer.IsListed() || outer.Parent().Parent().Child(edge.StructType_Fields).Exists())
	})
	// It has to come before any other edit at the same place.
	p.Edits = slices.Insert(p.Edits, 0, Edit{home, home.Pos(), home.Pos(), p.Comment(sentence) + "\n"})
}

// Insert puts text at a position of the file that a node is in.
func (p *Patch) Insert(in program.Node, pos token.Pos, text string) {
	p.Edits = append(p.Edits, Edit{in, pos, pos, text})
}

// NamesOf lists variables by name, each once.
func NamesOf(variables []program.Variable) string {
	var names []string
	for _, v := range variables {
		if !slices.Contains(names, v.Name()) {
			names = append(names, v.Name())
		}
	}
	return units.List(names, "and")
}

// Membership replaces "_, ok := set[key]" by a test. Where an if statement only has it for its condition, the test goes there.
func (r Nested) Membership(lookup program.Node, test func() string) {
	statement := lookup.Parent()
	found, branch := statement.Targets()[1], statement.Parent()
	condition, uses := branch.Child(edge.IfStmt_Cond), found.Uses()
	if statement.IsIn(edge.IfStmt_Init) && found.Definition() == found && len(uses) == 1 && (condition == uses[0] || condition.Op() == token.NOT && condition.X() == uses[0]) {
		r[uses[0]] = test
		r[branch] = func() string {
			text := "if " + r.Text(condition) + " " + r.Text(branch.Child(edge.IfStmt_Body))
			if other := branch.Child(edge.IfStmt_Else); other.Exists() {
				text += " else " + r.Text(other)
			}
			return text
		}
		return
	}
	r[statement] = func() string { return r.Text(found) + " " + statement.Op().String() + " " + test() }
}
