package launch

import (
	"context"
	"os"
	"path/filepath"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/wall"
)

// traceUnderLoad gives the trace a window of its own, so that its cost is in no profile.
func (j *job) traceUnderLoad(ctx context.Context, p *process, measured *run.Load) (err error) {
	options := *j.Load
	options.Duration = capture.TraceLength(measured, j.Load.Duration)
	j.Progress("tracing", options.Duration+j.Load.Duration)
	if p.order("trace") {
		j.traced, err = load.Run(ctx, options)
		p.order("end-trace")
	}
	return err
}

func (c *collector) addTrace() {
	if c.process.untraced != "" {
		c.warn("There is no execution trace: " + c.process.untraced + ". Go takes only one at a time.")
		return
	}
	file, err := os.Open(filepath.Join(c.process.dir, "trace"))
	if err != nil || c.err != nil {
		return
	}
	defer file.Close()
	c.Progress("reading the trace", 0)
	unit := wall.Program
	if c.Load != nil {
		unit = wall.Request
	}
	p, err := capture.ReadTrace(file, unit)
	if err != nil {
		c.warn("Elapsed time is not explained, since " + err.Error() + ".")
		return
	}
	if c.target.Warnings = append(c.target.Warnings, p.Warnings...); c.process.isTraceCut {
		c.warn(capture.TraceCut(p))
	}
	artifact := run.Artifact{Kind: run.ProfileWall, Role: run.RoleWindow, Divisor: 1, Rate: 1, Complete: c.process.complete}
	if c.traced != nil {
		if requests := capture.UnderLoad(p, c.traced); c.target.Per == run.PerRequest {
			artifact.Divisor = requests
		}
	}
	c.err = c.recording.AddProfile(c.target, artifact, p.WithFiles(c.built.Compiler.Graph.Resolve))
}
