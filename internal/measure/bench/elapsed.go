package bench

import (
	"errors"
	"os"
	"time"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/wall"
)

// profileElapsed traces rounds of their own, by default for a benchmark that mostly waits.
func (j *job) profileElapsed(m *meter, target *run.Target) error {
	const mostlyWaiting, hertz = 0.5, 200
	if share := m.waitShare(); !j.Traces(share != nil && *share > mostlyWaiting) {
		return nil
	}
	var parts []*profile.Profile
	n := m.n
	for began := time.Now(); parts == nil || time.Since(began) < waitGoal && len(parts) < mostWaitRounds; {
		m.status("tracing", allocationTime)
		e, err := m.round(order{verb: "trace", n: n, rate: hertz})
		if err != nil {
			return err
		}
		p, err := readTrace(e)
		if e.TraceCut && n > 1 && j.Iterations == 0 {
			n = max(n/8, 1)
			continue
		} else if err != nil {
			target.Warnings = append(target.Warnings, "Elapsed time is not explained: "+err.Error()+".")
			return nil //nolint:nilerr // The benchmark's other evidence stands.
		} else if e.TraceCut {
			target.Warnings = append(target.Warnings, capture.TraceCut(p))
		}
		if p.Wall.Count = float64(n); e.TraceCut && e.Elapsed > 0 {
			p.Wall.Count *= min(p.Total(p.MetricIndex(wall.Metric))/float64(e.Elapsed), 1)
		}
		parts = append(parts, p)
	}
	p, err := profile.Merge(parts...)
	if err != nil {
		return err
	}
	artifact := run.Artifact{Kind: run.ProfileWall, Role: run.RoleWindow, Divisor: p.Wall.Count, Rate: 1, Complete: true}
	return j.recording.AddProfile(target, artifact, p.WithFiles(j.compiler.Graph.Resolve))
}

// readTrace also removes the file.
func readTrace(e *event) (*profile.Profile, error) {
	defer os.RemoveAll(e.Trace)
	if e.Untraced != "" {
		return nil, errors.New(e.Untraced)
	}
	file, err := os.Open(e.Trace)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return capture.ReadTrace(file, wall.Operation)
}
