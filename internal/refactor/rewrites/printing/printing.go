// Package printing does without fmt where the result is certain, or else without the string in between.
package printing

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite format.
var Rule = patch.Rule{
	Name: "format", Apply: apply, SavesWork: true,
	Kinds: []finding.Kind{finding.Formatting, finding.Boxing, finding.Conversion, finding.StringBuild, finding.SliceGrowth, finding.LibraryAlloc, finding.Logging, finding.Scratch, finding.Escape, finding.HotSpot},
}

func isSprint(call program.Call) bool { return call.Is("fmt.Sprint", "fmt.Sprintf", "fmt.Sprintln") }

func apply(p *patch.Patch, n program.Node) error {
	switch call := n.Call(); {
	case call.Node != n:
		return nil
	case isSprint(call):
		return concatenate(p, call)
	case call.Is("fmt.Fprint", "fmt.Fprintf", "fmt.Fprintln"):
		return writeDirectly(p, call)
	default:
		return printDirectly(p, call)
	}
}

func concatenate(p *patch.Patch, call program.Call) error {
	p.Propose("do without %s", call.Name)
	code, same := call.Concatenation(p.Import)
	switch {
	case !same.IsYes():
		return same.Err()
	case call.IsIn(edge.ExprStmt_X) || call.IsDelayed():
		return errors.New("its result is not used")
	case call.Operands().Every(program.Node.IsConstant) && !call.IsIn(edge.ReturnStmt_Results) && !call.Assignee().Exists():
		return errors.New("a constant in its place could pick another instance of a generic function, or upset go vet")
	case call.IsIn(edge.IndexExpr_X, edge.SliceExpr_X):
		code = "(" + code + ")"
	}
	p.Replace(call.Node, code)
	return nil
}

// writeDirectly turns fmt.Fprintf into calls of WriteString, for the two writers that cannot tell one write from several.
func writeDirectly(p *patch.Patch, call program.Call) error {
	writer, statement := call.Arg(0).Unparen(), call.Parent()
	if !program.IsNamed(writer.Type(), "strings.Builder", "bytes.Buffer") || !statement.IsListed() || call.IsDelayed() ||
		!program.Is[*ast.ExprStmt](statement) && (len(statement.Targets()) == 0 || !statement.Targets().Every(program.Node.IsBlank)) {
		return nil
	} else if writer.Op() == token.AND {
		writer = writer.X()
	}
	p.Propose("do without %s", call.Name)
	terms, certain := call.Terms(p.Import)
	// Each operand is now evaluated after the writes before it, so it must not see them, and they must not outlast its panic.
	// A builder never writes over what it has held, but a buffer does.
	v := writer.Variable()
	isApart := func(n program.Node) bool { return !program.IsNamed(writer.Type(), "bytes.Buffer") || v.IsApartFrom(n) }
	isOwn := v.Is(types.LocalVar) && !program.IsPointer(v.Type()) && v.Owner() == call.Func() && !v.Owner().HasDefer() && v.AddressFlow().Avoids(program.Stored).IsYes()
	isReady := func(n program.Node) bool {
		return !program.IsBytes(n.Type()) && (n.IsSettled() && n.Avoids(program.Panics).IsYes() || isOwn && n.IsInert() && isApart(n) && len(v.AddressFlow().Within(n).Aliases()) == 0)
	}
	if certain.IsYes() && (len(terms) == 0 || !writer.IsInert() || writer.All().Any(program.Is[*ast.CallExpr]) || !call.Operands().Every(isReady)) {
		return errors.New("an argument might see or interrupt the writes that would come before it")
	}
	var writes []string
	for _, term := range terms {
		if writes = append(writes, writer.Operand()+".WriteString("+term.Code+")"); program.IsString(term.Operand.Type()) && !isApart(term.Operand) {
			certain = certain.And(term.Operand.HasOwnBytes())
		}
	}
	p.Replace(statement, strings.Join(writes, "\n"))
	return certain.And(writer.IsPortable()).Err()
}

// printDirectly turns w.Write([]byte(fmt.Sprintf(…))) into fmt.Fprintf(w, …), which also calls Write exactly once.
func printDirectly(p *patch.Patch, call program.Call) error {
	sprint, isMemory := call.Arg(0).Converted().Call(), call.Is("strings.(*Builder).WriteString", "bytes.(*Buffer).WriteString") && !call.Fun().IsPromoted()
	if isMemory {
		sprint = call.Arg(0).Call()
	}
	receiver := call.Receiver()
	if !isSprint(sprint) || !isMemory && !call.Has(library.Writes) || !receiver.Exists() || len(call.Args()) != 1 || !sprint.Arg(0).Exists() || program.IsTuple(sprint.Arg(0).Type()) {
		return nil
	}
	fprint, writer, isAddressed := "Fp"+strings.TrimPrefix(sprint.Name, "fmt.Sp"), receiver.Operand(), receiver.Address() == call.Fun()
	if p.Propose("format straight into %s, with fmt.%s", receiver, fprint); isAddressed {
		writer = "&" + writer
	}
	isPlain := func(arg program.Node) bool { return arg.IsInert() && arg.PrintsPlainly().IsYes() }
	switch {
	case call.IsDelayed():
		return errors.New("the text is made now and written later")
	case !isAddressed && !program.IsPointer(receiver.Type()) && !program.IsInterface(receiver.Type()):
		return errors.New("the writer is a value, which would be copied at another moment")
	case !receiver.IsSettled() && (!isAddressed || !program.Is[*ast.Ident](receiver)) && (!receiver.IsInert() || !sprint.Args().Every(isPlain)):
		return fmt.Errorf("formatting the arguments might change %s", receiver)
	}
	same := call.Fun().IsPortable()
	if !isMemory {
		same = same.And(call.AllowsFprint())
	}
	syntax := program.As[*ast.CallExpr](sprint.Node)
	p.Splice(call.Pos(), syntax.Lparen+1, fmt.Sprintf("%s.%s(%s, ", p.Import("fmt"), fprint, writer))
	p.Splice(syntax.Rparen, call.End(), ")")
	return same.Err()
}
