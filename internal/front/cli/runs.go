package cli

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/userfile"
)

func (a *app) runs() *cobra.Command {
	cmd := a.runsList("runs", "List, name, remove, export and import stored runs")
	cmd.AddCommand(a.runsList("list", "List the stored runs"), a.runsName(), a.runsRemove(), a.runsPrune(), a.runsExport(), a.runsImport())
	cmd.Example = "  hone runs\n  hone runs name @7 before\n  hone runs export @before -o run.zip"
	examples := map[string]string{
		"list": "--json", "name": "@7 before", "rm": "@7 @8", "prune": "--keep 20", "export": "@7 --source -o run.zip", "import": "run.zip",
	}
	for _, child := range cmd.Commands() {
		child.Example = "  hone runs " + child.Name() + " " + examples[child.Name()]
	}
	return cmd
}

// storeCommand makes a command that works on the store, and takes between least and most arguments.
func (a *app) storeCommand(use, short string, least, most int, do func(*store.Store, []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && cmd.HasSubCommands() {
			return fmt.Errorf("hone runs has no command %q; hone runs --help lists them", args[0])
		}
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		s, err := store.Locate(a.dir)
		if err != nil {
			return err
		}
		return do(s, args)
	}}
}

func (a *app) runsList(use, short string) *cobra.Command {
	var out *output
	cmd := a.storeCommand(use, short, 0, 0, func(s *store.Store, _ []string) error {
		if err := out.check(); err != nil {
			return err
		}
		list, err := render.NewRuns(s)
		if err != nil {
			return err
		}
		return a.write(out, result{json: list, text: func(p *render.Printer) { p.Runs(list) }})
	})
	out = addOutput(cmd)
	return cmd
}

func (a *app) runsName() *cobra.Command {
	return a.storeCommand("name RUN NAME", "Name a run, for use as @NAME; its binary is then kept", 2, 2, func(s *store.Store, args []string) error {
		number, err := s.Resolve(args[0])
		if err != nil {
			return err
		}
		name := trimAt(args[1])
		if err := s.Name(number, name); err != nil {
			return err
		}
		a.printer(a.stdout).Line("@%d is now also @%s.", number, name)
		return nil
	})
}

func trimAt(name string) string {
	if len(name) > 1 && name[0] == '@' {
		return name[1:]
	}
	return name
}

func (a *app) runsRemove() *cobra.Command {
	cmd := a.storeCommand("rm RUN...", "Remove runs", 1, -1, func(s *store.Store, args []string) error {
		var numbers []int
		for _, ref := range args {
			number, err := s.Resolve(ref)
			if err != nil {
				return err
			}
			numbers = append(numbers, number)
		}
		slices.Sort(numbers)
		numbers = slices.Compact(numbers)
		if err := s.Remove(numbers...); err != nil {
			return err
		}
		a.printer(a.stdout).Line("Removed %s.", units.Count(float64(len(numbers)), "run"))
		return nil
	})
	cmd.Aliases = []string{"remove"}
	return cmd
}

func (a *app) runsPrune() *cobra.Command {
	keep := -1
	cmd := a.storeCommand("prune", "Free space: remove the binaries of unnamed runs", 0, 0, func(s *store.Store, _ []string) error {
		before := s.Size()
		removed, err := s.Prune(keep)
		if err != nil {
			return err
		}
		a.printer(a.stdout).Line("Freed %s, and removed %s.", units.Bytes(float64(before-s.Size())), units.Count(float64(removed), "run"))
		return nil
	})
	cmd.Flags().IntVar(&keep, "keep", keep, "also remove all unnamed runs but the newest `N`")
	cmd.Flag("keep").DefValue = "0"
	return cmd
}

func (a *app) runsExport() *cobra.Command {
	var file string
	var extras store.Extras
	cmd := a.storeCommand("export [RUN] -o FILE", "Write a run to one file, without source, binaries or environment values", 0, 1, func(s *store.Store, args []string) error {
		if file == "" {
			return fmt.Errorf("hone runs export needs a file to write, as in: -o run.zip")
		}
		r, err := s.Open(append(args, "@last")[0])
		if err != nil {
			return err
		}
		if extras.Source {
			a.warn(r.Damage())
		}
		var archive bytes.Buffer
		if err := r.Export(&archive, extras); err != nil {
			return fmt.Errorf("cannot export %s: %w", r.Ref(), err)
		}
		if err := userfile.Write(file, archive.Bytes()); err != nil {
			return err
		}
		a.printer(a.stdout).Line("Wrote %s to %s (%s).", r.Ref(), file, units.Bytes(float64(archive.Len())))
		return nil
	})
	cmd.Flags().StringVarP(&file, "output", "o", "", "the zip `file` to write")
	cmd.Flags().BoolVar(&extras.Source, "source", false, "include the source, and the compiler's reasons, which quote it")
	cmd.Flags().BoolVar(&extras.Binaries, "binaries", false, "include the binaries")
	cmd.Flags().BoolVar(&extras.Env, "env", false, "include the values of environment variables")
	return cmd
}

func (a *app) runsImport() *cobra.Command {
	var name string
	limit := int64(format.DefaultLimit)
	cmd := a.storeCommand("import FILE...", "Store exported runs", 1, -1, func(s *store.Store, files []string) error {
		if name != "" {
			if len(files) > 1 {
				return fmt.Errorf("--save names one run, but there are %d files", len(files))
			}
			if err := store.CheckName(name); err != nil {
				return err
			}
		}
		for _, file := range files {
			r, isNew, err := s.Import(file, limit)
			if err == nil && name != "" {
				err = s.Name(r.Number, name)
			}
			switch {
			case err != nil:
				return err
			case isNew:
				a.printer(a.stdout).Line("Imported %s as %s.", file, r.Ref())
			case r.Mended > 0:
				a.printer(a.stdout).Line("%s is already stored, as %s, which now has its copy of %s that had been damaged or missing.", file, r.Ref(), units.Count(float64(r.Mended), "file"))
			default:
				a.printer(a.stdout).Line("%s is already stored, as %s.", file, r.Ref())
			}
		}
		return nil
	})
	cmd.Flags().StringVar(&name, "save", "", "give the run a `name`")
	addMaxInput(cmd.Flags(), &limit)
	return cmd
}
