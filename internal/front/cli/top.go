package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
)

func (a *app) top() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top [SOURCE...]",
		Short: "Show the costliest functions, lines, files or packages",
		Long: `Show the costliest functions, lines, files or packages.

Flat is the cost of the code itself. Cum adds everything that it calls.
Several sources are merged.`,
		Example: "  hone top\n  hone top --metric alloc_space --by line\n  hone top cpu.pprof --sort cum --focus Decode\n  hone top @8 --base @7",
	}
	flags := a.addProfileFlags(cmd, 20, formatCSV)
	limitCounts(cmd, "rows")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		loaded, base, err := flags.loadToSum(args)
		if err != nil {
			return err
		}
		top, err := view.NewTop(loaded.Profile, base, flags.query)
		if err != nil {
			return err
		}
		return a.show(flags, loaded.Origin, top.Summary, top, func(p *render.Printer) { p.Top(loaded.Origin, top) },
			map[string]func(io.Writer) error{formatCSV: func(w io.Writer) error { return render.TopCSV(w, top) }})
	}
	return cmd
}
