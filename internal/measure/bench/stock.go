package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/userfile"
)

// runStock runs a binary as go test would, without the agent.
func (j *job) runStock(s *suite, flags ...string) (output string, err error) {
	ctx := j.ctx
	if j.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.Timeout*time.Duration(1+len(s.benchmarks)))
		defer cancel()
	}
	var tail proc.Tail
	err = s.binary.command(ctx, &tail, flags...).Run()
	return tail.String(), err
}

// runTests runs the tests that -run asks for, and returns what they printed if they fail.
func (j *job) runTests(s *suite) (failure string) {
	if j.Tests == "" || j.Tests == "^$" {
		return ""
	}
	j.Progress("running the tests of "+s.pkg.Path(), 0)
	output, err := j.runStock(s, "-test.run="+j.Tests, "-test.timeout="+j.Timeout.String())
	if err == nil || j.ctx.Err() != nil {
		return ""
	}
	return describeExit(output, err, s.pkg.Dir, s.pkg.Path())
}

// recordStockProfiles takes the profiles that only go test's own flags ask for, in a run of their own.
func (j *job) recordStockProfiles(s *suite) error {
	files := map[string]string{}
	var flags []string
	for _, kind := range []string{run.ProfileBlock, run.ProfileMutex} {
		if j.Files[kind] != "" {
			files[kind] = filepath.Join(j.recording.WorkDir(), kind+".pb.gz")
			flags = append(flags, fmt.Sprintf("-test.%sprofile=%s", kind, files[kind]))
		}
	}
	trace := filepath.Join(j.recording.WorkDir(), "trace")
	if j.Trace != "" {
		flags = append(flags, "-test.trace="+trace)
	}
	if flags == nil {
		return nil
	}
	j.Progress("recording waits in "+s.pkg.Path(), 0)
	if j.Iterations > 0 {
		flags = append(flags, fmt.Sprintf("-test.benchtime=%dx", j.Iterations))
	} else if j.SampleTime > 0 {
		flags = append(flags, "-test.benchtime="+j.SampleTime.String())
	}
	output, runErr := j.runStock(s, append(flags, "-test.run=^$", "-test.bench="+j.Bench)...)
	for kind, file := range files {
		p, err := format.ReadFile(file, format.DefaultLimit)
		if err != nil {
			return fmt.Errorf("cannot record the %s profile of %s: %s", kind, s.pkg.Path(), describeExit(output, runErr, s.pkg.Dir, s.pkg.Path()))
		}
		j.profiles[kind] = append(j.profiles[kind], p)
	}
	if j.Trace == "" {
		return nil
	}
	content, err := os.ReadFile(trace)
	if err != nil {
		return fmt.Errorf("cannot record the trace of %s: %s", s.pkg.Path(), describeExit(output, runErr, s.pkg.Dir, s.pkg.Path()))
	}
	return userfile.Write(j.Trace, content)
}

// writeFiles writes the files that -cpuprofile and its kin name, each with all benchmarks merged.
func (j *job) writeFiles() error {
	for kind, path := range j.Files {
		if path == "" || len(j.profiles[kind]) == 0 {
			continue
		}
		merged, err := profile.Merge(j.profiles[kind]...)
		if err != nil {
			return err
		}
		var zipped bytes.Buffer
		if err = pprof.Write(&zipped, merged); err == nil {
			err = userfile.Write(path, zipped.Bytes())
		}
		if err != nil {
			return fmt.Errorf("the %s profile: %w", kind, err)
		}
	}
	return nil
}
