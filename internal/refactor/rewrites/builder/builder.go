// Package builder turns += on a string in a loop into a strings.Builder. A builder only ever appends,
// so String gives the variable's value at any moment, at no cost.
package builder

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite builder.
var Rule = patch.Rule{
	Name: "builder", Apply: apply,
	Kinds: []finding.Kind{finding.StringBuild, finding.Conversion, finding.Formatting, finding.LibraryAlloc, finding.Boxing},
}

func apply(p *patch.Patch, n program.Node) error {
	if n.Added() == nil {
		return nil
	}
	target := n.Targets()[0]
	v := target.Variable()
	// A builder cannot stand before the loop whose header declares the string.
	loops := slices.DeleteFunc(v.LoopsAround(n), func(loop program.Loop) bool { return v.IsLocal() && loop.Contains(v.Definition()) })
	if len(loops) == 0 {
		return nil
	}
	p.Propose("build %s in a strings.Builder", target)
	switch {
	case !v.IsLocal():
		return errors.New("it is not a local variable, so other code may read it while the loop runs")
	case !v.IsPrivate():
		return errors.New("a closure or a pointer refers to it")
	case !program.IsKind(v.Type(), types.String) || !target.IsPortable().IsYes():
		return errors.New("its type is not string itself")
	case n.Func().HasGoto():
		return errors.New("the function uses goto")
	}
	if p.Subject = v.Definition(); v.Declaration().IsAlone && becomeBuilder(p, v) == nil {
		return nil
	}
	p.Edits = nil
	return buildInLoop(p, v, loops[len(loops)-1])
}

// becomeBuilder changes the variable's type, which reads best.
func becomeBuilder(p *patch.Patch, v program.Variable) error {
	switch d, text := v.Declaration(), fmt.Sprintf("var %s %s.Builder", v.Name(), p.Import("strings")); {
	case !d.Value.Exists() || isEmpty(d.Value):
		p.Replace(d.Statement, text)
	case d.Value.HasName(v.Name()):
		return errors.New("its first value is that of another variable of the same name")
	default:
		p.Splice(d.Statement.Pos(), d.Value.Pos(), text+"\n"+v.Name()+".WriteString(")
		p.Splice(d.Value.End(), d.Statement.End(), ")")
	}
	return redirect(p, v, v.Name(), v.Uses())
}

func isEmpty(n program.Node) bool { return program.Is[*ast.BasicLit](n) && n.IsZero() }

// buildInLoop keeps the variable, and lets a builder stand in for it while the loop runs.
func buildInLoop(p *patch.Patch, v program.Variable, loop program.Loop) error {
	statement, isResult := loop.WithLabel(), v.Is(types.ResultVar)
	switch returns, branches := statement.Jumps(); {
	case len(branches) > 0:
		return errors.New("a jump out of the loop would miss the end of it")
	case isResult && (loop.Func().HasDefer() || returns.Any(func(r program.Node) bool { return len(r.Values()) == 0 })):
		return errors.New("it is a named result, which a bare return or a recovered panic would show half built")
	}
	name := p.Local("builder")
	p.InsertBefore(statement, fmt.Sprintf("var %s %s.Builder\n%[1]s.WriteString(%[3]s)", name, p.Import("strings"), v.Name()))
	isUsedLater := isResult || len(v.LoopsAround(statement)) > 0 || v.Uses().Last().Pos() > loop.End()
	if isUsedLater && loop.Func().Body().Statements().Last() != statement {
		p.InsertAfter(loop.Node, fmt.Sprintf("%s = %s.String()", v.Name(), name))
	}
	return redirect(p, v, name, v.UsesIn(loop.Node))
}

// redirect rewrites uses of the string as uses of the builder.
func redirect(p *patch.Patch, v program.Variable, builder string, uses program.Nodes) error {
	var rewritten token.Pos
	for _, use := range uses {
		statement := use.Parent()
		switch operands, value := statement.Added(), statement.Values().At(0); {
		case use.Pos() < rewritten: // the second s of s = s + x
		case statement.Call().Is("len"):
			p.Replace(statement, builder+".Len()")
		case !use.IsWritten():
			p.Replace(use, builder+".String()")
		case len(statement.Targets()) != 1 || !statement.IsListed():
			return fmt.Errorf("line %d assigns it in a way that a builder cannot", use.FirstLine())
		case operands != nil:
			write(p, statement, v, builder, operands)
			rewritten = operands[0].Pos()
		case v.IsIn(value):
			return fmt.Errorf("line %d changes it other than by appending", use.FirstLine())
		case isEmpty(value):
			p.Replace(statement, builder+".Reset()")
		default:
			p.Splice(statement.Pos(), value.Pos(), builder+".Reset()\n"+builder+".WriteString(")
			p.Splice(value.End(), value.End(), ")")
		}
	}
	return nil
}

// write edits only the text between the operands, which may have edits of their own.
func write(p *patch.Patch, statement program.Node, v program.Variable, builder string, operands program.Nodes) {
	if !operands.KeepOrder().And(program.Each(operands, operands.MayBeCopiedEarly)).IsYes() || len(operands) > 1 && operands.Any(v.IsIn) {
		p.Splice(statement.Pos(), operands[0].Pos(), builder+".WriteString(")
		p.Splice(statement.End(), statement.End(), ")")
		return
	}
	from, closing := statement.Pos(), ""
	for _, operand := range operands {
		method, inner, end := ".WriteString(", operand, ")"
		switch source := operand.Converted(); {
		case !operand.IsCopy() || !source.IsPortable().IsYes():
		case program.IsKind(source.Type(), types.Rune):
			method, inner = ".WriteRune(", source
		case program.IsKind(source.Type(), types.Byte):
			// string(b) is the UTF-8 of that code point, which above 127 is not the byte.
			method, inner, end = ".WriteRune(rune(", source, "))"
		case program.IsBytes(source.Type()):
			method, inner = ".Write(", source
		}
		p.Splice(from, inner.Pos(), closing+builder+method)
		from, closing = inner.End(), end+"\n"
	}
	p.Splice(from, statement.End(), closing[:len(closing)-1])
}
