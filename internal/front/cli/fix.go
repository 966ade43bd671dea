package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/app/fix"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

const formatPatch = "patch"

func (a *app) fix() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix [packages] [-- test binary's or program's arguments]",
		Short: "Try rewrites, and offer those that are proved to help",
		Long: `Profile benchmarks or a program, and try rewrites on the costliest lines.

Each is built in an overlay, tested, and compared as by hone ab. It is proved if the code
meets its rule's conditions, the tests pass, the changed functions give the same results,
time or allocation is better, and nothing is worse. That does not cover every input, so
read the patch. The output ends in it, and git apply takes the output whole. Only --write
edits your files.`,
		Example: `  hone fix ./parser --bench Parse
  hone fix -o fixes.patch && git apply fixes.patch
  hone fix --write --budget 2m
  hone fix --drafts
  hone fix --program ./cmd/report --args '-n 1000'`,
	}
	f := &benchFlags{captureFlags: addStoreFlags(cmd, formatPatch, formatSARIF)}
	f.output.addBriefJSON(cmd)
	addBuildFlags(cmd, &f.options.BuildFlags)
	f.addTestFlags(cmd)
	cmd.Flag("run").Usage = "judge fixes by the tests that match `regexp` (default all)"
	cmd.Flag("benchtime").Usage = "the `length` of a sample: a time such as 1s, or a count such as 100x"
	options := fix.Options{Settings: []string{fix.OfferGOGC, fix.OfferPGO}}
	flags := cmd.Flags()
	write := flags.Bool("write", false, "put the proved fixes into the files, and with --drafts the tested drafts too")
	flags.BoolVar(&options.WithDrafts, "drafts", false, "also try edits that are right only under an assumption, which each states")
	flags.Var(seconds{&options.Budget}, "budget", "stop after this long, with what is proved by then (default 5m, or what one comparison needs)")
	cmd.Flag("budget").DefValue = ""
	flags.IntVar(&f.Count, "count", 0, "compare in exactly `N` rounds, instead of until the verdict is clear")
	flags.IntVar(&f.limit, "limit", usualFindings, "list at most `N` rejected fixes; 0 lists all")
	flags.Func("offers", "the settings to try besides edits: a `list` from gogc,pgo; or none (default both)", func(list string) error {
		options.Settings = slices.DeleteFunc(strings.Split(list, ","), func(kind string) bool { return kind == "none" })
		if slices.ContainsFunc(options.Settings, func(kind string) bool { return kind != fix.OfferGOGC && kind != fix.OfferPGO }) {
			return errors.New("it takes gogc, pgo, both with a comma between, or none")
		}
		return nil
	})
	addThreshold(cmd, &options.Threshold)
	flags.StringArrayVar(&options.Programs, "program", nil, "improve this whole `program`: a main package or files")
	program := addProgramFlags(cmd, &options.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(options.Programs) > 1 || len(options.Axes.Args) > 1 {
			return errors.New("hone fix takes one --program and one --args; put all of the arguments in one pair of quotes")
		}
		if err := program.settle(a, f, cmd, args); err != nil {
			return err
		}
		return a.runFix(f, options, *write)
	}
	return cmd
}

func (a *app) runFix(f *benchFlags, options fix.Options, write bool) error {
	progress, err := f.begin(a, f.verbose)
	if err != nil {
		return err
	}
	defer progress.Stop()
	ctx, stop := interruptible()
	defer stop()
	f.Options.Options = f.options
	options.Measuring = f.Options
	options.Concluded = func(attempt fix.Fix) {
		if attempt.Patch != "" {
			progress.Update("", 0)
			a.printer(a.stderr).Attempt(attempt)
		}
	}
	options.Plan = func(news string) {
		progress.Update("", 0)
		a.printer(a.stderr).Line("%s", news)
	}
	// Once is enough for all of the comparisons.
	if options.Announce = func(string) {}; len(options.Programs) > 0 {
		a.printer(a.stderr).Line("hone will run the program many times, so whatever it changes will be changed that often. Ctrl-C stops it.")
	}
	outcome, err := fix.Run(ctx, options)
	progress.Stop()
	if err != nil {
		return err
	}
	var unwritten error
	if write && ctx.Err() == nil {
		unwritten = outcome.Write()
	}
	a.warn(outcome.Warnings)
	failures := errors.Join(outcome.Failures...)
	if failures == nil || len(outcome.Fixes) > 0 || f.output.format == formatJSON {
		err = a.write(f.output, result{
			json: outcome.Report,
			text: func(p *render.Printer) {
				p.Fixes(&outcome.Report, f.limit, a.afterFixes(&outcome.Report, write)+draftsHint(&outcome.Report))
			},
			other: map[string]func(io.Writer) error{formatPatch: func(w io.Writer) error {
				_, err := io.WriteString(w, outcome.WholePatch())
				return err
			}, formatSARIF: func(w io.Writer) error { return render.FixesSARIF(w, &outcome.Report, a.sarifTool()) }},
		})
	}
	switch err = errors.Join(unwritten, err); {
	case ctx.Err() != nil:
		return exitError{exitInterrupted, errors.Join(errors.New("interrupted; no file was changed"), err)}
	case err != nil:
		return errors.Join(err, failures)
	case failures != nil:
		return exitError{exitFailed, failures}
	}
	return nil
}

// afterFixes words what has been done with the patch, or what can be.
func (a *app) afterFixes(r *fix.Report, write bool) string {
	switch {
	case r.Run == nil:
		return ""
	case r.WholePatch() == "":
		return fmt.Sprintf("Saved as %s. hone why %[1]s has advice for every costly line.", *r.Run)
	}
	saved := "The profile is saved as " + *r.Run
	if comparison := cmp.Or(r.DraftComparison, r.Comparison); comparison != nil {
		saved += ", and the comparison as " + *comparison
	}
	if len(r.Written) > 0 {
		return fmt.Sprintf("%s. Wrote %s.", saved, units.List(r.Written, "and"))
	}
	how := "give this output to git apply"
	if r.PatchDir != a.dir {
		how += " in " + symbol.ShellWord(r.PatchDir)
	}
	if !write {
		how = "add --write, or " + how
	}
	return fmt.Sprintf("%s. No file was changed: %s.", saved, how)
}

func draftsHint(r *fix.Report) string {
	if !r.HasUntriedDrafts {
		return ""
	}
	return " With --drafts, hone would try more, under assumptions that it states."
}
