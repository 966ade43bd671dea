// Package counter replaces a mutex that guards one integer, and nothing else, with an atomic.
package counter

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

// Rule is the rewrite atomic.
var Rule = patch.Rule{
	Name: "atomic", Apply: apply, SavesWork: true,
	Kinds: []finding.Kind{finding.LockContention, finding.HotSpot},
}

var atomics = map[types.BasicKind]string{
	types.Int: "Int64", types.Int64: "Int64", types.Int32: "Int32", types.Uint: "Uint64", types.Uint64: "Uint64", types.Uint32: "Uint32",
}

func apply(p *patch.Patch, n program.Node) error {
	call := n.Call()
	mutex, _ := call.Mutex()
	if call.Node != n || !mutex.Definition().IsOwn() || !program.IsNamed(mutex.Type(), "sync.Mutex", "sync.RWMutex") {
		return nil
	}
	p.Propose("replace %s with an atomic", mutex.Name())
	p.Subject = mutex.Definition()
	counter, only := call.Counter()
	if !only.IsYes() {
		return only.Err()
	}
	guarded := counter.Guarded
	structOf := func(v program.Variable) program.Node {
		return v.Definition().Around().First(program.Is[*ast.StructType])
	}
	switch {
	case structOf(guarded) != structOf(mutex):
		return fmt.Errorf("it is not declared together with %s", guarded.Name())
	case atomicOf(guarded) == "":
		return fmt.Errorf("there is no atomic %s", guarded.Type())
	case !p.Since("go1.19"):
		return errors.New("the atomic types need go 1.19 in go.mod")
	}
	for _, step := range counter.Steps {
		p.Remove(step.Lock.Parent())
		p.Remove(step.Unlock.Parent())
		if step.Read.Exists() && step.Write.Exists() {
			p.Remove(step.Write)
		}
		p.Replace(cmp.Or(step.Read, step.Write), operation(step, guarded))
	}
	// Reads that take no lock, such as one after the goroutines have ended.
	for _, use := range guarded.Uses() {
		if slices.ContainsFunc(counter.Steps, func(step program.AtomicStep) bool { return step.Write.Contains(use) || step.Read.Contains(use) }) {
			continue
		}
		// A call has a fixed place in the order of evaluation, which a read has not.
		if read := use.Whole(); use.IsWritten() || use.IsAddressed() || use.IsIn(edge.KeyValueExpr_Key) || !read.MayMove(read).IsYes() {
			return fmt.Errorf("line %d also uses %s without the lock", use.FirstLine(), guarded.Name())
		}
		p.Replace(use.Whole(), operation(program.AtomicStep{Read: use.Whole()}, guarded))
	}
	return cmp.Or(guarded.IsNeverBoxed().And(guarded.Uses()[0].Whole().IsPortable()).Err(),
		redeclare(p, guarded, p.ImportAt(guarded.Definition(), "sync/atomic")+"."+atomicOf(guarded)), redeclare(p, mutex, ""))
}

func atomicOf(v program.Variable) string { return atomics[v.Type().Underlying().(*types.Basic).Kind()] }

// operation returns the call that does a step's write, as an expression with the value that its read saw.
func operation(step program.AtomicStep, guarded program.Variable) string {
	own, wide := guarded.Type().Underlying().String(), strings.ToLower(atomicOf(guarded))
	convert := func(to, text string) string {
		if own == wide {
			return text
		}
		return to + "(" + text + ")"
	}
	amount := cmp.Or(step.Operand.Text(), "1")
	if step.Operand.All().Any(program.Is[*ast.Ident]) {
		amount = convert(wide, amount)
	}
	grouped, delta, undo := amount, amount, " - "
	if strings.ContainsAny(amount, " +-*/%&|^<>") {
		grouped = "(" + amount + ")"
	}
	if step.Operator == token.DEC || step.Operator == token.SUB_ASSIGN {
		if delta, undo = "-"+grouped, " + "; program.Has(guarded.Type(), types.IsUnsigned) {
			delta = fmt.Sprintf("^%s(%s - 1)", wide, grouped)
		}
	}
	target := step.Target.Text()
	switch {
	case !step.Write.Exists():
		return convert(own, step.Read.Text()+".Load()")
	case step.Operator == token.ASSIGN && !step.Read.Exists():
		return target + ".Store(" + amount + ")"
	case step.Operator == token.ASSIGN:
		return convert(own, target+".Swap("+amount+")")
	case !step.Read.Exists():
		return target + ".Add(" + delta + ")"
	case step.Read.Pos() > step.Write.Pos():
		return convert(own, target+".Add("+delta+")")
	case own == wide && program.Is[ast.Expr](step.Read.Parent()):
		return "(" + target + ".Add(" + delta + ")" + undo + grouped + ")"
	}
	return convert(own, target+".Add("+delta+")"+undo+grouped)
}

// redeclare gives a variable or field another type, or removes it if that is empty.
func redeclare(p *patch.Patch, v program.Variable, typ string) error {
	d, spec := v.Declaration(), v.Definition().Around().First(func(n program.Node) bool { return program.Is[*ast.Field](n) || len(n.Targets()) > 0 })
	switch {
	case d.Value.Exists() && !d.Value.IsZero(), program.Is[*ast.AssignStmt](spec) && !d.IsAlone:
		return fmt.Errorf("%s does not start as zero, in a statement of its own", v.Name())
	case len(spec.Children(edge.Field_Names, edge.ValueSpec_Names)) > 1:
		return fmt.Errorf("%s is declared together with others", v.Name())
	case typ == "" && d.Statement.Exists() && len(spec.Parent().Children(edge.GenDecl_Specs)) < 2:
		p.Remove(d.Statement)
	case typ == "":
		p.Remove(spec)
	case v.IsField():
		p.Replace(d.Type, typ)
	case program.Is[*ast.AssignStmt](spec):
		p.Replace(spec, "var "+v.Name()+" "+typ)
	default:
		p.Edits = append(p.Edits, patch.Edit{In: spec, From: v.Definition().End(), To: spec.End(), Text: " " + typ})
	}
	return nil
}
