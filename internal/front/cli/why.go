package cli

import (
	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/rules"
)

const usualFindings = 10

func (a *app) why() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why [SOURCE...]",
		Short: "Rank the findings: line, cost, cause and fix",
		Long: `Rank the findings of a stored run or of profiles: line, cost, cause and fix.

CPU, heap, block, mutex and goroutine profiles of one program can be given together.
Run it in the program's checkout, where hone can add the compiler's reasons.`,
		Example: "  hone why\n  hone why @7 --bench Encode --metric alloc_objects\n  hone why cpu.pprof mem.pprof\n  hone why --explain escape",
	}
	flags := a.addProfileFlags(cmd, usualFindings)
	cmd.Flag("binary").Usage = "the Go `executable` that wrote a heap dump"
	limitCounts(cmd, "findings for each target")
	refuse(cmd, "hone top takes it", "by", "sort")
	kind := cmd.Flags().String("explain", "", "give a short lesson on this `kind` of finding, with a before and after")
	_ = cmd.RegisterFlagCompletionFunc("explain", cobra.FixedCompletions(rules.Kinds(), cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.check(); err != nil {
			return err
		}
		if cmd.Flags().Changed("explain") {
			l, err := rules.Lesson(*kind)
			if err != nil {
				return err
			}
			return a.write(flags.output, result{json: l, text: func(p *render.Printer) { p.Lesson(l) }})
		}
		args, err := flags.takeBinary(args)
		if err != nil {
			return err
		}
		collectRarely()
		ctx, stop := interruptible()
		defer stop()
		progress := a.progress()
		progress.Update("finding causes", 0)
		request := diagnose.Request{Loader: &flags.loader, Filter: flags.query.Filter}
		report, err := request.Sources(ctx, args)
		var since struct {
			Changes []compare.Explanation `json:"changes,omitempty"`
		}
		if err == nil && len(flags.bases) > 0 {
			var base *finding.Report
			if base, err = request.Sources(ctx, flags.bases); err == nil {
				since.Changes, err = diagnose.Since(base, report)
			}
		}
		progress.Stop()
		if ctx.Err() != nil {
			return exitError{status: exitInterrupted}
		} else if err != nil {
			return err
		}
		a.warn(report.Warnings)
		var data any = report
		if since.Changes != nil {
			data = joined{report, since}
		}
		return a.write(flags.output, result{json: data, text: func(p *render.Printer) {
			p.Report(report, flags.query.Limit)
			p.Changes(since.Changes)
			if report.Run != nil {
				p.Line("\nFrom %s.%s", *report.Run, render.NextSteps(report))
			}
		}})
	}
	return cmd
}
