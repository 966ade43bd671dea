// Package shortset puts a slice that is searched in the place of a map that is used as a tiny set.
package shortset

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

// Rule is the draft short-set.
var Rule = patch.Rule{Name: "short-set", Kinds: []finding.Kind{finding.MapAccess}, SavesWork: true, IsDraft: true, Apply: apply}

// room is the capacity with which a set starts that can stay on the stack.
const room = 8

type draft struct {
	*patch.Patch
	program.MapFamily
	text patch.Nested
}

func apply(p *patch.Patch, n program.Node) error {
	isSet := func(t types.Type) bool { return program.Has(t, types.IsBoolean) || program.IsStruct(t) }
	if p.Claim.Remedy != finding.ShortSlice || !n.IsMapUse() || !isSet(program.Elem(n.X().Type())) {
		return nil
	}
	name := n.X().Base()
	p.Subject = cmp.Or(name.Definition(), n)
	p.Propose("keep the members of %s in a slice", name)
	f, known := n.X().MapFamily()
	switch {
	case !known.IsYes():
		return known.Err()
	case !p.Since("go1.21"):
		return errors.New("package slices needs go 1.21 in go.mod")
	case !f.IsSet():
		return errors.New("its values are used, so it is not just a set")
	case program.IsInterface(f.Spellings[0].Child(edge.MapType_Key).Type()):
		return errors.New("its keys are interfaces, which may panic in a map and not in a slice")
	}
	if err := f.IsUnshared().Err(); err != nil {
		return fmt.Errorf("a slice is not shared as a map is: %w", err)
	}
	d := draft{p, f, patch.Nested{}}
	for _, spelling := range f.Spellings {
		d.text[spelling] = func() string { return "[]" + spelling.Child(edge.MapType_Key).Text() }
	}
	for _, use := range f.Uses {
		if err := d.replace(use); err != nil {
			return fmt.Errorf("%w (line %d)", err, use.FirstLine())
		}
	}
	for _, test := range f.Doing(program.MapNilTest) {
		if branch := test.Parent().Parent(); len(f.Doing(program.MapNilTest)) == 1 && d.onlyMakesRoom(branch, test) {
			d.text[branch] = func() string { return "" }
		}
	}
	subject := name.String()
	if f.AreMany() {
		subject = "each set in " + subject
	}
	p.Assume("%s has a few dozen members at most", subject)
	for _, holder := range f.Holders {
		if owner := holder.ExportedOwner(); owner.Exists() {
			p.Assume("other packages do not copy a value of %s, or compare two with reflect", owner)
		}
	}
	for read, call := range f.OpenOrder() {
		p.Assume("%s is the same before and after %s", read, call)
	}
	p.Explain(f.Spellings[0], "This assumes")
	p.ReplaceNested(d.text)
	return nil
}

// onlyMakesRoom matches "if set == nil { set = make(…) }" just before a member is added, which append does not need.
func (d draft) onlyMakesRoom(branch, set program.Node) bool {
	body, next := branch.Child(edge.IfStmt_Body).Statements(), branch.Sibling(1).Targets().At(0)
	return set.Parent().Op() == token.EQL && len(branch.Children()) == 2 && len(body) == 1 && body[0].Op() == token.ASSIGN && len(body[0].Targets()) == 1 && body[0].Targets()[0].IsSame(set) &&
		body[0].Values()[0].IsMade() && !body[0].Values()[0].Child(edge.CompositeLit_Elts).Exists() && next.IsMapWrite() && next.X().IsSame(set) && !strings.Contains(branch.Text(), "//")
}

func (d draft) replace(use program.MapUse) error {
	whole := use.Parent()
	set, key := func() string { return d.text.Text(use.Node) }, func() string { return d.text.Text(use.Key()) }
	search := func(function, key string) string {
		return fmt.Sprintf("%s.%s(%s, %s)", d.ImportAt(use.Node, "slices"), function, set(), key)
	}
	contains := func() string { return search("Contains", key()) }
	if use.Does&program.MapChange != 0 && (!use.IsInert() || !use.Statement().IsListed() || whole.Call().IsDelayed() || use.Call().Exists()) {
		return errors.New("the set changes where an if statement cannot stand")
	}
	switch use.Does {
	case program.MapMake:
		return d.replaceMake(use.Node)
	case program.MapRead:
		d.text[whole] = contains
	case program.MapLookup:
		d.text.Membership(whole, contains)
	case program.MapWrite:
		d.text[whole.Parent()] = func() string {
			member, first := key(), ""
			if d.isKnownAbsent(use) {
				return fmt.Sprintf("%s = append(%[1]s, %s)", set(), member)
			} else if !use.Key().IsInert() || len(use.Key().All().Calls()) > 0 {
				member = d.LocalAt(use.Node, "member")
				first = member + " := " + key() + "; "
			}
			return fmt.Sprintf("if %s!%s {\n%s = append(%[3]s, %s)\n}", first, search("Contains", member), set(), member)
		}
	case program.MapDelete:
		d.text[whole] = func() string {
			i := d.LocalAt(use.Node, "at")
			return fmt.Sprintf("if %s := %s; %[1]s >= 0 {\n%[3]s = %[4]s.Delete(%[3]s, %[1]s, %[1]s+1)\n}", i, search("Index", key()), set(), d.ImportAt(use.Node, "slices"))
		}
	case program.MapClear:
		if use.IsMapUse() {
			return errors.New("clearing it would add a key to the map that it is in")
		}
		d.text[whole] = func() string { return fmt.Sprintf("%s = %s[:0]", set(), d.text.Operand(use.Node)) }
	case program.MapRange:
		if member := whole.Child(edge.RangeStmt_Key); member.Exists() && !member.IsBlank() {
			if whole.Child(edge.RangeStmt_Value).Exists() || !program.Is[*ast.Ident](member) {
				return errors.New("the range has more than a name for the member")
			}
			d.text[member] = func() string { return "_, " + member.Text() }
		}
		return d.Avoids(program.MapDelete|program.MapClear, whole.Child(edge.RangeStmt_Body)).Err()
	}
	return nil
}

// isKnownAbsent reports whether a member is added right after the code has found that it is not there.
func (d draft) isKnownAbsent(add program.MapUse) bool {
	statement := add.Statement()
	branch, wanted := statement.Parent().Parent(), token.NOT
	if !statement.Parent().IsIn(edge.IfStmt_Body) || statement.Index() > 0 {
		if branch, wanted = statement.Sibling(-1), token.ILLEGAL; branch.Child(edge.IfStmt_Else).Exists() || !leaves(branch.Child(edge.IfStmt_Body)) {
			return false
		}
	}
	test := branch.Child(edge.IfStmt_Cond).Unparen()
	if test.Op() != wanted {
		return false
	} else if wanted == token.NOT {
		test = test.X()
	}
	if first := branch.Child(edge.IfStmt_Init); test.Variable().Exists() && first.Targets().At(1).Variable() == test.Variable() {
		test = first.Values()[0]
	} else if first.Exists() && wanted != token.NOT {
		return false
	}
	return test.IsMapUse() && test.X().IsSame(add.Node) && test.Y().IsSame(add.Key()) && add.Key().IsInert()
}

func leaves(block program.Node) bool {
	return block.LeavesLoop() || block.Statements().Last().Op() == token.CONTINUE
}

func (d draft) replaceMake(made program.Node) error {
	entries, written := made.Children(edge.CompositeLit_Elts), cmp.Or(made.Call().Arg(0), made.Child(edge.CompositeLit_Type))
	isLocal := !d.AreMany() && !slices.ContainsFunc(d.Holders, func(v program.Variable) bool { return !v.IsLocal() })
	d.text[made] = func() string {
		var members []string
		for _, entry := range entries {
			members = append(members, d.text.Text(entry.Child(edge.KeyValueExpr_Key)))
		}
		if members == nil && isLocal {
			return fmt.Sprintf("make(%s, 0, %d)", d.text.Text(written), room)
		}
		return d.text.Text(written) + "{" + strings.Join(members, ", ") + "}"
	}
	// The compiler has seen to it that constants differ.
	if len(entries) > 1 && !entries.Every(func(entry program.Node) bool { return entry.Child(edge.KeyValueExpr_Key).IsConstant() }) {
		return errors.New("two members of its literal may be equal")
	} else if size := made.Call().Arg(1); size.Exists() && !size.IsInert() {
		return errors.New("working out its size has an effect")
	}
	return nil
}
