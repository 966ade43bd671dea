package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/front/render"
)

func (a *app) disasm() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disasm NAME [SOURCE...]",
		Short: "Show a function's instructions with their source and cost",
		Long: `Show a function's instructions with their source and cost, and say what its calls into the runtime are for.

A stored run has its binary. For a file, give --binary, unless it is in the current module
under the name that the profile has for it. The binary is only read, never run.`,
		Example: "  hone disasm Parse\n  hone disasm Parse cpu.pprof --binary ./server",
		Args:    nameThenSources,
	}
	flags := a.addProfileFlags(cmd, 3)
	limitCounts(cmd, "functions")
	intel := cmd.Flags().Bool("intel", false, "write x86 instructions in Intel's syntax")
	refuse(cmd, "it always shows instructions", "by")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		loaded, base, err := flags.load(args[1:])
		if err != nil {
			return err
		}
		a.warnOfDamage(loaded)
		code := view.Code{Binaries: []*objfile.Binary{flags.binary}, Sources: loaded.Finder, Intel: *intel}
		if flags.binary == nil {
			if code.Binaries, err = flags.loader.Binaries(loaded); err != nil {
				return fmt.Errorf("%w; give it with --binary", err)
			}
		}
		assembly, err := view.NewAssembly(loaded.Profile, base, flags.query, nameIn(loaded, args[0]), code)
		if err != nil {
			return err
		}
		return a.show(flags, loaded.Origin, assembly.Summary, assembly, func(p *render.Printer) { p.Assembly(loaded.Origin, assembly) }, nil)
	}
	return cmd
}
