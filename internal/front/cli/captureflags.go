package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/measure/capture"
)

// captureFlags are the flags of every command that stores a run.
type captureFlags struct {
	options capture.Options
	limit   int
	output  *output
}

func addStoreFlags(cmd *cobra.Command, formats ...string) *captureFlags {
	c := &captureFlags{output: addOutput(cmd, formats...)}
	cmd.Flags().StringVar(&c.options.Name, "save", "", "give the stored run a `name`, for use as @NAME")
	return c
}

// addCaptureFlags is addStoreFlags for a command that reports findings.
func addCaptureFlags(cmd *cobra.Command, formats ...string) *captureFlags {
	c := addStoreFlags(cmd, append(formats, formatLines, formatSARIF)...)
	c.output.addBrief(cmd)
	cmd.Flags().IntVar(&c.limit, "limit", usualFindings, "show at most `N` findings for each target; 0 shows all")
	return c
}

// begin checks the flags, and starts the progress line, which the caller must stop.
func (c *captureFlags) begin(a *app, quiet bool) (*render.Progress, error) {
	err := c.output.check()
	if err == nil {
		c.options.Store, err = store.Locate(a.dir)
	}
	if err != nil {
		return nil, err
	}
	progress := render.NewProgress(nil, 0)
	if !quiet {
		progress = a.progress()
	}
	c.options.Dir, c.options.Version, c.options.Progress = a.dir, version(), progress.Update
	return progress, nil
}

// savedAs words where a run went.
func (c *captureFlags) savedAs(stored *store.Run) string {
	if c.options.Name != "" {
		return "Saved as " + stored.Ref() + " and @" + c.options.Name + "."
	}
	return "Saved as " + stored.Ref() + "."
}

// writeRun writes the findings of a run that was just stored.
func (a *app) writeRun(w io.Writer, c *captureFlags, stored *store.Run, progress *render.Progress) error {
	report, err := diagnose.Request{Loader: new(a.loader())}.Run(context.Background(), stored)
	progress.Stop()
	if err != nil {
		return err
	}
	a.warn(report.Warnings)
	return a.writeTo(w, c.output, a.findings(c.output, report, c.limit, func(p *render.Printer) {
		p.Line("\n%s%s", c.savedAs(stored), render.NextStep(report))
	}))
}
