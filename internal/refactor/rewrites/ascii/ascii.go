// Package ascii spares a text the conversion to runes: always where a loop only needs them one by one, and otherwise where it is all ASCII.
package ascii

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite ascii.
var Rule = patch.Rule{
	Name: "ascii", Apply: apply, SavesWork: true,
	Kinds: []finding.Kind{finding.FastPath, finding.Conversion, finding.HotSpot},
}

// mostLines is the longest code that is worth having twice.
const mostLines = 20

func apply(p *patch.Patch, n program.Node) error {
	if !n.DecodesText() {
		return nil
	}
	text, v := n.Converted(), n.Assignee().Variable()
	d, ranged := v.Declaration(), n
	isDeclared := v.Is(types.LocalVar) && d.Value == n && d.IsAlone && !d.Type.Exists()
	if isDeclared && len(v.Uses()) == 1 && v.Uses()[0].Parent() == d.Statement.Sibling(1) {
		ranged = v.Uses()[0]
	}
	switch key := ranged.Parent().Child(edge.RangeStmt_Key); {
	case ranged.IsIn(edge.RangeStmt_X) && (!key.Exists() || key.IsBlank()):
		p.Propose("range over %s itself", text)
		if p.Replace(ranged, text.Text()); ranged != n {
			p.Remove(d.Statement)
		}
		if ranged.Parent().Loop().Body().KeepsBytes().IsYes() {
			return nil
		}
		return text.HasOwnBytes().Err()
	case !isDeclared || hasFastPath(d.Statement):
		return nil
	}
	p.Propose("work on the bytes of %s where it is ASCII", text)
	return fastPath(p, v, text)
}

// hasFastPath reports whether an earlier statement of the block returns for some texts, by what package utf8 says of them.
func hasFastPath(statement program.Node) bool {
	return statement.Parent().Statements()[:statement.Index()].Any(func(earlier program.Node) bool {
		return earlier.Child(edge.IfStmt_Cond).All().CallOf("unicode/utf8.RuneCountInString").Exists() && earlier.Child(edge.IfStmt_Cond).All().CallOf("unicode/utf8.ValidString").Exists()
	})
}

// fastPath repeats the rest of the block, for bytes.
func fastPath(p *patch.Patch, v program.Variable, text program.Node) error {
	declaration := v.Declaration().Statement
	rest := declaration.Parent().Statements()[declaration.Index()+1:]
	isRearranged, same := v.MayBeBytes()
	switch {
	case !same.IsYes():
		return same.Err()
	case !program.Is[*ast.Ident](text) || !text.IsSettled() || !text.IsUnchangedBy(rest...).IsYes() || !v.Uses().Every(text.MeansTheSameAt):
		return fmt.Errorf("%s is not a variable that stays as it is", text)
	case !program.Is[*ast.ReturnStmt](rest.Last()) || rest.Last().LastLine()-declaration.LastLine() > mostLines:
		return fmt.Errorf("the fast path would repeat the code that follows, which does not return within %d lines", mostLines)
	case rest.Any(dependsOnItsPlace):
		return errors.New("the code that follows has a label, a type or a := that would mean something else in a block of its own")
	}
	bytes, start := text.Text(), ""
	if isRearranged {
		bytes = p.Local("ascii")
		start = fmt.Sprintf("%s := []byte(%s)\n", bytes, text.Text())
	}
	var edits []patch.Edit
	replace := func(from, to token.Pos, with string) {
		edits = append(edits, patch.Edit{From: from, To: to, Text: with})
	}
	for _, use := range v.Uses() {
		parent := use.Parent()
		replace(use.Pos(), use.End(), bytes)
		if use.IsIn(edge.IndexExpr_X) && needsRune(parent, v) {
			replace(parent.Pos(), parent.Pos(), "rune(")
			replace(parent.End(), parent.End(), ")")
		} else if conversion := (program.Nodes{parent, parent.Parent()}).First(program.Node.IsCopy); !isRearranged && !use.IsIn(edge.IndexExpr_X) && conversion.Converted().Base() == use {
			replace(conversion.Pos(), conversion.Converted().Pos(), "")
			replace(conversion.Converted().End(), conversion.End(), "")
			if err := text.HasOwnBytes().Err(); err != nil {
				return err
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b patch.Edit) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	var code strings.Builder
	at, _ := patch.WithComments(rest[0])
	for _, e := range edits {
		code.WriteString(text.File().Between(at, e.From) + e.Text)
		at = e.To
	}
	code.WriteString(text.File().Between(at, rest.Last().End()))
	p.InsertBefore(declaration, fmt.Sprintf("// In ASCII text each byte is a rune.\nif %s.RuneCountInString(%s) == len(%[2]s) && %[1]s.ValidString(%[2]s) {\n%s%s\n}",
		p.Import("unicode/utf8"), text.Text(), start, &code))
	return nil
}

// needsRune is false for an element that is only moved to another, compared with another, or converted to a number.
func needsRune(element program.Node, v program.Variable) bool {
	isElement := func(n program.Node) bool { return program.Is[*ast.IndexExpr](n) && n.X().Variable() == v }
	parent := element.Parent()
	isCompared := (parent.IsOrdering() || parent.HasOp(token.EQL, token.NEQ)) && isElement(parent.X()) && isElement(parent.Y())
	return !element.IsWritten() && !isElement(element.Assignee()) && !isCompared && (!parent.Converted().Exists() || !program.IsInteger(parent.Type()))
}

func dependsOnItsPlace(statement program.Node) bool {
	isReused := func(target program.Node) bool { return !target.IsBlank() && target.Definition() != target }
	return statement.Op() == token.DEFINE && statement.Targets().Any(isReused) ||
		statement.All().Any(func(n program.Node) bool { return program.Is[*ast.LabeledStmt](n) || program.Is[*ast.TypeSpec](n) })
}
