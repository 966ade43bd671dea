package dense

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// asSlices has no offer unless every map can be a bare slice, with a length that the code suggests.
func (d *draft) asSlices() error {
	var lengths []string
	for _, f := range d.families {
		needsMore := program.MapLen | program.MapRange | program.MapNil | program.MapNilTest | program.MapHandover
		if !f.IsSet() {
			needsMore |= program.MapLookup | program.MapDelete
		}
		if f.Does(needsMore) || !f.Does(program.MapMake) || !isEditable(f) || f.Doing(program.MapDelete).Any(func(use program.Node) bool { return use.Parent().Call().IsDelayed() }) {
			return nil
		}
		for _, made := range f.Doing(program.MapMake) {
			length := d.lengthAt(made)
			if length == "" {
				return nil
			} else if !slices.Contains(lengths, length) {
				lengths = append(lengths, length)
			}
			d.text[made] = func() string {
				return fmt.Sprintf("make(%s, %s)", d.text.Text(spellingOf(made)), length) + d.fill(f, made, func(table string, key program.Node, value string) string {
					if f.IsSet() {
						value = "true"
					}
					return fmt.Sprintf("%s[%s] = %s", table, d.index(key), value)
				})
			}
		}
		d.indexSlices(f)
	}
	d.Subject = d.families[0].Spellings[0]
	d.Propose("keep %s in a slice", d.names())
	// What was said of the lengths comes after what they are for.
	ofLengths := d.Assumes
	d.Assumes = nil
	d.assumeKeys("that are stored or looked up in", "and stay below "+units.List(lengths, "or")+", taken when the slice is made")
	d.Assumes = append(d.Assumes, ofLengths...)
	if slices.ContainsFunc(d.families, program.MapFamily.MayBeNil) {
		d.Assume("nothing reads %s before it is made", d.names())
	}
	d.Explain(d.dropUnused(), "This assumes")
	d.ReplaceNested(d.text)
	return nil
}

func (d *draft) index(key program.Node) string {
	if d.field == "" {
		return d.text.Text(key)
	}
	return d.text.Operand(key) + "." + d.field
}

func (d *draft) indexSlices(f program.MapFamily) {
	isSet := f.IsSet()
	for _, spelling := range f.Spellings {
		d.text[spelling] = func() string {
			if isSet {
				return "[]bool"
			}
			return "[]" + d.valueText(spelling)
		}
	}
	for _, use := range f.Uses {
		whole := use.Parent()
		element := func() string { return d.text.Operand(use.Node) + "[" + d.index(use.Key()) + "]" }
		switch {
		case use.Does == program.MapLookup:
			d.text.Membership(whole, element)
		case use.Does == program.MapDelete:
			d.text[whole] = func() string { return element() + " = false" }
		case use.Does == program.MapWrite && isSet && program.IsStruct(whole.Type()):
			d.text[whole.Parent()] = func() string { return element() + " = true" }
		case use.Key().Exists() && d.field != "":
			d.text[whole] = element
		}
	}
}

// lengthAt returns code for how many keys there may be where a map is made, or "". That is the length of a list of all
// the pointers, or of one that the same numbers index; or else the size that the map is made with.
func (d *draft) lengthAt(made program.Node) string {
	size := made.Call().Arg(1)
	if size.Exists() && !size.IsInert() {
		return ""
	}
	// A field may be the lock's.
	locksLater := made.Func().All().Any(func(n program.Node) bool { return n.Pos() > made.Pos() && n.Call().Has(library.Locks) })
	for _, v := range made.FixedVariables() {
		if d.isByKey(v) {
			return "len(" + v.Name() + ")"
		}
		t := v.Type()
		if program.IsPointer(t) {
			t = program.Elem(t)
		}
		if fields, ok := t.Underlying().(*types.Struct); ok && !types.Identical(v.Type(), d.key.Type()) && !locksLater {
			for field := range fields.Fields() {
				if (field.Exported() || field.Pkg() == v.Pkg()) && d.isByKey(v.Field(field)) {
					if program.IsPointer(v.Type()) && !v.Declaration().Value.IsNew() {
						d.Assume("%s is not nil", v.Name())
					}
					return "len(" + v.Name() + "." + field.Name() + ")"
				}
			}
		}
	}
	if size.Exists() && !size.IsConstant() && program.IsKind(size.Type(), types.Int) && !size.All().Any(func(n program.Node) bool { return program.IsMap(n.Type()) }) {
		d.assumeSize(size)
		return size.Text()
	}
	return ""
}

// assumeSize is needed since a map may be made with a negative size, and a slice may not.
func (d *draft) assumeSize(size program.Node) {
	if !isCount(size) {
		d.Assume("%s is not negative", size)
	}
}

func isCount(n program.Node) bool {
	value, isConstant := n.Int()
	return isConstant && value >= 0 || n.Call().Is("len", "cap") || n.HasOp(token.ADD, token.MUL, token.QUO) && isCount(n.X()) && isCount(n.Y())
}

// isByKey reports whether a list seems to have an element for every key.
func (d *draft) isByKey(list program.Variable) bool {
	if !program.IsSlice(list.Type()) || list.Uses().Any(isShortened) {
		return false
	} else if d.field != "" {
		return types.Identical(program.Elem(list.Type()), d.key.Type()) && !program.Is[*ast.CompositeLit](list.Declaration().Value)
	}
	return list.Uses().Any(func(use program.Node) bool {
		index := use.Whole().Parent().Y()
		return use.Whole().IsIn(edge.IndexExpr_X) && !index.IsConstant() && slices.ContainsFunc(d.families, func(f program.MapFamily) bool { return f.Keys().Any(index.IsSame) })
	})
}

// isShortened tells a stack or a queue.
func isShortened(use program.Node) bool {
	return use.Whole().IsIn(edge.SliceExpr_X) && use.Whole().Parent().Assignee().Variable() == use.Variable()
}
