// Package dense puts a slice in the place of a map whose keys are small numbers, or pointers to structs that carry one.
package dense

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the draft dense.
var Rule = patch.Rule{Name: "dense", Kinds: []finding.Kind{finding.MapAccess}, SavesWork: true, IsDraft: true, Apply: apply}

// draft is the change of all the maps that share some keys.
type draft struct {
	*patch.Patch
	text     patch.Nested
	families []program.MapFamily
	// key is one of the keys, and field the one that numbers them if they are pointers.
	key   program.Node
	field string
}

// apply has two offers for m[key]. That at the whole expression is a bare slice, whose length is a guess. If that is
// wrong, or the code needs more than a slice gives, there is that at m: a table that grows.
func apply(p *patch.Patch, n program.Node) error {
	isBare, use := n.IsMapUse(), n
	if !isBare {
		use = n.Parent()
	}
	if p.Claim.Remedy != finding.DenseSlice || !use.IsMapUse() || !isBare && use.X() != n {
		return nil
	}
	d := &draft{Patch: p, text: patch.Nested{}, key: use.Y(), field: use.Y().Numbering()}
	if d.field == "" && !program.IsInteger(keyType(use.X())) || d.field != "" && !program.IsPointer(keyType(use.X())) {
		return nil
	}
	first, err := familyOf(use.X())
	if err != nil {
		// Only a rule that has proposed something refuses, and once is enough.
		if !isBare {
			p.Subject = cmp.Or(use.X().Base().Definition(), n)
			p.Propose("keep %s in a slice", use.X())
		}
		return err
	}
	d.gather(use, first)
	if isBare {
		return d.asSlices()
	}
	return d.asTables()
}

func keyType(table program.Node) types.Type {
	if t, ok := table.Type().Underlying().(*types.Map); ok {
		return t.Key()
	}
	return types.Typ[types.Invalid]
}

// familyOf changes the maps all the way if it can, and otherwise up to where they are returned.
func familyOf(table program.Node) (program.MapFamily, error) {
	f, known := table.MapFamily()
	isInTest := func(use program.MapUse) bool { return program.IsTest(use.File().Name) }
	if !known.IsYes() || slices.ContainsFunc(f.Uses, isInTest) {
		if local, isWhole := table.LocalMapFamily(); isWhole.IsYes() {
			f, known = local, isWhole
		}
	}
	switch {
	case !known.IsYes():
		return f, known.Err()
	case f.AreMany():
		return f, errors.New("it is one of many maps, and each slice would be as long as the largest key")
	case f.Keys().Any(isScattered):
		return f, errors.New("a key is negative or a hash, or is nil")
	}
	return f, nil
}

func isScattered(key program.Node) bool {
	value, _ := key.Int()
	return key.IsNil() || value < 0 || program.IsInteger(key.Type()) && key.Spread() == program.Sparse
}

// gather adds the other maps that the function indexes with the same variables, or with pointers of the same type, since one assumption covers them all.
func (d *draft) gather(use program.Node, first program.MapFamily) {
	d.families = []program.MapFamily{first}
	seen := first.Doing(program.MapRead | program.MapLookup | program.MapWrite)
	for _, other := range use.Top().All().Where(program.Node.IsMapUse) {
		sharesKeys := d.field != "" || first.Keys().Any(other.Y().IsSame) && !other.Y().IsConstant()
		if slices.Contains(seen, other.X()) || !types.Identical(keyType(other.X()), keyType(use.X())) || !sharesKeys {
			continue
		}
		f, err := familyOf(other.X())
		if seen = append(seen, f.Doing(program.MapRead|program.MapLookup|program.MapWrite)...); err == nil && isEditable(f) {
			d.families = append(d.families, f)
		}
	}
	slices.SortFunc(d.families, func(a, b program.MapFamily) int { return cmp.Compare(a.Spellings[0].Pos(), b.Spellings[0].Pos()) })
}

// isEditable reports whether a family can join the patch without costing it.
func isEditable(f program.MapFamily) bool {
	return !slices.ContainsFunc(f.Uses, func(use program.MapUse) bool {
		return program.IsTest(use.File().Name) || use.Does == program.MapWrite && isAssignable(use.Parent()) != nil || use.Does == program.MapMake && isFillable(use.Node) != nil
	})
}

// names lists the maps by what first holds each.
func (d *draft) names() string {
	var holders []program.Variable
	for _, f := range d.families {
		for _, made := range f.Doing(program.MapMake) {
			if v := cmp.Or(made.Assignee(), made.Parent().Child(edge.KeyValueExpr_Key)).Variable(); v.Exists() {
				holders = append(holders, v)
			}
		}
		if len(holders) == 0 {
			holders = f.Holders
		}
	}
	return patch.NamesOf(holders)
}

// assumeKeys says what the keys must be like. used tells which of them, and limit how they end.
func (d *draft) assumeKeys(used, limit string) {
	if d.field == "" {
		d.Assume("the keys %s %s run from 0 %s", used, d.names(), limit)
		return
	}
	owner := typeName(d.key.Type())
	d.Assume("nil is never stored or looked up in %s", d.names())
	d.Assume("every %s has its own %s, which does not change while it is a key", owner, d.field)
	d.Assume("those run from 0 %s", limit)
}

// assumeOrder covers the reads whose place in their statement Go leaves open.
func (d *draft) assumeOrder(f program.MapFamily) {
	for read, call := range f.OpenOrder() {
		d.Assume("%s is the same before and after %s", read, call)
	}
}

func typeName(t types.Type) string {
	if program.IsPointer(t) {
		t = program.Elem(t)
	}
	if basic, ok := types.Unalias(t).(*types.Basic); ok {
		return basic.Name()
	} else if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Name()
	}
	return "key"
}

func (d *draft) valueText(spelling program.Node) string {
	return d.text.Text(spelling.Child(edge.MapType_Value))
}

// spellingIn is where the types of a new map's keys and values are written.
func spellingIn(f program.MapFamily, made program.Node) program.Node {
	if f.Name.Exists() {
		return f.Spellings[0]
	}
	return spellingOf(made)
}

func spellingOf(made program.Node) program.Node {
	return cmp.Or(made.Call().Arg(0), made.Child(edge.CompositeLit_Type))
}

// dropUnused leaves out a new map that is replaced by another before any use, as presize leaves it. A slice would cost its whole length.
// It returns the first map that is still made.
func (d *draft) dropUnused() (first program.Node) {
	for _, f := range d.families {
		for _, made := range f.Doing(program.MapMake) {
			v := made.Assignee().Variable()
			declared, again := v.Declaration(), v.Uses().At(0).Parent()
			if declared.Value == made && declared.IsAlone && made.IsInert() && !made.Child(edge.CompositeLit_Elts).Exists() && !made.Func().HasGoto() &&
				again.Op() == token.ASSIGN && again.Parent() == declared.Statement.Parent() && len(again.Targets()) == 1 && again.Values()[0].IsMade() && len(v.UsesIn(again)) == 1 {
				d.text[declared.Statement] = func() string { return "" }
				d.text[again] = func() string { return v.Name() + " := " + d.text.Text(again.Values()[0]) }
			} else {
				first = cmp.Or(first, made)
			}
		}
	}
	return first
}

// isFillable checks that the entries of a literal can become statements after it.
func isFillable(made program.Node) error {
	entries, name := made.Children(edge.CompositeLit_Elts), made.Assignee()
	statement := made.Parent()
	if program.Is[*ast.ValueSpec](statement) {
		statement = name.Declaration().Statement
	}
	isAwkward := func(entry program.Node) bool {
		return entry.HasName(name.Text()) || !entry.Children().Every(func(part program.Node) bool {
			return part.IsInert() && (!program.Is[*ast.CompositeLit](part) || part.Child(edge.CompositeLit_Type).Exists() || part.IsZero())
		})
	}
	if len(entries) > 0 && (name.Definition() != name || len(made.Parent().Targets()) != 1 || !statement.IsListed() || entries.Any(isAwkward)) {
		return errors.New("its entries are written out where they cannot become assignments")
	}
	return nil
}

// fill returns the statements that put in the entries of a literal.
func (d *draft) fill(f program.MapFamily, made program.Node, assign func(table string, key program.Node, value string) string) (statements string) {
	for _, entry := range made.Children(edge.CompositeLit_Elts) {
		value := entry.Child(edge.KeyValueExpr_Value)
		text := d.text.Text(value)
		if program.Is[*ast.CompositeLit](value) && !value.Child(edge.CompositeLit_Type).Exists() {
			text = d.valueText(spellingIn(f, made)) + text
		}
		statements += "\n" + assign(made.Assignee().Text(), entry.Child(edge.KeyValueExpr_Key), text)
	}
	return statements
}
