// Package live profiles running servers through net/http/pprof, and stores load runs.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/program/evidence"
	"github.com/hone/hone/internal/sys/source"
)

// Options say what to profile.
type Options struct {
	capture.Options
	Remote    remote.Options
	Addresses []*url.URL
	// Seconds is the length of the window; 0 takes it from the URL, or else is 10.
	Seconds int
	Kinds   []string
	// ForceGC has the server collect garbage before each heap profile.
	ForceGC bool
	// Load, if not nil, is sent first without and then with profiling.
	Load *load.Options

	Limit      int64
	SourcePath []string
}

const usualSeconds = 10

// InstanceLabel tells the samples of several servers apart.
const InstanceLabel = "instance"

type job struct {
	Options
	client    *remote.Client
	generator *load.Generator
}

// requests returns how many of hone's requests have been answered so far.
func (j *job) requests() int64 {
	if j.generator == nil {
		return 0
	}
	return j.generator.Completed()
}

// Attach profiles the servers over one window, and stores the run. The error can come
// with a run: one or more of the servers failed, and the run holds what was gathered.
func Attach(ctx context.Context, options Options) (*store.Run, error) {
	client, err := remote.NewClient(options.Remote, options.Limit)
	if err != nil {
		return nil, err
	}
	// After Ctrl-C, what was gathered is still explained.
	recording, err := capture.Begin(context.WithoutCancel(ctx), "attach", options.Options)
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	j := &job{Options: options, client: client}
	instances, unreachable := j.reachAll(ctx)
	if len(instances) == 0 {
		return nil, cmp.Or(ctx.Err(), errors.Join(unreachable...))
	}
	target := run.Target{Name: instances[0].name, Per: run.PerTotal, Status: run.StatusOK, Measured: map[string]float64{}}
	if len(instances) > 1 {
		target.Name += fmt.Sprintf(" and %d more", len(instances)-1)
	}
	if err := j.startLoad(ctx, instances, &target); err != nil {
		return nil, err
	}
	j.Progress("profiling", time.Duration(j.Seconds)*time.Second)
	began := time.Now()
	var group sync.WaitGroup
	for _, in := range instances {
		group.Go(func() { in.record(ctx) })
		if j.Load == nil && j.Traces(in.server.Named == "trace") {
			group.Go(func() { in.fetchTrace(ctx, j.Seconds) })
		}
	}
	group.Wait()
	target.Measured[run.UnitReal] = float64(time.Since(began))
	if j.generator != nil {
		j.generator.Stop()
	}

	problems := unreachable
	for _, err := range unreachable {
		target.Warnings = append(target.Warnings, fmt.Sprintf("One server is left out: %v.", err))
	}
	for _, in := range instances {
		in.readTrace()
		target.Warnings = append(target.Warnings, in.warnings...)
		if in.gone != nil && !errors.Is(in.gone, context.Canceled) {
			problems = append(problems, in.gone)
		}
	}
	finder := source.NewFinder(j.Dir, j.SourcePath)
	checkout := evidence.NewCheckout(recording.Context(), finder)
	defer checkout.Close()
	recording.UseCheckout(finder, checkout)
	if err := j.addProfiles(recording, checkout, instances, &target); err != nil {
		return nil, err
	}
	if len(target.Profiles) == 0 && target.Load == nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("no profile could be taken: %s", append(target.Warnings, "none was asked for")[0]))
	}
	recording.Run.Incomplete = len(problems) > 0 || ctx.Err() != nil
	recording.Variant().NoteInput(run.InputWindow, strconv.Itoa(j.Seconds))
	recording.Variant().NoteInput(run.InputRequest, j.Load.Details()...)
	recording.AddTarget(target)
	stored, err := recording.Commit()
	return stored, errors.Join(append(problems, err)...)
}

func (j *job) reachAll(ctx context.Context) (instances []*instance, unreachable []error) {
	j.Progress("connecting", 0)
	all, errs := make([]*instance, len(j.Addresses)), make([]error, len(j.Addresses))
	var group sync.WaitGroup
	for i, address := range j.Addresses {
		server := remote.ServerAt(address)
		if seconds, err := strconv.Atoi(server.Seconds); err == nil && j.Seconds == 0 {
			j.Seconds = max(seconds, 0)
		}
		all[i] = &instance{job: j, server: server, name: address.Host + server.Prefix, before: map[string]*profile.Profile{}, gathered: map[slot]*gathered{}}
		group.Go(func() { errs[i] = all[i].reach(ctx) })
	}
	group.Wait()
	j.Seconds = cmp.Or(j.Seconds, usualSeconds)
	for i, in := range all {
		if errs[i] != nil {
			unreachable = append(unreachable, errs[i])
		} else if !slices.ContainsFunc(instances, func(other *instance) bool { return other.server.Base.String() == in.server.Base.String() }) {
			instances = append(instances, in)
		}
	}
	return instances, unreachable
}

// startLoad measures with profiling off, and then leaves traffic running for the profiles.
func (j *job) startLoad(ctx context.Context, instances []*instance, target *run.Target) (err error) {
	if j.Load == nil {
		return nil
	}
	window := time.Duration(j.Seconds) * time.Second
	options := *j.Load
	options.Duration = cmp.Or(options.Duration, window)
	j.Progress("measuring, with profiling off", options.Duration+window)
	if target.Load, err = load.Run(ctx, options); err != nil {
		return err
	}
	if target.Load.Requests == 0 {
		return cmp.Or(ctx.Err(), fmt.Errorf("the load got no response: %s", target.Load.WhyNoResponse()))
	}
	target.Measured = target.Load.Values()
	target.Samples = []run.Sample{{Iterations: target.Load.Requests, Values: maps.Clone(target.Measured)}}
	if j.Traces(true) && ctx.Err() == nil {
		j.traceUnderLoad(ctx, instances, options, target.Load)
	}
	// It is stopped when the profiles are in; this is only a bound.
	options.Duration = 3*window + 8*j.Remote.Timeout
	if j.generator, err = load.Start(ctx, options); err != nil && ctx.Err() == nil {
		target.Warnings = append(target.Warnings, fmt.Sprintf("The profiles were taken without load: %v.", err))
	}
	return nil
}

var slots = []slot{
	{run.ProfileCPU, run.RoleWindow}, {run.ProfileHeap, run.RoleWindow}, {run.ProfileHeap, run.RoleEnd}, {run.ProfileHeap, run.RoleStart},
	{run.ProfileBlock, run.RoleWindow}, {run.ProfileMutex, run.RoleWindow}, {run.ProfileGoroutine, run.RoleEnd}, {run.ProfileGoroutine, run.RoleStart},
	{run.ProfileWall, run.RoleWindow},
}

func (j *job) addProfiles(recording *capture.Recording, checkout *evidence.Checkout, instances []*instance, target *run.Target) error {
	merged := map[slot]*gathered{}
	perRequest := j.generator != nil
	for _, s := range slots {
		g, err := mergeSlot(instances, s)
		if err != nil {
			return err
		} else if g != nil {
			merged[s] = g
			checkout.Add(g.profile)
			perRequest = perRequest && (s.role != run.RoleWindow || g.requests > 0)
		}
	}
	if perRequest {
		target.Per = run.PerRequest
	}
	for _, s := range slots {
		g := merged[s]
		if g == nil {
			continue
		}
		artifact := run.Artifact{Kind: s.kind, Role: s.role, Divisor: 1, Rate: max(g.profile.Period, 1)}
		artifact.Complete = !slices.ContainsFunc(instances, func(in *instance) bool { return in.gone != nil || in.gathered[s] == nil })
		if perRequest && s.role == run.RoleWindow {
			artifact.Divisor = float64(g.requests)
		}
		measure(target, s, g.profile, artifact.Divisor)
		local := g.profile.WithFiles(checkout.Local)
		checkout.Add(local)
		if err := recording.AddProfile(target, artifact, local); err != nil {
			return err
		}
	}
	target.Warnings = append(target.Warnings, checkout.Doubts...)
	return nil
}

// mergeSlot adds up one profile of every instance, labelled by instance. It is nil if none has it.
func mergeSlot(instances []*instance, s slot) (*gathered, error) {
	var profiles []*profile.Profile
	var requests int64
	for _, in := range instances {
		if g := in.gathered[s]; g != nil {
			profiles = append(profiles, g.profile.Labelled(InstanceLabel, func(int) string { return in.name }))
			requests = max(requests, g.requests)
		}
	}
	if len(profiles) == 0 {
		return nil, nil
	}
	merged, err := profile.Merge(profiles...)
	if err == nil && merged.Wall != nil && merged.Wall.Unit.IsRequest() {
		requests = int64(merged.Wall.Count)
	}
	return &gathered{merged, requests}, err
}

// measure takes the headline figures from a profile.
func measure(target *run.Target, s slot, p *profile.Profile, divisor float64) {
	set := func(metric, total, perRequest string) {
		if index := p.MetricIndex(metric); index >= 0 && target.Per == run.PerRequest && perRequest != "" {
			target.Measured[perRequest] = p.Total(index) / divisor
		} else if index >= 0 {
			target.Measured[total] = p.Total(index)
		}
	}
	set("cpu", run.UnitCPUTime, run.UnitRequestCPU)
	set("alloc_space", run.UnitAllocated, run.UnitRequestBytes)
	set("alloc_objects", run.UnitObjects, run.UnitRequestObjects)
	if s.role == run.RoleEnd {
		set("goroutine", run.UnitGoroutines, "")
		set("inuse_space", run.UnitLiveHeap, "")
	}
	if share, ok := p.CollectionShare(); ok {
		target.Measured[run.UnitGCShare] = share
	}
}

// Load sends traffic and stores the outcome as a run. A failure to store it comes with the outcome.
func Load(ctx context.Context, options capture.Options, traffic load.Options) (*run.Load, *store.Run, error) {
	recording, err := capture.Begin(ctx, "load", options)
	if err != nil {
		return nil, nil, err
	}
	defer recording.Close()
	options.Progress("sending load", traffic.Duration)
	outcome, err := load.Run(ctx, traffic)
	if err != nil || outcome.Requests == 0 {
		return outcome, nil, err
	}
	recording.Run.Variants[0].Foreign = true
	recording.Variant().NoteInput(run.InputRequest, traffic.Details()...)
	recording.AddTarget(run.Target{
		Name: outcome.Method + " " + outcome.URL, Per: run.PerRequest, Status: run.StatusOK, Load: outcome, Measured: outcome.Values(),
		Samples: []run.Sample{{Iterations: outcome.Requests, Values: outcome.Values()}},
	})
	stored, err := recording.Commit()
	return outcome, stored, err
}
