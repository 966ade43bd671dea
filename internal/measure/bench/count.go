package bench

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/run"
)

// countedTime is how much of a benchmark is counted. Probes make that take several times as long.
const countedTime, mostProbed = 5 * time.Millisecond, 20_000

// count runs a package's benchmarks once more, with probes in their hot code. If that fails, they get a warning.
func (j *job) count(s *suite, all []*measurement) {
	var targets []*run.Target
	for _, t := range all {
		if t.Status == run.StatusOK && len(t.Profiles) > 0 {
			targets = append(targets, &t.Target)
		}
	}
	if !j.Probes || len(targets) == 0 {
		return
	}
	j.Progress("counting what the hot code does", 0)
	if err := j.countEach(s, targets); err != nil && j.ctx.Err() == nil {
		for _, t := range targets {
			if t.Counts == "" {
				t.Warnings = append(t.Warnings, capture.NoCounts(err))
			}
		}
	}
}

func (j *job) countEach(s *suite, targets []*run.Target) error {
	probes, g, err := j.recording.PlaceProbes(j.compiler, targets...)
	if g == nil {
		return err
	}
	binary := s.binary
	binary.Path, binary.Echo = strings.Replace(binary.Path, s.pkg.Name+".test", s.pkg.Name+".probed.test", 1), nil
	if err := j.compiler.BuildWith(j.ctx, g, s.pkg, true, binary.Path); err != nil {
		return err
	}
	failed, err := j.visit(s, binary, j.Bench, 0, func(in *inProcess) error {
		i := slices.IndexFunc(targets, func(t *run.Target) bool { return t.Name == in.ready.Name && t.Procs == in.procs })
		if i < 0 {
			return nil
		}
		t := targets[i]
		n := cmp.Or(j.Iterations, min(max(int64(float64(countedTime)/max(t.Measured[run.UnitTime], 1)), 1), mostProbed))
		// Operations that overlap could not be told apart.
		if j.recording.Calls(t, "testing.(*B).RunParallel") {
			in.procs = 1
		}
		// What is made on first use is no part of an operation.
		if in.ready.Loops && j.Iterations == 0 {
			if _, err := in.round(order{verb: "time", n: 1}); err != nil {
				return err
			}
		}
		e, err := in.lastRound(order{verb: "count", n: n})
		if err != nil {
			return err
		}
		counts, err := probes.Read([]byte(e.Counts), n)
		if err != nil {
			return err
		}
		return j.recording.AddCounts(t, counts)
	})
	if err == nil && len(failed) > 0 {
		return errors.New("with probes, " + (&FailedError{failed[0]}).Error())
	}
	return err
}
