package program

import (
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program/library"
)

// wholeProcess are the functions that change or measure the process, and so cannot run beside other tests.
var wholeProcess = strings.Fields(`testing.(*T).Setenv testing.(*T).Chdir testing.(*common).Setenv testing.(*common).Chdir testing.TB.Setenv testing.TB.Chdir
	testing.AllocsPerRun testing.Benchmark testing/cryptotest.SetGlobalRandom os.Setenv os.Unsetenv os.Clearenv os.Chdir os.(*File).Chdir
	syscall.Setenv syscall.Unsetenv syscall.Clearenv syscall.Chdir syscall.Umask syscall.Setrlimit syscall.Kill syscall.Dup2 syscall.Dup3 os/signal.*
	runtime.NumGoroutine runtime.ReadMemStats runtime.Set* runtime/debug.Set* runtime/metrics.Read runtime/pprof.* runtime/trace.Start go.uber.org/goleak.Verify*
	log.Set* log/slog.Set* flag.* math/rand.Seed net/http.Handle net/http.HandleFunc net/rpc.Register* net/rpc.HandleHTTP mime.AddExtensionType
	expvar.Publish expvar.New* database/sql.Register
	-runtime.SetFinalizer -runtime/pprof.Do -runtime/pprof.Labels -runtime/pprof.WithLabels
	-flag.NewFlagSet -flag.Lookup -flag.Arg* -flag.NArg -flag.NFlag -flag.Parsed -flag.Visit* -flag.PrintDefaults -flag.UnquoteUsage`)

// sharedWriters change their first operand, besides those that the library's table has.
var sharedWriters = strings.Fields(`sync/atomic.** sync.(*Map).* sync.(*WaitGroup).* math/rand.(*Rand).* math/rand/v2.(*Rand).* maps.Copy maps.Insert maps.DeleteFunc
	sort.Sort sort.Stable container/heap.* container/list.(*List).* flag.(*FlagSet).* flag.Value.Set log.(*Logger).Set* log/slog.(*LevelVar).Set
	net/http.(*ServeMux).Handle net/http.(*ServeMux).HandleFunc net/http.(*Transport).RegisterProtocol net/http.Header.Set net/http.Header.Add net/http.Header.Del
	net/url.Values.Set net/url.Values.Add net/url.Values.Del expvar.(*Int).Add expvar.(*Int).Set expvar.(*Map).Add expvar.(*Map).Set
	-sync/atomic.Load* -sync.(*Map).Range -container/list.(*List).Len -container/list.(*List).Front -container/list.(*List).Back -flag.(*FlagSet).Lookup`)

// streamWriters write to their first operand, which does no harm if that is os.Stdout or the like.
var streamWriters = strings.Fields(`fmt.Fprint* io.WriteString io.Copy* io.Writer.Write`)

// madeForSharing may be given the same operands by several tests at once.
var madeForSharing = strings.Fields(`testing.** sync.** sync/atomic.** time.** context.** errors.* reflect.DeepEqual reflect.TypeOf reflect.Type.* embed.** io/fs.**
	maps.Clone maps.Equal log.New log/slog.** net/http.(*Client).* net/http.RoundTripper.* encoding/binary.** crypto/rand.*`)

// sharedGetters return a part of the process's state.
var sharedGetters = strings.Fields(`log.Default log/slog.Default flag.Lookup expvar.Get`)

func (s *sharing) ofCall(instruction ssa.CallInstruction) Answer {
	common, at := instruction.Common(), s.model.nodeOf(instruction)
	returns := func(isShared bool) {
		if call := instruction.Value(); call != nil {
			s.mark(call, call.Type(), isShared)
		}
	}
	switch builtinOf(common) {
	case "":
	case "copy", "clear", "delete", "close":
		return s.ofWrite(instruction, common.Args[0])
	case "append":
		returns(s.has(common.Args[0]))
		if part, ok := common.Args[0].(*ssa.Slice); ok && part.Max == nil {
			return s.ofWrite(instruction, part)
		}
		return yes
	default:
		return yes
	}
	target, name := s.model.calleeOf(common), ""
	if target.object != nil {
		name = nameOf(target.object)
	}
	if library.Matches(name, wholeProcess...) || name == "runtime.GOMAXPROCS" && !at.Around().First(Is[*ast.CallExpr]).Call().Arg(0).IsZero() {
		return at.no("this calls %s, which concerns the whole process", strings.NewReplacer("testing.(*T)", "t", "testing.(*common)", "t", "testing.TB", "t").Replace(name))
	}
	var bodies []*ssa.Function
	if target.body != nil {
		bodies = append(bodies, target.body)
	} else if common.IsInvoke() {
		bodies = at.file.packageCode().implementing(common.Method)
	}
	answer := Each(bodies, func(body *ssa.Function) Answer {
		answer := s.ofBody(body, target.operands...)
		returns(s.shared[sharedResult{body}])
		return answer
	})
	switch {
	case target.body != nil, len(bodies) > 0 && !isStandard(target.object):
		return answer
	case target.object == nil && (s.has(common.Value) || slices.ContainsFunc(target.operands, s.has)):
		// One that takes nothing, as from sync.OnceValue, is likely to return what it keeps.
		returns(len(target.operands) == 0)
		return at.unsure("hone cannot see which function this is")
	case target.object == nil:
		return yes
	}
	returns(library.Matches(name, sharedGetters...) || strings.HasPrefix(target.object.Name(), "Load") && slices.ContainsFunc(target.operands, s.has))
	return answer.And(s.ofLibraryCall(at, target))
}

// ofLibraryCall is for a function whose code is not the user's.
func (s *sharing) ofLibraryCall(at Node, target callee) Answer {
	if !slices.ContainsFunc(target.operands, func(v ssa.Value) bool { return s.has(v) && !isStandardStream(v) }) {
		return yes
	}
	name, traits, first := nameOf(target.object), traitsOf(target.object), target.operands[0]
	changesFirst := target.object.Name() != "Load" && library.Matches(name, sharedWriters...) || traits.Has(library.Changes) || library.Matches(name, streamWriters...)
	switch last := target.operands[len(target.operands)-1]; {
	case changesFirst && s.has(first) && !isStandardStream(first), traits.Has(library.Fills) && s.has(last):
		return at.no("%s changes what a package variable holds", symbol.Brief(name))
	case changesFirst, traits.Has(library.Borrows), library.Matches(name, madeForSharing...):
		return yes
	}
	return at.unsure("hone cannot see what %s changes", symbol.Brief(name))
}

func isStandardStream(v ssa.Value) bool {
	global, ok := originOf(v).(*ssa.Global)
	return ok && slices.Contains([]string{"os.Stdout", "os.Stderr", "io.Discard", "crypto/rand.Reader"}, global.String())
}

func (f *File) packageCode() *code {
	if f == nil {
		return &code{}
	}
	return f.Package().ssa()
}
