// Package lift works out once, for a whole loop, a pure call that each of its passes makes with the same inputs.
package lift

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite lift.
var Rule = patch.Rule{
	Name: "lift", Apply: apply, SavesWork: true,
	Kinds: []finding.Kind{
		finding.RepeatedWork, finding.RepeatedSetup, finding.FastPath, finding.Quadratic, finding.LinearSearch,
		finding.HotSpot, finding.LibraryAlloc, finding.Formatting, finding.Conversion, finding.StringBuild,
	},
}

func apply(p *patch.Patch, n program.Node) error { return p.HereOrAtCallers(n, move) }

func move(p *patch.Patch, n program.Node) error {
	loops := n.Loops()
	if test := n.Around().First(program.Is[ast.Stmt]); test.Child(edge.ForStmt_Cond).Contains(n) {
		loops = []program.Loop{test.Loop()}
	}
	if !isCostly(n) || len(loops) == 0 || n.Branches(loops[0].Node).Any(program.Node.EndsTheCall) {
		return nil
	}
	// Only this claim says that the work repeats. For any other, a refusal would be noise.
	isBlamed, pure := p.Claim.Kind == finding.RepeatedWork, n.IsPure()
	if !pure.IsYes() && !isBlamed {
		return nil
	}
	same := n.IsUnchangedBy(loops[0].Node)
	if same.IsNo() || isDoneOnce(n, loops[0]) {
		return nil
	}
	err := pure.And(same).Err()
	if err == nil {
		err = mayShare(n)
	}
	if err == nil || isBlamed {
		p.Propose("work out %s once for the loop", n)
	}
	if err != nil {
		return err
	}
	loop := loops[0]
	for _, outer := range loops[1:] {
		if !n.IsUnchangedBy(outer.Node).IsYes() || !n.MeansTheSameAt(outer.WithLabel()) {
			break
		}
		loop = outer
	}
	if loop.Func().HasGoto() {
		return errors.New("the function uses goto")
	}
	return lift(p, n, loop)
}

// isCostly leaves out what the compiler makes a few instructions of.
func isCostly(n program.Node) bool {
	call := n.Call()
	switch {
	case n.IsConstant() || program.IsTuple(n.Type()) || n.IsIn(edge.ExprStmt_X) || call.IsDelayed() || n.Parent().IsForLengthOnly():
		return false
	case call.Node != n || call.Callee == nil:
		// A chain of + is joined at once, so a part of it costs nothing of its own.
		isPart := program.Is[ast.Expr](n.Parent()) && n.Parent().IsConcatenation()
		return n.IsCopy() || n.IsConcatenation() && program.Is[ast.Expr](n) && !isPart
	case call.Target().IsOwn():
		return call.Target().HasLoop() || slices.ContainsFunc(call.Target().All().Calls(), func(inner program.Call) bool { return !inner.IsBuiltin() })
	}
	return !library.Matches(call.Name, "math/bits.*", "math.Abs", "math.Inf", "math.NaN", "math.Float*", "encoding/binary.**")
}

// isDoneOnce recognises a branch that sets a variable from outside the loop, as this rewrite leaves it.
func isDoneOnce(n program.Node, loop program.Loop) bool {
	return len(n.Branches(loop.Node)) > 0 && n.Around().Any(func(value program.Node) bool {
		v := value.Assignee().Variable()
		return v.IsLocal() && !loop.Contains(v.Definition()) && loop.Contains(value) && value.IsUnchangedBy(loop.Node).IsYes()
	})
}

func mayShare(n program.Node) error {
	switch t := n.Type(); {
	case program.IsPlain(t):
		return nil
	case program.IsFunc(t) || program.IsInterface(t) || program.IsChan(t):
		return errors.New("its result may have a state or an identity of its own")
	}
	if err := n.DeepFlow().IsOnlyRead().Err(); err != nil {
		return fmt.Errorf("the passes cannot share its result: %w", err)
	}
	return nil
}

func lift(p *patch.Patch, n program.Node, loop program.Loop) error {
	before := loop.WithLabel()
	// A variable that only names the result moves with it.
	v := n.Assignee().Variable()
	d, name := v.Declaration(), ""
	isMoved := v.Is(types.LocalVar) && d.Value == n && d.IsAlone && !d.Type.Exists() && v.IsFixed() && patch.IsFree(v, before)
	if isMoved {
		name = v.Name()
	} else {
		name = p.Local(nameFor(n))
		p.Replace(n, name)
	}
	// A loop tests its condition at least once.
	start, test := loop.Child(edge.ForStmt_Init), loop.Child(edge.ForStmt_Cond)
	isFirst := n.IsAlwaysEvaluatedIn(test) && test.IsInert() && (!start.Exists() || start.Op() == token.DEFINE && start.Values().Every(program.Node.IsInert))
	isGuarded := len(n.Branches(loop.Node)) > 0
	statement, mayGoFirst := n.MayGoFirst()
	if n.MeansTheSameAt(before) && (isFirst || (!isGuarded || !mayGoFirst.IsYes()) && n.IsHarmless().IsYes()) {
		text := name + " := " + n.Text()
		if isMoved {
			from, to := patch.WithComments(d.Statement)
			text = n.File().Between(from, to)
			p.RemoveBetween(d.Statement, from, to)
		}
		p.InsertBefore(before, text)
		for _, twin := range loop.All() {
			if twin != n && twin.Text() == n.Text() && isCostly(twin) && program.IsPlain(n.Type()) && twin.Func() == n.Func() && twin.MeansTheSameAt(before) {
				p.Replace(twin, name)
			}
		}
		return nil
	}
	// It may panic, or is not always needed, so it waits for the first pass that gets to it.
	typeName, canBeNamed := before.Spell(n.Type())
	if err := mayGoFirst.And(n.IsPortable()).Err(); err != nil {
		return err
	} else if !canBeNamed {
		return errors.New("the type of its result cannot be named before the loop")
	}
	declaration, first := fmt.Sprintf("var %s %s", name, typeName), ""
	if _, jumps := loop.Body().Jumps(); statement.Parent() == loop.Body() && loop.Numbers() && patch.SeesCounter(loop, statement) &&
		!jumps.Any(func(jump program.Node) bool { return jump.Pos() < n.Pos() }) {
		first = fmt.Sprintf("if %s == 0 {\n%s = %s\n}", p.Counter(loop), name, n.Text())
	} else {
		have := p.Local("have" + patch.Capitalized(name))
		declaration += "\n" + have + " := false"
		first = fmt.Sprintf("if !%s {\n%s, %[1]s = %[3]s, true\n}", have, name, n.Text())
	}
	if p.InsertBefore(before, declaration); isMoved {
		p.Expand(d.Statement, first)
	} else {
		p.InsertBefore(statement, first)
	}
	return nil
}

// nameFor gives queryLower for strings.ToLower(query), and configLimit for limit(config).
func nameFor(n program.Node) string {
	call := n.Call()
	operand := append(call.Args(), call.Receiver(), n.Converted()).First(func(arg program.Node) bool { return arg.Base().Variable().Exists() })
	subject, verb := patch.NameAfter(operand), patch.NameAfter(n)
	switch {
	case n.IsConcatenation():
		return "joined" + patch.Capitalized(patch.NameAfter(n.All().First(func(part program.Node) bool { return part.Variable().Exists() })))
	case n.IsCopy() && program.IsString(n.Type()):
		return subject + "Text"
	case n.DecodesText():
		return subject + "Runes"
	case n.IsCopy():
		return subject + "Bytes"
	case call.Has(library.Prints):
		return "text"
	case library.Matches(call.Name, "strings.To*", "bytes.To*"):
		return subject + verb[len("to"):]
	case !operand.Exists() || len(subject) == 1:
		return verb + "Result"
	}
	return subject + patch.Capitalized(verb)
}
