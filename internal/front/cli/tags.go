package cli

import (
	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
)

func (a *app) tags() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tags [SOURCE...]",
		Short:   "Show the cost of each label's values",
		Example: "  hone tags cpu.pprof\n  hone tags goroutines.txt\n  hone tags cpu.pprof --tag route=/search",
	}
	flags := a.addProfileFlags(cmd, 20)
	limitCounts(cmd, "values of each label")
	refuse(cmd, "it shows labels, costliest first", "by", "sort")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		loaded, base, err := flags.load(args)
		if err != nil {
			return err
		}
		tags, err := view.NewTags(loaded.Profile, base, flags.query)
		if err != nil {
			return err
		}
		return a.show(flags, loaded.Origin, tags.Summary, tags, func(p *render.Printer) { p.Tags(loaded.Origin, tags) }, nil)
	}
	return cmd
}
