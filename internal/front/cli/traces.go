package cli

import (
	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
)

func (a *app) traces() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "traces [SOURCE...]",
		Short:   "Show the costliest whole stacks",
		Example: "  hone traces\n  hone traces goroutines.txt --by line",
	}
	flags := a.addProfileFlags(cmd, 10)
	limitCounts(cmd, "stacks")
	refuse(cmd, "stacks come costliest first", "sort")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		loaded, base, err := flags.load(args)
		if err != nil {
			return err
		}
		traces, err := view.NewTraces(loaded.Profile, base, flags.query)
		if err != nil {
			return err
		}
		return a.show(flags, loaded.Origin, traces.Summary, traces, func(p *render.Printer) { p.Traces(loaded.Origin, traces) }, nil)
	}
	return cmd
}
