package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/run"
)

// findHolders says what keeps memory alive in each benchmark of a package. If that fails, the benchmark gets a warning.
func (j *job) findHolders(s *suite, all []*measurement) error {
	for _, t := range all {
		if !j.Holders || t.Status != run.StatusOK || len(t.Samples) == 0 || j.ctx.Err() != nil {
			continue
		}
		j.Progress(t.FullName()+": dumping the heap", 0)
		moments, err := j.dumpTwice(s, &t.Target)
		if err != nil && j.ctx.Err() == nil {
			t.Warnings = append(t.Warnings, fmt.Sprintf("A heap dump could not be written: %v.", err))
		}
		if err := j.recording.AddHolders(j.ctx, &t.Target, s.binary.Path, moments); err != nil {
			return err
		}
	}
	return nil
}

// dumpTwice runs two rounds in a fresh process, which has nothing left from other benchmarks, and dumps the heap after each.
func (j *job) dumpTwice(s *suite, t *run.Target) (moments []capture.Moment, err error) {
	dir, err := os.MkdirTemp(j.recording.WorkDir(), "dumps")
	if err != nil {
		return nil, err
	}
	binary, path := s.binary, filepath.Join(dir, "dump-")
	binary.Env, binary.Echo = append(slices.Clone(binary.Env), "HONE_DUMP="+path), nil
	n, roles := t.Samples[0].Iterations, []string{run.RoleStart, run.RoleEnd}
	_, err = j.visit(s, binary, run.ExactPattern(t.Name), t.Procs, func(in *inProcess) error {
		if in.ready.Name != t.Name {
			return nil
		} else if in.ready.Loops && j.Iterations > 0 {
			// The loop has to make just so many iterations.
			if n /= 2; n == 0 {
				n, roles = 1, roles[1:]
			}
		}
		for i, role := range roles {
			e, err := in.round(order{verb: "dump", n: n, rate: int64(i)})
			if err != nil {
				return err
			}
			dump, err := capture.TakeDump(fmt.Sprint(path, i), e.Dumped, e.Pause)
			if err != nil {
				return err
			}
			moments = slices.Insert(moments, 0, capture.Moment{Role: role, Dump: dump})
		}
		return nil
	})
	if err == nil && len(moments) < len(roles) {
		err = errStopped
	}
	// What a failure leaves must not wait for the end of the run. Open files stay readable, or else stay.
	_ = os.RemoveAll(dir)
	return moments, err
}
