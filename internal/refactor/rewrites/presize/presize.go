// Package presize gives an empty slice, map or builder the size that the loop which fills it will need.
package presize

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite presize.
var Rule = patch.Rule{
	Name: "presize", Apply: apply,
	Kinds: []finding.Kind{finding.SliceGrowth, finding.MapGrowth, finding.MapAccess, finding.Scratch, finding.Escape, finding.LibraryAlloc},
}

func apply(p *patch.Patch, n program.Node) error {
	target := n.Targets().At(0)
	switch loops := n.Loops(); {
	case len(loops) == 0:
	case n.Call().Has(library.Builds) && n.Call().Node == n:
		return builder(p, n.Call(), loops[0])
	case n.Grown().Is("append") && target.IsField():
		return field(p, target, loops[0])
	case n.Grown().Is("append"):
		return variable(p, n, target, loops[0])
	case len(n.Targets()) == 1 && target.IsMapUse() && !table(p, target.X(), loops[0]):
		return variable(p, n, target.X(), loops[0])
	}
	return nil
}

func variable(p *patch.Patch, statement, target program.Node, loop program.Loop) error {
	v, isMap := target.Variable(), program.IsMap(target.Type())
	written, startsEmpty := v.StartsEmpty()
	isSized := func(use program.Node) bool {
		made := use.Parent().Values().At(use.Index()).Call()
		return use.IsIn(edge.AssignStmt_Lhs, edge.ValueSpec_Names) && made.Is("make") && !made.Args()[1:].Every(program.Node.IsZero)
	}
	if len(v.LoopsAround(statement)) == 0 || isMap && !startsEmpty || v.IsLocal() && append(program.Nodes{v.Definition()}, v.Uses()...).Any(isSized) {
		return nil
	}
	p.Propose("size %s before the loop", target)
	if !startsEmpty || v.Owner() != loop.Func() {
		return errors.New("it is not a local variable that starts empty, so others may share its spare room")
	}
	p.Subject = v.Definition()
	each, err := 1, cmp.Or(isOnlyLoop(v, loop), isUntouchedBefore(v, loop))
	if err == nil && isMap {
		err = mayHintMap(v, statement, loop)
	} else if err == nil {
		each, err = appendsPerPass(v, v, loop, target)
	}
	if err != nil {
		return err
	}
	n, err := countOf(p, loop, target, each)
	if err != nil {
		return err
	} else if !written.MeansTheSameAt(loop.WithLabel()) {
		return errors.New("the name of its type means something else at the loop")
	}
	d, sized := v.Declaration(), fmt.Sprintf("make(%s, 0, %s)", written.Text(), n.size)
	if isMap {
		sized = fmt.Sprintf("make(%s, %s)", written.Text(), n.size)
	}
	isNil, before := !d.Value.Exists() || d.Value.IsNil() || d.Value.Converted().IsNil(), loop.WithLabel()
	switch {
	case !isNil && !n.needsCondition && d.Statement.IsListed() && v.Uses()[0].Pos() > before.Pos() &&
		(before.Sibling(-1) == d.Statement && d.IsAlone || n.prelude == "" && n.isAffordable && n.IsKnownAt(d.Statement) && d.Statement.Parent() == before.Parent()):
		p.Replace(d.Value, sized)
		before, sized = d.Statement, ""
	case n.needsCondition || isNil && !n.isPositive:
		// With no passes, a nil slice must stay nil.
		sized = fmt.Sprintf("if %s {\n%s = %s\n}", n.condition, v.Name(), sized)
	default:
		sized = v.Name() + " = " + sized
	}
	if text := strings.TrimSpace(n.prelude + "\n" + sized); text != "" {
		p.InsertBefore(before, text)
	}
	return nil
}

// isOnlyLoop checks that a loop runs at most once in a variable's life.
func isOnlyLoop(v program.Variable, loop program.Loop) error {
	switch {
	case len(v.LoopsAround(loop.Node)) > 0 || loop.Contains(v.Definition()):
		return errors.New("it lives through nested loops or in a loop's header, so no one loop gives the count")
	case loop.Func().HasGoto():
		return errors.New("the function uses goto")
	}
	return nil
}

func isUntouchedBefore(v program.Variable, loop program.Loop) error {
	for _, use := range v.Uses() {
		switch {
		case use.Pos() > loop.End():
		case use.IsAddressed() || use.Func() != v.Owner():
			return errors.New("a closure or a pointer refers to it")
		case use.Pos() < loop.Body().Pos() && !use.IsIn(edge.ReturnStmt_Results):
			return fmt.Errorf("line %d uses it before the loop", use.FirstLine())
		}
	}
	return nil
}

// mayHintMap accepts any map that dies with the call. One that outlives it must get a new key on each pass, or it may keep much empty room.
func mayHintMap(v program.Variable, statement program.Node, loop program.Loop) error {
	_, branches := loop.Body().Jumps()
	if statement.Op() == token.ASSIGN && statement.Parent() == loop.Body() && len(branches) == 0 && !v.IsIn(statement.Values()[0]) || v.Flow().Stays().IsYes() {
		return nil
	}
	return errors.New("not every pass adds a key, so the code does not give the count, and the map outlives the call")
}

// appendsPerPass returns how many elements each pass adds. The slice then ends exactly full, so it
// shares no room with a later append. holder is v, or the struct whose field it is.
func appendsPerPass(v, holder program.Variable, loop program.Loop, target program.Node) (int, error) {
	each, same := loop.AppendsPerPass(v)
	returns, _ := loop.Body().Jumps()
	isResult := holder.Is(types.ResultVar)
	if same.IsYes() && (isResult && loop.Func().HasDefer() || returns.Any(func(r program.Node) bool { return holder.IsIn(r) || isResult && len(r.Values()) == 0 })) {
		return 0, errors.New("the loop can return it early, when it would be empty instead of nil, or have room to spare")
	}
	// Code out of sight is trusted not to count on the spare room that append leaves, which Go does not specify.
	return each, same.And(v.IsUnshared(loop.Node)).And(target.Variable().FlowIn(loop.Func()).Trusting(program.Lost | program.Lent).Avoids(program.Measured)).Err()
}

// field sizes the field of a struct that the function is still putting together. It asks at run time whether that is nil.
func field(p *patch.Patch, target program.Node, loop program.Loop) error {
	holder, v, written := target.X().Variable(), target.Variable(), target.Declaration().Type
	if len(holder.LoopsAround(target)) == 0 || loop.WithLabel().Sibling(-1).All().Any(func(n program.Node) bool { return n.Call().Is("make") && n.Assignee().IsSame(target) }) {
		return nil
	}
	p.Propose("size %s before the loop", target)
	p.Subject = loop.Node
	isForFields := func(use program.Node) bool {
		return use.Pos() > loop.End() || use.Func() == holder.Owner() && (use.Parent().IsField() && !use.Parent().IsAddressed() || use.IsIn(edge.ReturnStmt_Results))
	}
	if !holder.IsLocal() || holder.Owner() != loop.Func() || program.IsPointer(holder.Type()) && !holder.Declaration().Value.IsNew() || !holder.Uses().Every(isForFields) ||
		target.IsPromoted() || !v.UsesIn(loop.Node).Every(func(use program.Node) bool { return use.Whole().IsSame(target) }) {
		return errors.New("other code may see the struct while the loop runs")
	} else if !written.Exists() || written.File().Package() != loop.File().Package() || !written.MeansTheSameAt(loop.Node) || !target.IsPortable().IsYes() {
		return errors.New("the field's type cannot be named here as it is declared")
	}
	each, err := appendsPerPass(v, holder, loop, target)
	if err = cmp.Or(isOnlyLoop(holder, loop), err); err != nil {
		return err
	}
	n, err := countOf(p, loop, target, each)
	p.InsertBefore(loop.WithLabel(), strings.TrimSpace(fmt.Sprintf("%s\nif %s == nil && %s {\n%[2]s = make(%[4]s, 0, %[5]s)\n}", n.prelude, target.Text(), n.condition, written.Text(), n.size)))
	return err
}

// builder makes room for a text that a loop copies piece by piece into a new builder or buffer.
func builder(p *patch.Patch, write program.Call, loop program.Loop) error {
	v, text := write.Receiver().Variable(), loop.X()
	isCalled := func(methods ...string) func(program.Node) bool {
		return func(use program.Node) bool {
			return use.Parent().IsMethod() && slices.Contains(methods, use.Parent().Y().Text())
		}
	}
	if d := v.Declaration(); !v.IsLocal() || !d.Statement.Exists() || d.Value.Exists() && !d.Value.IsZero() || !program.IsNamed(v.Type(), "strings.Builder", "bytes.Buffer") ||
		program.IsPointer(v.Type()) || !program.IsKind(text.Type(), types.String) && !program.IsBytes(text.Type()) || !text.IsSettled() ||
		len(v.LoopsAround(write.Node)) != 1 || loop.Contains(v.Definition()) || loop.Func().HasGoto() || v.Uses().Any(isCalled("Grow", "Reset")) {
		return nil
	}
	p.Propose("size %s before the loop", v.Name())
	p.Subject = v.Definition()
	if _, branches := loop.Body().Jumps(); branches.Any(func(jump program.Node) bool { return jump.Op() != token.CONTINUE || len(jump.Children()) > 0 }) {
		return errors.New("the loop can stop early, and a short result would hold on to all of the room")
	}
	p.InsertBefore(loop.WithLabel(), fmt.Sprintf("%s.Grow(len(%s))", v.Name(), text.Text()))
	if err := v.DeepFlow().Avoids(program.Kept | program.Measured | program.Appended | program.Compared | program.Tested).Err(); err != nil {
		return fmt.Errorf("other code could tell its capacity: %w", err)
	}
	return write.Fun().IsPortable().Err()
}
