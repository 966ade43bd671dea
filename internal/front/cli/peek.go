package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
)

func (a *app) peek() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "peek NAME [SOURCE...]",
		Short: "Show a function's callers and callees",
		Long: `Show a function's callers and callees, with their shares of its cum.

NAME is a full function name, an ending such as '(*Cache).Get', or a regular expression.`,
		Example: "  hone peek mallocgc\n  hone peek Parse cpu.pprof --by line",
		Args:    nameThenSources,
	}
	flags := a.addProfileFlags(cmd, 10)
	limitCounts(cmd, "functions")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if by := flags.query.By; by == "file" || by == "filepart" || by == "package" {
			return fmt.Errorf("hone peek shows functions or their lines; hone graph --by %s shows those calls", by)
		}
		loaded, base, err := flags.load(args[1:])
		if err != nil {
			return err
		}
		peek, err := view.NewPeek(loaded.Profile, base, flags.query, nameIn(loaded, args[0]))
		if err != nil {
			return err
		}
		return a.show(flags, loaded.Origin, peek.Summary, peek, func(p *render.Printer) { p.Peek(loaded.Origin, peek) }, nil)
	}
	return cmd
}
