// Package behaviour runs the old and the new version of each changed function on the same inputs, and compares all that a
// caller could see. docs/check.md gives the method.
package behaviour

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hone/hone/internal/measure/calls"
	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Options say what to compare.
type Options struct {
	// Old builds the code as it was. Tests has the new code's go command and the packages, and chooses the tests that give inputs.
	Old   *toolchain.Go
	Tests suite.Suite
	// Bench chooses the benchmarks that give inputs.
	Bench string
	Seed  uint64
	// OnlyReal keeps to the inputs that those pass, for a change that is known to be wrong on others.
	OnlyReal bool
	// Each is about how long a function's calls may take. Where many have changed, each gets less.
	Each     time.Duration
	Progress capture.Progress

	// isUnhurried makes the fewest batches whatever the time, so that a test's inputs do not depend on the machine's load.
	isUnhurried bool
}

type job struct {
	Options
	Report
	*change
	// marks are the changed statements, and reached those that a compared call ran.
	marks     program.Nodes
	reached   map[int]bool
	root      string
	functions map[*program.Package][]callable
}

// Compare changes no file. The new code must build.
func Compare(ctx context.Context, options Options) (*Report, error) {
	j := &job{Options: options, reached: map[int]bool{}, functions: map[*program.Package][]callable{}}
	j.Report = Report{Same: []Same{}, Different: []Difference{}, Skipped: []Skip{}}
	j.root = filepath.ToSlash(cmp.Or(source.ModuleRoot(j.Tests.Go.Dir), j.Tests.Go.Dir))
	j.Progress("finding the functions that changed", 0)
	var err error
	if j.change, err = readChange(ctx, j.Old, j.Tests.Go, j.Tests.Packages); err != nil {
		return nil, err
	}
	subjects := j.subjects()
	if len(subjects) == 0 {
		return &j.Report, nil
	}
	j.marks = j.statements()
	recorded, err := j.record(ctx, subjects)
	if err != nil {
		return nil, err
	}
	for _, s := range subjects {
		j.allowRecorded(s, recorded)
	}
	const inAll = time.Minute
	j.Each = min(j.Each, inAll/time.Duration(len(subjects)))
	var agreed []*trial
	for _, p := range j.after.model.OwnPackages() {
		trials, err := j.compareIn(ctx, slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.pkg != p }), recorded)
		if err != nil {
			return nil, err
		}
		agreed = append(agreed, trials...)
	}
	for _, t := range agreed {
		t.same.Unreached = j.unreached(t.subject, agreed)
		j.Same = append(j.Same, t.same)
	}
	return &j.Report, nil
}

// record runs the new code, whose values have all the fields that it has added.
func (j *job) record(ctx context.Context, subjects []*subject) (map[string][]honecall.Call, error) {
	functions := map[string]program.Func{}
	for _, s := range subjects {
		for _, c := range s.callables() {
			if fn := (program.Func{Node: c.decl}); fn.Body().Exists() && c.signature.Params().Len() > 0 {
				functions[c.name] = fn
			}
		}
	}
	if len(functions) == 0 {
		return nil, nil
	}
	const longest = 2 * time.Minute
	j.Progress("recording what the tests pass to them", 0)
	tests := j.Tests
	tests.Graph, tests.Count, tests.Echo, tests.Timeout = j.after.graph, 1, nil, min(cmp.Or(tests.Timeout, longest), longest)
	return calls.Record(ctx, tests, j.Bench, functions)
}

// compareIn tries the subjects of one package, and returns those that agreed.
func (j *job) compareIn(ctx context.Context, subjects []*subject, recorded map[string][]honecall.Call) (agreed []*trial, err error) {
	if len(subjects) == 0 {
		return nil, nil
	}
	j.Progress("building both versions of "+subjects[0].pkg.Path, 0)
	before, after, trouble := j.drivers(ctx, subjects)
	// A function that differs by itself would put the blame on each that has it as a peer. One that it may have done so to is tried again, last.
	queue, differsAlone := slices.Clone(subjects), map[string]bool{}
	for i := 0; i < len(queue); i++ {
		s := queue[i]
		s.peers = slices.DeleteFunc(s.peers, func(c callable) bool { return differsAlone[c.name] })
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if trouble != nil {
			j.skip(s.name, s.decl, "hone could not build a program that calls it: "+strings.Join(strings.Fields(trouble.Error()), " "))
			continue
		}
		j.Progress("comparing "+s.name, 0)
		t := newTrial(j, s, before, after, recorded)
		difference, err := t.run(ctx)
		if why, isSkipped := errors.AsType[skipped](err); isSkipped {
			j.skip(s.name, s.decl, string(why))
		} else if err != nil {
			return nil, err
		} else if difference != nil && slices.ContainsFunc(subjects[min(i+1, len(subjects)):], func(later *subject) bool { return t.involved[later.name] }) {
			queue = append(queue, s)
		} else if difference != nil {
			differsAlone[s.name] = len(t.involved) == 1 && t.involved[s.name]
			j.Different = append(j.Different, *difference)
		} else {
			agreed = append(agreed, t)
		}
	}
	return agreed, nil
}

func (j *job) drivers(ctx context.Context, subjects []*subject) (before, after *calls.Driver, err error) {
	p, table := subjects[0].pkg, calls.Table{Funcs: map[string]string{}, Errors: j.errorVariables(subjects[0].pkg)}
	for _, s := range subjects {
		for _, c := range s.callables() {
			table.Funcs[c.name] = c.code
		}
		for _, name := range slices.Sorted(maps.Keys(s.allowed)) {
			if !slices.Contains(table.Types, s.allowed[name]) {
				table.Types = append(table.Types, s.allowed[name])
			}
		}
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		before, err = calls.Build(ctx, j.before.g, j.before.graph, j.before.listed(p.Path), table, nil)
		return err
	})
	marked := calls.Mark(j.marks)
	group.Go(func() (err error) {
		after, err = calls.Build(ctx, j.after.g, j.after.graph, j.after.listed(p.Path), table, marked)
		return err
	})
	err = group.Wait()
	return before, after, err
}

// skipped is why a function cannot be compared.
type skipped string

func (s skipped) Error() string { return string(s) }

func skipf(format string, args ...any) error { return skipped(fmt.Sprintf(format, args...)) }

func (j *job) skip(name string, decl program.Node, reason string) {
	j.Skipped = append(j.Skipped, Skip{Subject{name, j.placeOf(decl)}, reason})
}

func (j *job) placeOf(n program.Node) Place {
	return Place{source.Shorten(n.File().Name, j.root, "", ""), n.FirstLine(), n.File().Name}
}

// unreached leaves to each function that was compared its own lines.
func (j *job) unreached(s *subject, agreed []*trial) []Place {
	places := []Place{}
	for i, statement := range j.marks {
		home, place := statement.Top(), j.placeOf(statement)
		differs := slices.ContainsFunc(j.Different, func(d Difference) bool { return d.Place == j.placeOf(home) })
		isOthers := home != s.decl && (differs || !s.reach.Has(home) || slices.ContainsFunc(agreed, func(t *trial) bool { return t.decl == home }))
		if !j.reached[i] && !isOthers && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}
