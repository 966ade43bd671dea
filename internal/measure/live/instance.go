package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// instance is one server process, and what has been gathered from it.
type instance struct {
	*job
	server *remote.Server
	name   string

	before   map[string]*profile.Profile
	gathered map[slot]*gathered
	warnings []string
	// behindIndex has the kinds for which the server gave its index page.
	behindIndex []string
	// gone is why the server stopped answering, if it did.
	gone  error
	trace rawTrace
}

type slot struct{ kind, role string }

// gathered is a profile, and the requests of hone's that it covers.
type gathered struct {
	profile  *profile.Profile
	requests int64
}

var cumulative = []string{run.ProfileHeap, run.ProfileBlock, run.ProfileMutex}

func (in *instance) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	if len(in.Addresses) > 1 {
		warning = in.name + ": " + warning
	}
	if !slices.Contains(in.warnings, warning) {
		in.warnings = append(in.warnings, warning)
	}
}

func (in *instance) fetch(ctx context.Context, name string, spending time.Duration, parameters ...string) (*profile.Profile, error) {
	// A heap profile is only as fresh as the last collection.
	if name == run.ProfileHeap && in.ForceGC {
		parameters = append(parameters, "gc", "1")
	}
	p, err := in.client.Profile(ctx, in.server.URL(name, parameters...), spending)
	if err != nil {
		return nil, err
	}
	return p.WithoutProfiler("net/http/pprof.", "runtime/pprof.profileWriter"), nil
}

// reach checks that the server has profiles, before any time is spent. It may
// mount only some of the handlers, and those at the prefix itself.
func (in *instance) reach(ctx context.Context) (failure error) {
	const cheapest = "threadcreate"
	paths := []string{in.server.Base.Path}
	if in.server.Prefix != "" && in.server.Prefix != paths[0] {
		paths = append(paths, in.server.Prefix)
	}
	for try, name := range slices.Compact([]string{cheapest, cmp.Or(in.server.Named, run.ProfileHeap), "profile", "trace"}) {
		for i, path := range paths {
			in.server.Base.Path = path
			_, err := in.fetch(ctx, name, time.Second, secondsFor(name)...)
			// A CPU profile that is running already shows that the handler is there.
			if err == nil || isBusy(err) {
				return nil
			}
			if status := remote.StatusOf(err); i == 0 && status != http.StatusNotFound && status != http.StatusOK {
				return err
			}
			if try > 0 && (failure == nil || errors.Is(err, remote.ErrIndexPage) && !errors.Is(failure, remote.ErrIndexPage)) {
				failure = err
			}
		}
	}
	in.server.Base.Path = paths[0]
	return failure
}

func isBusy(err error) bool {
	return strings.Contains(err.Error(), "already in use") || strings.Contains(err.Error(), "already enabled")
}

func secondsFor(name string) []string {
	return map[string][]string{"profile": {"seconds", "1"}, "trace": {"seconds", "0.001"}}[name]
}

// snapshot fetches one profile, or notes why it could not.
func (in *instance) snapshot(ctx context.Context, kind string) *profile.Profile {
	if !slices.Contains(in.Kinds, kind) || in.gone != nil {
		return nil
	}
	p, err := in.fetch(ctx, kind, 0)
	switch {
	case err == nil:
	case remote.StatusOf(err) == 0 && !remote.IsDropped(err):
		in.gone = err
	case errors.Is(err, remote.ErrIndexPage):
		if !slices.Contains(in.behindIndex, kind) {
			in.behindIndex = append(in.behindIndex, kind)
		}
	default:
		in.warn("The %s profile is missing: %v.", kind, err)
	}
	return p
}

// record takes every profile over one window.
func (in *instance) record(ctx context.Context) {
	requestsBefore := map[string]int64{}
	for _, kind := range cumulative {
		requestsBefore[kind] = in.requests()
		in.before[kind] = in.snapshot(ctx, kind)
	}
	in.countGoroutines(ctx, run.RoleStart)
	end := time.Now().Add(time.Duration(in.Seconds) * time.Second)
	if slices.Contains(in.Kinds, run.ProfileCPU) && in.gone == nil {
		in.recordCPU(ctx)
	}
	if in.gone == nil {
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(end)):
		}
	}
	// After Ctrl-C the window ends early, and is still closed properly.
	ctx = context.WithoutCancel(ctx)
	for _, kind := range cumulative {
		requests := in.requests() - requestsBefore[kind]
		if after := in.snapshot(ctx, kind); after != nil && in.before[kind] != nil {
			in.keepDifference(kind, after, requests)
		}
	}
	in.countGoroutines(ctx, run.RoleEnd)
	if in.behindIndex != nil {
		in.warn("There is no %s profile from the server: %v.", units.List(in.behindIndex, "or"), remote.ErrIndexPage)
	}
	if in.gone != nil && !errors.Is(in.gone, context.Canceled) {
		in.warn("The server died or stopped answering partway (%v). What it had given is kept.", in.gone)
		if heap := in.before[run.ProfileHeap]; heap != nil && in.gathered[slot{run.ProfileHeap, run.RoleEnd}] == nil {
			in.gathered[slot{run.ProfileHeap, run.RoleStart}] = &gathered{profile: heap.Only(profile.InUseMetrics...)}
		}
	}
}

func (in *instance) countGoroutines(ctx context.Context, role string) {
	if goroutines := in.snapshot(ctx, run.ProfileGoroutine); goroutines != nil {
		in.gathered[slot{run.ProfileGoroutine, role}] = &gathered{profile: goroutines}
	}
}

func (in *instance) keepDifference(kind string, after *profile.Profile, requests int64) {
	before := in.before[kind]
	if kind == run.ProfileHeap {
		in.gathered[slot{kind, run.RoleEnd}] = &gathered{profile: after.Only(profile.InUseMetrics...)}
		in.gathered[slot{kind, run.RoleStart}] = &gathered{profile: before.Only(profile.InUseMetrics...)}
		before, after = before.Only(profile.AllocatedMetrics...), after.Only(profile.AllocatedMetrics...)
	} else if after.Len() == 0 {
		in.warn("The %s profile is empty. Go records it only if the server calls %s, say in main.",
			kind, map[string]string{run.ProfileBlock: "runtime.SetBlockProfileRate(10000)", run.ProfileMutex: "runtime.SetMutexProfileFraction(100)"}[kind])
		return
	}
	gained, ok := profile.Since(before, after)
	if !ok {
		in.warn("The %s profile shrank, so the server restarted, or this address leads to several servers. It is left out; give each server's own address.", kind)
		return
	}
	in.gathered[slot{kind, run.RoleWindow}] = &gathered{gained, requests}
}

// recordCPU takes the CPU profile in short pieces. A server's write timeout then rarely
// matters, and if it dies, only the last piece is lost.
func (in *instance) recordCPU(ctx context.Context) {
	var pieces []*profile.Profile
	var requests int64
	length := min(max(in.Seconds/10, 1), 5)
	for left := in.Seconds; left > 0; {
		length = min(length, left)
		before := in.requests()
		piece, err := in.fetch(ctx, "profile", time.Duration(length)*time.Second, "seconds", strconv.Itoa(length))
		if err == nil {
			pieces, requests, left = append(pieces, piece), requests+in.requests()-before, left-length
			continue
		}
		if isTooLong(err) && length > 1 {
			length /= 2
			continue
		}
		in.noteCPUFailure(ctx, err, len(pieces) > 0)
		break
	}
	if len(pieces) > 0 {
		if merged, err := profile.Merge(pieces...); err == nil {
			in.gathered[slot{run.ProfileCPU, run.RoleWindow}] = &gathered{merged, requests}
		}
	}
}

// isTooLong recognises the ways in which a server or a proxy ends a request that outlasts its timeout.
func isTooLong(err error) bool {
	status := remote.StatusOf(err)
	return remote.IsDropped(err) || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout || strings.Contains(err.Error(), "WriteTimeout")
}

func (in *instance) noteCPUFailure(ctx context.Context, err error, partial bool) {
	loss := "there is no CPU profile"
	if partial {
		loss = "the CPU profile covers only part of the window"
	}
	switch {
	case ctx.Err() != nil:
	case isBusy(err):
		in.warn("Another CPU profile is already running in the server, so %s. The other profiles are not affected.", loss)
	case remote.StatusOf(err) == 0 && (!remote.IsDropped(err) || in.reach(ctx) != nil):
		in.gone = err
	case isTooLong(err):
		in.warn("The server ends a request that takes even one second, so %s: %v. Raise its write timeout, or serve pprof on a port of its own.", loss, err)
	default:
		in.warn("A request failed, so %s: %v.", loss, err)
	}
}
