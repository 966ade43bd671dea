package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program/library"
)

// wholeProcess are the functions that change or measure the process, and so cannot run beside other tests.
var wholeProcess = strings.Fields(`testing.(*T).Setenv testing.(*T).Chdir testing.(*common).Setenv testing.(*common).Chdir testing.TB.Setenv testing.TB.Chdir
	testing.AllocsPerRun testing.Benchmark os.Setenv os.Unsetenv os.Clearenv os.Chdir os.(*File).Chdir syscall.Setenv syscall.Unsetenv syscall.Chdir syscall.Umask
	syscall.Setrlimit syscall.Kill os/signal.* runtime.NumGoroutine runtime.ReadMemStats runtime.Set* runtime/debug.Set* runtime/pprof.* runtime/trace.Start
	log.Set* log/slog.Set* flag.Set flag.Parse math/rand.Seed net/http.Handle net/http.HandleFunc expvar.Publish expvar.New* database/sql.Register
	-runtime.SetFinalizer -runtime/pprof.Do -runtime/pprof.Labels -runtime/pprof.WithLabels`)

// sharedWriters are the methods that change a value which is made for sharing.
var sharedWriters = strings.Fields(`sync/atomic.** sync.(*Map).* -sync/atomic.Load* -sync.(*Map).Load -sync.(*Map).Range`)

// MayRunBesideOthers asks whether a test's code, with all of the user's that it may call, leaves the process and the package variables alone.
// It does not see files, ports or the order of tests.
func (n Node) MayRunBesideOthers() Answer {
	instructions, known := n.instructions()
	if !known {
		return n.unsure("hone does not have the types of this code")
	}
	s := &sharing{model: n.file.model, seen: map[*ssa.Function]bool{}}
	return Each(instructions, s.of)
}

type sharing struct {
	model *Model
	seen  map[*ssa.Function]bool
}

func (s *sharing) of(instruction ssa.Instruction) Answer {
	s.model.guard.step()
	answer := yes
	switch i := instruction.(type) {
	case *ssa.DebugRef:
		return yes
	case *ssa.Store:
		answer = s.ofWrite(i, i.Addr)
	case *ssa.MapUpdate:
		answer = s.ofWrite(i, i.Map)
	case ssa.CallInstruction:
		answer = s.ofCall(i)
	}
	// A function that is handed on may be called, unless it is to run only once.
	for _, operand := range instruction.Operands(nil) {
		if fn, ok := (*operand).(*ssa.Function); ok && !isForOnce(instruction) {
			if call, isCall := instruction.(ssa.CallInstruction); !isCall || operand != &call.Common().Value {
				answer = answer.And(s.ofBody(s.model.calleeOf(&ssa.CallCommon{Value: fn}).body))
			}
		}
	}
	return answer
}

func isForOnce(instruction ssa.Instruction) bool {
	if closure, ok := instruction.(*ssa.MakeClosure); ok {
		return slices.ContainsFunc(*closure.Referrers(), isForOnce)
	}
	call, ok := instruction.(*ssa.Call)
	return ok && call.Call.StaticCallee() != nil && call.Call.StaticCallee().String() == "(*sync.Once).Do"
}

func (s *sharing) ofBody(fn *ssa.Function) Answer {
	if fn == nil || s.seen[fn] {
		return yes
	}
	s.seen[fn] = true
	return Each(fn.Blocks, func(block *ssa.BasicBlock) Answer { return Each(block.Instrs, s.of) })
}

func (s *sharing) ofWrite(at ssa.Instruction, to ssa.Value) Answer {
	if !isShared(to) {
		return yes
	}
	return s.model.nodeOf(at).no("this changes a package variable")
}

func (s *sharing) ofCall(instruction ssa.CallInstruction) Answer {
	common, at := instruction.Common(), s.model.nodeOf(instruction)
	if name := builtinOf(common); slices.Contains([]string{"copy", "clear", "delete", "close"}, name) {
		return s.ofWrite(instruction, common.Args[0])
	} else if name != "" {
		return yes
	}
	target, name := s.model.calleeOf(common), ""
	if target.object != nil {
		name = nameOf(target.object)
	}
	isOnShared := slices.ContainsFunc(target.operands, func(v ssa.Value) bool { return isShared(v) && !IsPlain(v.Type()) })
	switch {
	case library.Matches(name, wholeProcess...), name == "runtime.GOMAXPROCS" && !at.Around().First(Is[*ast.CallExpr]).Call().Arg(0).IsZero():
		return at.no("this calls %s, which concerns the whole process", strings.NewReplacer("testing.(*T)", "t", "testing.(*common)", "t", "testing.TB", "t").Replace(name))
	case len(target.operands) > 0 && isShared(target.operands[0]) && !strings.HasSuffix(name, ".Load") &&
		(library.Matches(name, sharedWriters...) || traitsOf(target.object).Has(library.Changes)):
		return at.no("this changes a package variable")
	case target.body != nil && isOnShared && s.changesOperand(target):
		return at.no("%s changes what a package variable holds", symbol.Brief(name))
	case target.body != nil:
		return s.ofBody(target.body)
	case common.IsInvoke():
		return Each(at.file.packageCode().implementing(common.Method), s.ofBody)
	case target.object == nil && isShared(common.Value):
		return at.unsure("hone cannot see which function this is")
	case target.object != nil && !isStandard(target.object) && isOnShared:
		return at.unsure("hone cannot see what %s changes", symbol.Brief(name))
	}
	return yes
}

func (f *File) packageCode() *code {
	if f == nil {
		return &code{}
	}
	return f.Package().ssa()
}

// changesOperand reports whether a function writes through a parameter that is given shared storage.
func (s *sharing) changesOperand(target callee) bool {
	for i, operand := range target.operands {
		if isShared(operand) && i < len(target.body.Params) && s.writesThrough(target.body.Params[i], map[*ssa.Parameter]bool{}) {
			return true
		}
	}
	return false
}

func (s *sharing) writesThrough(param *ssa.Parameter, seen map[*ssa.Parameter]bool) bool {
	if seen[param] || IsPlain(param.Type()) {
		return false
	}
	seen[param] = true
	isFrom := func(v ssa.Value) bool { return originOf(v) == param }
	for _, block := range param.Parent().Blocks {
		for _, instruction := range block.Instrs {
			switch i := instruction.(type) {
			case *ssa.Store:
				if isFrom(i.Addr) {
					return true
				}
			case *ssa.MapUpdate:
				if isFrom(i.Map) {
					return true
				}
			case ssa.CallInstruction:
				target := s.model.calleeOf(i.Common())
				for n, operand := range target.operands {
					switch {
					case !isFrom(operand):
					case target.body != nil && n < len(target.body.Params):
						if s.writesThrough(target.body.Params[n], seen) {
							return true
						}
					case n == 0 && slices.Contains([]string{"copy", "clear", "delete"}, builtinOf(i.Common())),
						n == 0 && target.object != nil && target.object.Name() != "Load" && library.Matches(nameOf(target.object), sharedWriters...):
						return true
					}
				}
			}
		}
	}
	return false
}

// SubtestsStandAlone returns a test's one call of t.Run, and asks whether its subtests could go on after the test function has returned, side by side.
func (f Func) SubtestsStandAlone() (Call, Answer) {
	runs := slices.DeleteFunc(f.All().Calls(), func(c Call) bool { return !c.Is("testing.(*T).Run") })
	if len(runs) != 1 || !Is[*ast.FuncLit](runs[0].Arg(1)) || len(runs[0].Loops()) == 0 || runs[0].Func() != f {
		return Call{}, f.unsure("its subtests are not those of one table")
	}
	run, loops := runs[0], runs[0].Loops()
	body, outermost := run.Arg(1), loops[len(loops)-1]
	switch deferred := f.All().First(func(n Node) bool { return Is[*ast.DeferStmt](n) && n.Func() == f }); {
	case deferred.Exists():
		return run, deferred.no("this would run before the subtests")
	case f.Body().Statements().Last() != outermost.Node, run.Statement().Sibling(1).Exists(), !run.IsIn(edge.ExprStmt_X):
		return run, run.no("what follows this would run before the subtests")
	case !f.file.Package().Since("go1.22"):
		return run, run.no("before Go 1.22 the subtests would share the loop's variables")
	}
	return run, Each(body.All().Where(Is[*ast.Ident]), func(n Node) Answer {
		switch v := n.Variable(); {
		case !v.IsLocal() || body.spans(v.Pos()) || outermost.spans(v.Pos()):
			return yes
		case !v.IsFixed() || !IsPlain(v.Type()) && !IsString(v.Type()):
			return n.no("the subtests share %s", n)
		}
		return yes
	}).And(body.MayRunBesideOthers())
}

// AsSetup returns a name that is the same for the calls, in any test, that prepare the same thing. It is "" for a call whose
// operands may differ, and for one that looks like a test's subject or its last check.
func (c Call) AsSetup() string {
	if c.Callee == nil || c.IsDynamic() || c.IsDelayed() || c.Callee.Pkg() == nil || c.Callee.Pkg().Path() == "testing" {
		return ""
	}
	const opening = 3
	results := slices.Collect(c.Callee.Signature().Results().Variables())
	isHelper := IsTest(c.file.model.fset.PositionFor(c.Callee.Pos(), false).Filename) || c.Args().Any(isTestState)
	switch statement := c.Statement(); {
	case c.IsIn(edge.ExprStmt_X):
		if !isHelper || statement.Index() >= opening || !statement.Sibling(1).Exists() {
			return ""
		}
	case !slices.ContainsFunc(results, func(v *types.Var) bool {
		return !IsError(v.Type()) && !IsKind(v.Type(), types.Bool) && (isHelper || !IsBasic(v.Type()))
	}):
		return ""
	}
	name := c.Name
	for _, operand := range append(c.Args(), c.Receiver()) {
		switch {
		case !operand.Exists(), isTestState(operand), IsNamed(operand.Type(), "context.Context"):
		case operand.IsConstant():
			name += " " + operand.Constant().ExactString()
		case operand.All().Any(func(n Node) bool { return n.Variable().IsLocal() }), operand.IsInvariant().IsNo() && !isLiteralAddress(operand):
			return ""
		default:
			name += " " + operand.Text()
		}
	}
	return name
}

func isTestState(n Node) bool { return IsNamed(n.Type(), "testing.T", "testing.TB", "testing.F") }

func isLiteralAddress(n Node) bool {
	return n.Op() == token.AND && Is[*ast.CompositeLit](n.X()) && !n.X().IsInvariant().IsNo()
}
