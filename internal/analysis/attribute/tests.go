package attribute

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program"
)

// The operations that only a package's tests have.
const (
	// OpTestSetup is all beneath a call that several tests make alike, apart from sleeps. Its Callee names the Setup.
	OpTestSetup Op = "test-setup"
	// OpSerialWait is a test that runs by itself and mostly waits. Its Callee names the test. The waits are also the costs of their own lines.
	OpSerialWait Op = "serial-wait"
)

// Suite is what a ledger knows of a package's tests.
type Suite struct {
	// Setups are the repeated ones, by name.
	Setups map[string]*Setup
	// Waited is for how long each test, with its subtests, was neither running nor ready to run.
	Waited map[string]float64

	// functions has a line in each test function, and names the setup of each call in a test file.
	functions map[string]Site
	names     map[[2]profile.Call]string
}

// Setup is a call that several tests make with the same operands.
type Setup struct {
	Key
	// Function is what is called.
	Function string
	// ByTest and ByCaller divide its CPU time and its waits for input and output.
	ByTest   map[string]float64
	ByCaller map[Site]float64
	// Tests is how many bore a real part of that.
	Tests int

	// byLine divides it among the function's own lines, if that is in a test file.
	byLine map[Site]float64
}

// surveyTests comes before anything is charged.
func (a *attribution) surveyTests() {
	s := &Suite{Setups: map[string]*Setup{}, Waited: map[string]float64{}, functions: map[string]Site{}, names: map[[2]profile.Call]string{}}
	a.Suite = s
	total := 0.0
	var calls []profile.Call
	for _, p := range []*profile.Profile{a.CPU, a.Wall} {
		if p == nil {
			continue
		}
		for i, ns := range p.Values[max(p.CPUMetric(), p.MetricIndex(wall.Metric))] {
			calls = p.SourceCalls(calls, i)
			test, _, _ := p.Label(i, wall.TestLabel)
			state, _, _ := p.Label(i, wall.StateLabel)
			holder, _, _ := p.Label(i, wall.HolderLabel)
			isIO := state == string(wall.Network) || state == string(wall.Syscall) && !isSystemWork(elapsed{
				Delay: Delay{NS: float64(ns)}, state: wall.Syscall, waits: float64(p.Values[p.MetricIndex(wall.Waits)][i]), own: calls,
			})
			isWait := isIO || slices.Contains([]string{state, holder}, string(wall.Sleep)) || holder == string(wall.Network)
			if p == a.CPU || isWait {
				total += float64(ns)
			}
			if test != "" && (p == a.CPU || isIO) {
				a.addToSetups(calls, test, float64(ns))
			}
			if test != "" && isWait {
				a.addToWaited(calls, test, float64(ns))
			}
		}
	}
	maps.DeleteFunc(s.Setups, func(_ string, setup *Setup) bool { return !setup.settle(total) })
}

func (a *attribution) addToWaited(calls []profile.Call, test string, ns float64) {
	for name := test; name != ""; name = name[:max(strings.LastIndex(name, "/"), 0)] {
		a.Suite.Waited[name] += ns
	}
	for i := len(calls) - 1; i > 0; i-- {
		if top := run.TopTest(test); calls[i].Function == "testing.tRunner" && strings.HasSuffix(calls[i-1].Function, "."+top) {
			a.Suite.functions[top] = SiteOf(calls[i-1])
		}
	}
}

// setupCalls yields the frames of the innermost test that make a call which could be setup, from the outermost in.
func (a *attribution) setupCalls(calls []profile.Call) func(yield func(frame int, name string) bool) {
	return func(yield func(int, string) bool) {
		end := slices.IndexFunc(calls, func(c profile.Call) bool {
			return HasAnyPrefix(c.Function, "testing.tRunner", "testing.(*T).Run", "sync.(*Once).")
		})
		if end < 0 || calls[end].Function != "testing.tRunner" {
			return
		}
		for i := end - 1; i > 0; i-- {
			if name := a.setupName(calls[i], calls[i-1].Function); name != "" && !yield(i, name) {
				return
			}
		}
	}
}

func (a *attribution) setupName(frame profile.Call, callee string) string {
	if !program.IsTest(frame.File) {
		return ""
	}
	key := [2]profile.Call{frame, {Function: callee}}
	if _, known := a.Suite.names[key]; !known {
		a.Suite.names[key] = ""
		a.ask(func() { a.Suite.names[key] = a.Model.File(frame.File).On(frame.Line).CallOf(callee).AsSetup() })
	}
	return a.Suite.names[key]
}

func (a *attribution) addToSetups(calls []profile.Call, test string, ns float64) {
	for i, name := range a.setupCalls(calls) {
		setup := a.Suite.Setups[name]
		if setup == nil {
			setup = &Setup{Key: Key{Op: OpTestSetup, Callee: name}, Function: calls[i-1].Function, ByTest: map[string]float64{}, ByCaller: map[Site]float64{}, byLine: map[Site]float64{}}
			a.Suite.Setups[name] = setup
		}
		setup.ByTest[test] += ns
		setup.ByCaller[SiteOf(calls[i])] += ns
		if inside := calls[i-1]; program.IsTest(inside.File) && inside.Line > 0 {
			setup.byLine[SiteOf(inside)] += ns
		}
	}
}

// settle reports whether it is repeated and costly, and puts it on a line.
func (s *Setup) settle(total float64) bool {
	const fewestTests, leastShare, leastTime = 3, 0.03, float64(30 * time.Millisecond)
	// One that keeps its result costs the first test much, and the others little.
	sum, most := 0.0, slices.Max(slices.Collect(maps.Values(s.ByTest)))
	for _, ns := range s.ByTest {
		if sum += ns; ns >= most/10 {
			s.Tests++
		}
	}
	if s.Site = Costliest(s.ByCaller)[0]; len(s.byLine) > 0 {
		s.Site = Costliest(s.byLine)[0]
	}
	return s.Tests >= fewestTests && sum >= leastTime && sum >= leastShare*total && most < 0.6*sum
}

// Costliest orders lines by their costs.
func Costliest(costs map[Site]float64) []Site {
	return slices.SortedFunc(maps.Keys(costs), func(a, b Site) int { return cmp.Or(cmp.Compare(costs[b], costs[a]), a.Compare(b)) })
}

// testSetupIn returns the outermost repeated setup that a stack runs through, or nil.
func (a *attribution) testSetupIn(calls []profile.Call) *Setup {
	if a.Suite == nil || len(a.Suite.Setups) == 0 {
		return nil
	}
	for _, name := range a.setupCalls(calls) {
		if setup := a.Suite.Setups[name]; setup != nil {
			return setup
		}
	}
	return nil
}

// OnlyWaits reports whether a test ran by itself, and did little but wait. On a busy machine, using little CPU does not show that.
func (s *Suite) OnlyWaits(t run.Test) bool {
	const least, mostly, little = float64(5 * time.Millisecond), 0.7, 0.15
	wall := float64(t.WallNS)
	return !t.Parallel && t.Status == run.StatusOK && wall >= least*float64(t.Runs) && s.Waited[t.Name] >= mostly*wall &&
		(t.ChildrenNS == nil || float64(*t.ChildrenNS) <= little*wall) && (t.CPUNS == nil || float64(*t.CPUNS) <= (1-mostly)*wall)
}

func (a *attribution) serialWaits() (costs []*Cost) {
	if a.Suite == nil {
		return nil
	}
	for _, t := range a.Tests.Each {
		if site, ok := a.Suite.functions[t.Name]; ok && a.Suite.OnlyWaits(t) {
			a.ask(func() {
				if fn := a.Model.File(site.File).FuncOn(site.Line).Top(); fn.Exists() {
					site.Line = fn.FirstLine()
				}
			})
			g := a.NewCost(Key{Site: site, Op: OpSerialWait, Callee: t.Name})
			g.Blocked, costs = float64(t.WallNS), append(costs, g)
		}
	}
	return costs
}
