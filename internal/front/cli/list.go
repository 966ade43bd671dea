package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/front/render"
)

func (a *app) list() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list NAME [SOURCE...]",
		Short: "Show a function's source with the cost of each line",
		Long: `Show a function's source with the cost of each line.

NAME is a full function name, an ending such as '(*Cache).Get', or a regular expression.`,
		Example: "  hone list Parse\n  hone list '(*Cache).Get' cpu.pprof\n  hone list Parse --metric alloc_objects",
		Args:    nameThenSources,
	}
	flags := a.addProfileFlags(cmd, 10)
	limitCounts(cmd, "functions")
	refuse(cmd, "it always shows lines", "by")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		loaded, base, err := flags.load(args[1:])
		if err != nil {
			return err
		}
		listing, err := view.NewListing(loaded.Profile, base, flags.query, args[0], loaded.Finder)
		if err != nil {
			return err
		}
		return a.show(flags, loaded.Origin, listing.Summary, listing, func(p *render.Printer) { p.Listing(loaded.Origin, listing) }, nil)
	}
	return cmd
}

func nameThenSources(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s needs the name of a function, as in: %[1]s Parse; hone top shows the names", cmd.CommandPath())
	}
	// A program's binary often has the name of one of its functions, but no dot in it.
	info, err := os.Stat(args[0])
	isFile := err == nil && info.Mode().IsRegular() && (strings.ContainsAny(args[0], `./\`) || len(args) > 1 && !isSource(args[1]))
	if !isFile && !input.IsRun(args[0]) && args[0] != "-" && !strings.Contains(args[0], "://") {
		return nil
	}
	name := "NAME"
	if len(args) > 1 && !isSource(args[len(args)-1]) {
		name = args[len(args)-1]
	}
	return fmt.Errorf("%s is a profile, but the function's name comes first: %s %s %[1]s", args[0], cmd.CommandPath(), name)
}

func isSource(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil || input.IsRun(arg) || arg == "-" || strings.Contains(arg, "://")
}
