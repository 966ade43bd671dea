// Package reuse keeps all of a function's working storage between its calls, in one struct from a sync.Pool.
package reuse

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the draft reuse.
var Rule = patch.Rule{
	Name: "reuse", IsDraft: true, Apply: apply,
	Kinds: []finding.Kind{finding.Scratch, finding.VariableSize, finding.Escape, finding.TooLarge, finding.MapGrowth, finding.SliceGrowth},
}

// smallest is about where a pool begins to beat the allocator.
const smallest = 256

// storage is a slice or a map that each call makes anew.
type storage struct {
	// name is the variable or field that gets it, and written its type. made does not exist for a slice that starts as nil.
	name, written, made, statement program.Node
	grows                          bool
	isPrivate                      program.Answer
}

func apply(p *patch.Patch, n program.Node) error {
	fn := n.Func()
	if p.Claim.Largest < smallest || !n.IsMade() && !n.IsMapWrite() && !n.Grown().Exists() || fn.All().CallOf("sync.(*Pool).Get").Exists() {
		return nil
	}
	all := storageOf(p, fn)
	i := slices.IndexFunc(all, func(s storage) bool {
		return s.made == n || !n.IsMade() && s.name.Variable() == cmp.Or(n.Grown().Arg(0), n.X()).Variable()
	})
	if i < 0 {
		return nil
	}
	own := all[i]
	all = slices.DeleteFunc(all, func(s storage) bool { return s.isPrivate.IsNo() })
	// That much is the work of pool, which needs no assumption.
	if _, isPools := patch.MadeBy(own.made); isPools && !own.grows && (own.isPrivate.IsNo() || len(all) == 1 && own.isPrivate.IsYes()) {
		return nil
	}
	p.Subject = fn.Child(edge.FuncDecl_Name, edge.FuncLit_Type)
	p.Propose("keep %s between calls", own.name)
	switch {
	case own.isPrivate.IsNo():
		p.Subject = own.name
		return fmt.Errorf("it is not just working storage: %w", own.isPrivate.Err())
	case fn.HasGoto():
		return errors.New("with goto, a statement may run twice")
	}
	keep(p, fn, all)
	return nil
}

// storageOf returns what a function makes once in each call, in its own statements.
func storageOf(p *patch.Patch, fn program.Func) (all []storage) {
	for _, n := range fn.Body().All().Where(func(n program.Node) bool { return n.Func() == fn && len(n.Loops()) == 0 }) {
		s, ok := growing(n)
		if !ok {
			s, ok = madeWhole(p, n)
		}
		if ok && s.statement.Parent() == fn.Body() && s.written.Exists() && s.written.MeansTheSameAt(p.PackageLevel()) && !slices.ContainsFunc(all, func(other storage) bool { return other.made == n }) {
			all = append(all, s)
		}
	}
	return all
}

// A new slice has no room past its length, and may be nil.
const tellsUsedFromNew = program.Tested | program.Measured | program.Compared

// growing matches the name of a slice that starts empty, and then is only appended to and cut at its end.
func growing(name program.Node) (s storage, ok bool) {
	v := name.Variable()
	written, startsEmpty := v.StartsEmpty()
	if !startsEmpty || v.Definition() != name || !v.Declaration().IsAlone || !program.IsSlice(v.Type()) || v.Uses().Any(program.Node.IsAddressed) {
		return s, false
	}
	isGrown := func(write program.Node) bool { return write.Parent().Grown().Is("append") }
	writes := v.Uses().Where(func(use program.Node) bool { return use.IsWritten() })
	ok = writes.Any(isGrown) && writes.Every(func(write program.Node) bool {
		cut := write.Parent().Values().At(write.Index())
		return isGrown(write) || program.Is[*ast.SliceExpr](cut) && cut.X().IsSame(write) && !cut.Child(edge.SliceExpr_Low, edge.SliceExpr_Max).Exists()
	})
	if !ok {
		return s, false
	}
	return storage{name, written, v.Declaration().Value, v.Declaration().Statement, true, v.Flow().Avoids(program.Kept | tellsUsedFromNew).And(v.HidesItsGrowth())}, true
}

// madeWhole matches an empty map, or a slice that is made with one size.
func madeWhole(p *patch.Patch, made program.Node) (s storage, ok bool) {
	call := made.Call()
	s = storage{name: cmp.Or(made.Assignee(), made.Parent().Child(edge.KeyValueExpr_Key)), written: cmp.Or(call.Arg(0), made.Child(edge.CompositeLit_Type)), made: made, statement: made.Statement()}
	if !made.IsMade() || program.Is[*ast.ParenExpr](made) || !s.name.Variable().Exists() || !made.IsInert() {
		return s, false
	} else if program.Is[*ast.ValueSpec](s.statement) {
		s.statement = s.name.Declaration().Statement
	}
	events := program.Kept
	if program.IsSlice(made.Type()) {
		size, isConstant := call.Args().Last().Int()
		if events |= tellsUsedFromNew; !call.Exists() || call.Arg(2).Exists() && !call.Arg(1).IsZero() || isConstant && size*p.Model.ElemSize(made.Type()) < smallest ||
			!isConstant && !program.IsKind(call.Args().Last().Type(), types.Int) {
			return s, false
		}
	} else if !program.IsMap(made.Type()) || made.Child(edge.CompositeLit_Elts).Exists() || !p.Since("go1.21") && !program.EqualsItself(made.Type().Underlying().(*types.Map).Key()) {
		return s, false
	}
	s.isPrivate = made.Flow().Avoids(events)
	// Its size is worked out before the statement.
	return s, len(s.statement.Targets()) > 0 && s.statement.Values().Every(program.Node.IsInert) || program.Is[*ast.DeclStmt](s.statement) && s.name.Declaration().IsAlone
}

func keep(p *patch.Patch, fn program.Func, all []storage) {
	kind, pool, scratch := p.Global("scratch"), p.Global("pool"), p.Local("scratch")
	var names []string
	var fields, maps strings.Builder
	// What is deferred may use the storage, and so has to run before that goes back to the pool.
	first := fn.Body().Statements().First(func(statement program.Node) bool {
		return statement == all[0].statement || statement.All().Any(func(n program.Node) bool {
			return program.Is[*ast.DeferStmt](n) && n.Func() == fn && !n.Child(edge.DeferStmt_Call).Call().Has(library.Unlocks)
		})
	})
	before := map[program.Node]string{first: fmt.Sprintf("%s := %s.Get().(*%s)\ndefer %[2]s.Put(%[1]s)\n", scratch, pool, kind)}
	for _, s := range all {
		name := s.name.Variable().Name()
		for slices.Contains(names, name) {
			name += "2"
		}
		names = append(names, name)
		fmt.Fprintf(&fields, "%s %s\n", name, s.written.Text())
		field, size := scratch+"."+name, s.made.Call().Args().Last().Text()
		switch {
		case s.grows:
			p.Replace(s.statement, fmt.Sprintf("%s := %s[:0]", s.name.Text(), field))
			p.InsertAfter(s.statement, fmt.Sprintf("defer func() { %s = %s }()", field, s.name.Text()))
			continue
		case program.IsMap(s.made.Type()):
			fmt.Fprintf(&maps, "%s: %s{}, ", name, s.written.Text())
			if p.Since("go1.21") {
				before[s.statement] += fmt.Sprintf("clear(%s)\n", field)
			} else {
				before[s.statement] += fmt.Sprintf("for key := range %s {\ndelete(%[1]s, key)\n}\n", field)
			}
		default:
			// The compiler makes no new slice for this.
			before[s.statement] += fmt.Sprintf("%s = append(%[1]s[:0], make(%s, %s)...)\n", field, s.written.Text(), size)
			// With the same room as before, it moves at the same append.
			if s.made.Call().Arg(2).Exists() {
				field += fmt.Sprintf("[:0:len(%s)]", field)
			} else if _, isAppended := s.made.Flow().First(program.Appended); isAppended {
				field += fmt.Sprintf("[:len(%s):len(%[1]s)]", field)
			}
		}
		p.Replace(s.made, field)
	}
	for _, statement := range fn.Body().Statements() {
		if text := before[statement]; text != "" {
			p.Edits = slices.Insert(p.Edits, 0, patch.Edit{In: statement, From: statement.Pos(), To: statement.Pos(), Text: text})
		}
	}
	for _, s := range all {
		if !s.isPrivate.IsYes() {
			p.Assume("only the elements of %s are used, and no reference to it is kept, by %s", s.name, usedBy(s))
		}
	}
	owner := cmp.Or(fn.Name(), "a function literal")
	p.Propose("keep %s between calls", units.List(names, "and"))
	p.Assume("calls of %s need storage of similar size, since that of the largest stays in memory, with all that it points to", owner)
	p.Declare("%s\ntype %s struct {\n%s}\n\nvar %s = %s.Pool{New: func() %[7]s { return &%[2]s{%[6]s} }}",
		p.Comment(fmt.Sprintf("%s is the working storage of %s, kept between calls. It assumes", kind, owner)), kind, &fields, pool, p.Import("sync"), strings.TrimSuffix(maps.String(), ", "),
		map[bool]string{true: "any", false: "interface{}"}[p.Since("go1.18")])
}

// usedBy names the code in which hone loses sight of some storage.
func usedBy(s storage) string {
	flow := s.made.Flow()
	if s.grows {
		flow = s.name.Variable().Flow()
	}
	var places []string
	for _, use := range flow.Uses {
		if place := fmt.Sprintf("`%s`", use.From.Statement()); use.Event&(program.Lost|program.Lent) != 0 && use.From.Statement().Exists() && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if places == nil {
		return "the code that gets it"
	}
	return units.List(places, "or")
}
