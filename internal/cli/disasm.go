package cli

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/input"
	"github.com/hone/hone/internal/objfile"
	"github.com/hone/hone/internal/render"
	"github.com/hone/hone/internal/view"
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
	intel := cmd.Flags().Bool("intel", false, "write x86 instructions in Intel's syntax")
	refuse(cmd, "it always shows instructions", "by")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		loaded, base, err := flags.load(args[1:])
		if err != nil {
			return err
		}
		code := view.Code{Binaries: []*objfile.Binary{flags.binary}, Sources: loaded.Finder, Intel: *intel}
		if flags.binary == nil {
			if code.Binaries, err = findBinaries(&flags.loader, loaded); err != nil {
				return fmt.Errorf("%w; give it with --binary", err)
			}
		}
		assembly, err := view.NewAssembly(loaded.Profile, base, flags.query, args[0], code)
		if err != nil {
			return err
		}
		return a.show(flags, loaded.Origin, assembly.Summary, assembly, func(p *render.Printer) { p.Assembly(loaded.Origin, assembly) }, nil)
	}
	return cmd
}

// findBinaries opens the binaries of stored runs, or else the one that the profile names. A profile
// is untrusted, so that must lie where source may be read from.
func findBinaries(loader *input.Loader, loaded *input.Loaded) ([]*objfile.Binary, error) {
	var paths []string
	missing := errors.New("the profile does not name its binary")
	for _, r := range loaded.Runs {
		targets, _ := loader.Targets(r)
		for _, target := range targets {
			if target.Variant < 0 || target.Variant >= len(r.Variants) {
				continue
			}
			stored := r.Variants[target.Variant].Binaries
			hashes := []string{stored[target.Package]}
			if hashes[0] == "" {
				hashes = slices.Sorted(maps.Values(stored))
			}
			for _, hash := range hashes {
				if file, ok := r.Binary(hash); ok && !slices.Contains(paths, file) {
					paths = append(paths, file)
				}
			}
		}
		missing = fmt.Errorf("%s has no stored binary", r.Ref())
	}
	if mappings := loaded.Profile.Mappings; len(paths) == 0 && len(mappings) > 0 && mappings[0].File != "" {
		name := path.Base(strings.ReplaceAll(mappings[0].File, `\`, "/"))
		candidates := []string{mappings[0].File, filepath.Join(loader.Dir, name)}
		for _, dir := range loader.SourcePath {
			candidates = append(candidates, filepath.Join(dir, name))
		}
		if i := slices.IndexFunc(candidates, func(file string) bool { return loaded.Finder.Roots().Allows(file) && objfile.IsExecutable(file) }); i >= 0 {
			paths = candidates[i : i+1]
		} else if len(loaded.Runs) == 0 {
			missing = fmt.Errorf("the profile's binary, %s, is not in this module", mappings[0].File)
		}
	}
	if len(paths) == 0 {
		return nil, missing
	}
	binaries := make([]*objfile.Binary, len(paths))
	for i, file := range paths {
		var err error
		if binaries[i], err = objfile.Open(file); err != nil {
			return nil, err
		}
	}
	return binaries, nil
}
