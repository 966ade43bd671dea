package cli

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
)

func (a *app) list() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list NAME [SOURCE...]",
		Short: "Show a function's source with the cost of each line",
		Long: `Show a function's source with the cost of each line.

NAME is a full function name, an ending such as '(*Cache).Get', a regular expression,
or a .go file, for all of its functions that have a cost.`,
		Example: "  hone list Parse\n  hone list '(*Cache).Get' cpu.pprof\n  hone list parse.go\n  hone list Parse --metric alloc_objects",
		Args:    nameThenSources,
	}
	flags := a.addProfileFlags(cmd, 10)
	limitCounts(cmd, "functions")
	refuse(cmd, "it always shows lines", "by")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if profile.IsGoFile(args[0]) && !cmd.Flags().Changed("limit") {
			flags.query.Limit = 0
		}
		loaded, base, err := flags.load(args[1:])
		if err != nil {
			return err
		}
		a.warnOfDamage(loaded)
		listing, err := view.NewListing(loaded.Profile, base, flags.query, nameIn(loaded, args[0]), loaded.Finder)
		if err != nil {
			return err
		}
		listing.AddCounts(loaded.Counts(), flags.query)
		return a.show(flags, loaded.Origin, listing.Summary, listing, func(p *render.Printer) { p.Listing(loaded.Origin, listing) }, nil)
	}
	return cmd
}

func (a *app) warnOfDamage(loaded *input.Loaded) {
	for _, r := range loaded.Runs {
		a.warn(r.Damage())
	}
}

// nameIn turns a .go file that is at hand into the profile's path for it, so that it is not taken for its namesakes.
func nameIn(loaded *input.Loaded, name string) string {
	wanted, err := os.Stat(name)
	if err != nil || !profile.IsGoFile(name) {
		return name
	}
	for _, function := range loaded.Profile.Functions {
		if path.Base(function.File) != wanted.Name() {
			continue
		}
		if found, err := loaded.Finder.Find(function.File, function.Name); err == nil {
			if info, _ := os.Stat(found.Path); os.SameFile(info, wanted) {
				return function.File
			}
		}
	}
	if absolute, err := filepath.Abs(name); err == nil {
		return filepath.ToSlash(absolute)
	}
	return name
}

func nameThenSources(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s needs the name of a function, as in: %[1]s Parse; hone top shows the names", cmd.CommandPath())
	}
	// A program's binary often has the name of one of its functions, but no dot in it.
	info, err := os.Stat(args[0])
	isFile := err == nil && !profile.IsGoFile(args[0]) && info.Mode().IsRegular() && (strings.ContainsAny(args[0], `./\`) || len(args) > 1 && !isSource(args[1]))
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
