// Package reuse keeps all of a function's working storage between its calls, in one struct from a sync.Pool.
package reuse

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
	case !p.Since("go1.21"):
		return errors.New("clear needs go 1.21 in go.mod")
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
	return storage{name, written, v.Declaration().Value, v.Declaration().Statement, true, v.Flow().Avoids(program.Kept | tellsUsedFromNew)}, ok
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
	} else if !program.IsMap(made.Type()) || made.Child(edge.CompositeLit_Elts).Exists() {
		return s, false
	}
	// What was deferred earlier runs after the storage has gone back to the pool.
	isDeferredEarlier := func(n program.Node) bool {
		return program.Is[*ast.DeferStmt](n) && n.Pos() < made.Pos() && !n.Child(edge.DeferStmt_Call).Call().Has(library.Unlocks)
	}
	if s.statement.Op() == token.ASSIGN && made.Func().All().Any(isDeferredEarlier) {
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
	before := map[program.Node]string{all[0].statement: fmt.Sprintf("%s := %s.Get().(*%s)\ndefer %[2]s.Put(%[1]s)\n", scratch, pool, kind)}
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
			before[s.statement] += fmt.Sprintf("clear(%s)\n", field)
		case s.made.Call().Arg(2).Exists():
			before[s.statement] += fmt.Sprintf("%s = %s.Grow(%[1]s[:0], %[3]s)\n", field, p.Import("slices"), size)
		default:
			// The compiler makes no new slice for this.
			before[s.statement] += fmt.Sprintf("%s = append(%[1]s[:0], make(%s, %s)...)\n", field, s.written.Text(), size)
		}
		p.Replace(s.made, field)
	}
	for _, s := range all {
		if text := before[s.statement]; text != "" {
			p.Edits = slices.Insert(p.Edits, 0, patch.Edit{In: s.statement, From: s.statement.Pos(), To: s.statement.Pos(), Text: text})
			delete(before, s.statement)
		}
		if !s.isPrivate.IsYes() {
			p.Assume("%s uses only the elements of %s, and keeps no reference to it", usedBy(s), s.name)
		}
	}
	owner := cmp.Or(fn.Name(), "a function literal")
	p.Propose("keep %s between calls", units.List(names, "and"))
	p.Assume("calls of %s need storage of similar size, since that of the largest stays in memory, with all that it points to", owner)
	p.Declare("%s\ntype %s struct {\n%s}\n\nvar %s = %s.Pool{New: func() any { return &%[2]s{%[6]s} }}",
		p.Comment(fmt.Sprintf("%s is the working storage of %s, kept between calls. It assumes", kind, owner)), kind, &fields, pool, p.Import("sync"), strings.TrimSuffix(maps.String(), ", "))
}

// usedBy names the code in which hone loses sight of some storage.
func usedBy(s storage) string {
	flow := s.made.Flow()
	if s.grows {
		flow = s.name.Variable().Flow()
	}
	if use, _ := flow.First(program.Lost | program.Lent); use.From.Statement().Exists() {
		return fmt.Sprintf("`%s`", use.From.Statement())
	}
	return "the code that gets it"
}
