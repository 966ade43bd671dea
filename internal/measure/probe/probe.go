// Package probe puts counters into the hot code of a build, and reads what they saw. docs/counts.md gives the method.
package probe

import (
	"cmp"
	"embed"
	"go/types"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/measure/patch"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/toolchain"
)

//go:embed _agent/honeprobe/*.go
var agentFiles embed.FS

const (
	// A function gets probes if hotFunction of the time is beneath it, and the operands of a call if hotLine is.
	hotFunction, hotLine = 0.01, 0.005
	// Below neededShare no finding stands, so an earlier choice will do without it.
	neededShare   = 0.025
	mostFunctions = 100
	// mostProbes is the agent's.
	mostProbes = 1 << 16
)

// Set is the probes of one build.
type Set struct {
	model    *program.Model
	chosen   []program.Func
	hotLines map[program.Place]bool
	// needed and neededLines are the hottest of those.
	needed      []program.Func
	neededLines []program.Place

	files map[*program.File]*text
	sites []*site
	// used counts the agent's probes, of which a site may have several.
	used int
}

// NewSet returns one with no probes.
func NewSet(model *program.Model) *Set {
	return &Set{model: model, hotLines: map[program.Place]bool{}, files: map[*program.File]*text{}}
}

// Cover adds the user's functions that are hot in a CPU profile, which takes in their callers.
func (s *Set) Cover(cpu *profile.Profile) {
	metric := cpu.CPUMetric()
	functions, lines := map[program.Func]float64{}, map[program.Place]float64{}
	homes := map[program.Place]program.Func{}
	total := cpu.Total(metric)
	var calls []profile.Call
	for sample := range cpu.Len() {
		share := cpu.Metrics[metric].Scale(cpu.Values[metric][sample]) / total
		seenLines, seenFunctions := map[program.Place]bool{}, map[program.Func]bool{}
		calls = cpu.AppendCalls(calls[:0], sample)
		for _, call := range calls {
			line := program.Place{File: call.File, Line: call.Line}
			if seenLines[line] || !s.model.Owns(line.File) {
				continue
			}
			if _, known := homes[line]; !known {
				homes[line] = outermost(s.model.File(line.File).FuncOn(line.Line))
			}
			seenLines[line] = true
			lines[line] += share
			if fn := homes[line]; fn.Exists() && !seenFunctions[fn] {
				seenFunctions[fn] = true
				functions[fn] += share
			}
		}
	}
	for line, share := range lines {
		if share >= hotLine {
			s.hotLines[line] = true
		}
		if share >= neededShare {
			s.neededLines = append(s.neededLines, line)
		}
	}
	hot := slices.SortedFunc(maps.Keys(functions), func(a, b program.Func) int { return cmp.Or(cmp.Compare(functions[b], functions[a]), byPlace(a, b)) })
	for _, fn := range hot[:min(len(hot), mostFunctions)] {
		if functions[fn] < hotFunction {
			break
		}
		group := slices.Concat([]program.Func{fn}, gates(fn, 2), s.readers(fn))
		if s.chosen = append(s.chosen, group...); functions[fn] >= neededShare {
			s.needed = append(s.needed, group...)
		}
	}
}

func outermost(fn program.Func) program.Func {
	for fn.Func().Exists() {
		fn = fn.Func()
	}
	return fn
}

func byPlace(a, b program.Func) int {
	return cmp.Or(cmp.Compare(a.File().Name, b.File().Name), cmp.Compare(a.Pos(), b.Pos()))
}

// gates returns the short functions that a function hands text or a list to, so many calls deep. They are cheap where they drop it.
func gates(fn program.Func, depth int) (found []program.Func) {
	const short = 20
	isBuilt := func(n program.Node) bool {
		return !n.IsConstant() && (program.IsString(n.Type()) || program.IsSlice(n.Type()) || program.IsInterface(n.Type()))
	}
	for _, call := range fn.All().Calls() {
		if depth == 0 || call.Callee == nil || call.Callee.Signature().Results().Len() > 0 || !call.Args().Any(isBuilt) {
			continue
		}
		if target := call.Target(); target.IsOwn() && target.LastLine()-target.FirstLine() <= short {
			found = append(append(found, target), gates(target, depth-1)...)
		}
	}
	return found
}

// readers returns the functions that use what a method works out for a field of its receiver, if they are few. They may never run.
func (s *Set) readers(method program.Func) (found []program.Func) {
	const few = 16
	fields := method.All().Where(func(n program.Node) bool {
		return n.IsIn(edge.AssignStmt_Lhs) && n.IsField() && !n.Object().Exported() && n.X().Variable().Is(types.RecvVar)
	})
	if !fields.Any(func(n program.Node) bool {
		return s.hotLines[n.Place()] && n.Parent().Values().At(0).Call().Callee != nil
	}) {
		return nil
	}
	for _, field := range fields {
		var users []program.Func
		for _, use := range field.Uses() {
			users = append(users, outermost(use.Func()))
		}
		if users = slices.Compact(users); len(users) <= few {
			found = append(found, slices.DeleteFunc(users, func(fn program.Func) bool { return !fn.Exists() })...)
		}
	}
	return found
}

// Place returns a go command that builds with the probes, or nil if there is no place for any.
func (s *Set) Place(compiler *toolchain.Compiler) (*toolchain.Go, error) {
	// The same choice gives the same files, which the build cache then has.
	slices.SortFunc(s.chosen, byPlace)
	for _, fn := range slices.Compact(s.chosen) {
		if takesProbes(fn) && s.used+len(fn.All()) < mostProbes {
			if s.files[fn.File()] == nil {
				s.files[fn.File()] = newText(fn.File())
			}
			s.function(fn)
		}
	}
	if len(s.files) == 0 {
		return nil, nil
	}
	files, err := patch.Package(compiler.Go, agentFiles, agent, nil)
	if err != nil {
		return nil, err
	}
	for file, edited := range s.files {
		files[filepath.FromSlash(file.Name)] = edited.Bytes()
	}
	return compiler.Go.WithFilesOf(compiler.Graph, files)
}
