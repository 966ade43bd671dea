package index

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// keepsKeys checks that no code in some regions assigns to what is compared.
func (d *draft) keepsKeys(regions program.Nodes) error {
	for _, region := range regions {
		if write := region.All().First(func(n program.Node) bool {
			if d.path == "" {
				return program.Is[*ast.IndexExpr](n) && n.X().Variable() == d.list.Variable() && n.IsWritten()
			}
			// A struct that has just been made is not in the list yet.
			made := n.X().Declaration().Value
			isFresh := n.X().Variable().IsLocal() && (made.IsNew() || made.IsMade()) && len(n.X().Variable().LoopsAround(n)) == 0 &&
				n.X().Uses().Where(func(use program.Node) bool { return use.Pos() < n.Pos() }).Every(isSelected)
			return n.IsField() && n.IsWritten() && strings.Contains(d.path+".", "."+n.Y().Text()+".") && !isFresh
		}); write.Exists() {
			return fmt.Errorf("line %d changes %s, so the map could go stale", write.FirstLine(), write)
		}
	}
	return nil
}

func isSelected(use program.Node) bool {
	return use.IsIn(edge.SelectorExpr_X) && use.Parent().IsField()
}

// synchronises reports whether a loop may hand the list to other goroutines and get it back, so that it cannot be read beforehand.
func synchronises(loop program.Loop) bool {
	all := loop.All()
	return len(all.Exchanges()) > 0 || all.Any(func(n program.Node) bool {
		return n.Call().Has(library.Locks|library.Unlocks|library.Waits) || program.Is[*ast.GoStmt](n)
	})
}

func (d *draft) beforeLoop(v program.Variable, loop program.Node) error {
	regions := loop.MayRun()
	appends, grows := v.OnlyGrows(regions)
	statement := loop.WithLabel()
	switch err := cmp.Or(grows.Err(), d.keepsKeys(regions), d.list.StaysTheSameIn(regions).Err()); {
	case err != nil:
		return err
	case v.IsLocal() && !v.IsStable() || !appends.Every(func(n program.Node) bool {
		return loop.Contains(n) && n.Targets()[0].IsSame(d.list) && d.list.MeansTheSameAt(n)
	}):
		return errors.New("other code appends to it meanwhile")
	case !statement.IsListed() || loop.Func().HasGoto() || !d.list.MeansTheSameAt(statement) || loop.Contains(d.list.Root().Definition()):
		return errors.New("there is no place for the map before the loop")
	}
	if d.list.IsField() && !d.list.Avoids(program.Panics).IsYes() {
		d.Assume("%s can be read here, even if the loop never searches it", d.list)
	}
	made := d.fill(d.name, d.list.Text())
	if _, startsEmpty := v.StartsEmpty(); startsEmpty && v.Owner() == loop.Func() && len(v.LoopsAround(loop)) == 0 && loop.Contains(v.Uses().At(0)) {
		made = d.name + " := " + d.mapType() + "{}"
	}
	d.Insert(statement, statement.Pos(), d.explain()+"\n"+made+"\n")
	d.lookUp(d.name)
	return d.follow(appends, func(program.Node) (string, string) { return d.name, "" })
}

// follow keeps the map in step after each append. reach gives its name there, and any code that has to come first.
func (d *draft) follow(appends program.Nodes, reach func(list program.Node) (table, first string)) error {
	for _, appending := range appends {
		table, first := reach(appending.Targets()[0])
		text, err := d.upkeep(table, appending)
		if err != nil {
			return err
		}
		_, end := patch.WithComments(appending)
		d.Insert(appending, end, "\n"+first+text)
	}
	return nil
}

// besideField changes the map only where the list changes, so that goroutines which only search still only read.
func (d *draft) besideField(v program.Variable) error {
	all := d.node.File().Package().Roots()
	appends, grows := v.OnlyGrows(all)
	if err := cmp.Or(v.MayGetACompanion().Err(), grows.Err(), d.keepsKeys(all)); err != nil {
		return err
	} else if !d.list.IsField() || !appends.Every(func(n program.Node) bool { return n.Targets()[0].IsInert() }) {
		return errors.New("hone cannot name its struct again")
	}
	if owner := v.ExportedOwner(); owner.Exists() {
		d.Assume("other packages do not copy a value of %s", owner)
	}
	field := v.Definition().Parent()
	end := cmp.Or(field.Child(edge.Field_Comment), field).End()
	d.Insert(field, end, fmt.Sprintf("\n%s\n%s %s", d.explain(), d.name, d.mapType()))
	d.lookUp(d.list.X().Operand() + "." + d.name)
	return d.follow(appends, func(list program.Node) (string, string) {
		table := list.X().Operand() + "." + d.name
		return table, fmt.Sprintf("if %s == nil {\n%[1]s = %s{}\n}\n", table, d.mapType())
	})
}

func (d *draft) besideVariable(v program.Variable) error {
	all, declaration := d.node.File().Package().Roots(), v.Definition().Top()
	appends, grows := v.OnlyGrows(all)
	if err := cmp.Or(v.MayGetACompanion().Err(), grows.Err(), d.keepsKeys(all), d.node.Func().RunsAfterInit().Err()); err != nil {
		return err
	} else if len(appends) > 0 || d.list.Text() != v.Name() {
		return errors.New("it is a package variable that grows, or another package's")
	}
	d.Declares = true
	d.Insert(declaration, declaration.End(), fmt.Sprintf("\n\n%s\nvar %s = func() %s {\n%s\nreturn index\n}()", d.explain(), d.name, d.mapType(), d.fill("index", v.Name())))
	d.lookUp(d.name)
	return nil
}
