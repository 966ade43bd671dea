package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/rules"
)

const usualFindings = 10

func (a *app) why() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why [SOURCE...]",
		Short: "Rank the findings: line, cost, cause and fix",
		Long: `Rank the findings of a stored run or of profiles: line, cost, cause and fix.

CPU, heap, block, mutex and goroutine profiles of one program can be given together.
Run it in the program's checkout, where hone can add the compiler's reasons.`,
		Example: "  hone why\n  hone why @7 --bench Encode --metric alloc_objects\n  hone why cpu.pprof mem.pprof\n  hone why --brief --json\n  hone why --finding 59428c32a4f9\n  hone why --file parse.go --format lines\n  hone why --explain escape",
	}
	flags := a.addProfileFlags(cmd, usualFindings, formatLines, formatSARIF)
	flags.output.addBrief(cmd)
	cmd.Flag("binary").Usage = "the Go `executable` that wrote a heap dump"
	limitCounts(cmd, "findings for each target")
	refuse(cmd, "hone top takes it", "by", "sort")
	key := cmd.Flags().String("finding", "", "give only the finding with this `key`, in full and with its source; --brief shows the keys")
	file := cmd.Flags().String("file", "", "give only the findings in the file at this `path`")
	kind := cmd.Flags().String("explain", "", "give a short lesson on this `kind` of finding, with a before and after")
	_ = cmd.RegisterFlagCompletionFunc("explain", cobra.FixedCompletions(rules.Kinds(), cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.check(); err != nil {
			return err
		}
		if cmd.Flags().Changed("explain") {
			if format := flags.output.format; format != formatText && format != formatJSON {
				return fmt.Errorf("a lesson is text or JSON, not %s", format)
			}
			l, err := rules.Lesson(*kind)
			if err != nil {
				return err
			}
			return a.write(flags.output, result{json: l, text: func(p *render.Printer) { p.Lesson(l) }})
		}
		if *key != "" && flags.output.brief {
			return errors.New("--finding gives one finding in full, so it does not go with --brief")
		}
		args, err := flags.takeBinary(args)
		if err != nil {
			return err
		}
		collectRarely()
		ctx, stop := interruptible()
		defer stop()
		progress := a.progress()
		progress.Update("finding causes", 0)
		request := diagnose.Request{Loader: &flags.loader, Filter: flags.query.Filter}
		report, err := request.Sources(ctx, args)
		var since changes
		if err == nil && len(flags.bases) > 0 {
			var base *finding.Report
			if base, err = request.Sources(ctx, flags.bases); err == nil {
				since.Changes, err = diagnose.Since(base, report)
			}
		}
		progress.Stop()
		if ctx.Err() != nil {
			return exitError{status: exitInterrupted}
		} else if err != nil {
			return err
		}
		next := ""
		if report.Run != nil {
			next = render.NextStep(report)
		}
		if cmd.Flags().Changed("file") {
			next, err = "", a.keepFile(report, *file)
		}
		if err == nil && cmd.Flags().Changed("finding") {
			next, flags.query.Limit, err = "", 0, keepFinding(report, *key, &flags.loader)
		}
		if err != nil {
			return err
		}
		a.warn(report.Warnings)
		found := a.findings(flags.output, report, flags.query.Limit, func(p *render.Printer) {
			if len(report.Targets) == 0 {
				p.Line("No finding is in %s.", *file)
			}
			p.Changes(since.Changes)
			if report.Run != nil {
				p.Line("\nFrom %s.%s", *report.Run, next)
			}
		})
		if since.Changes != nil {
			found.json = joined{found.json, since}
		}
		return a.write(flags.output, found)
	}
	return cmd
}

// changes is what hone why --base adds to a report.
type changes struct {
	Changes []compare.Explanation `json:"changes,omitempty"`
}

// keepFile narrows a report to the findings with a line in a file. A path that is not at hand is taken for the end of one.
func (a *app) keepFile(report *finding.Report, path string) error {
	wanted, missing := os.Stat(path)
	if missing == nil && wanted.IsDir() {
		return fmt.Errorf("--file takes a file, and %s is a folder", path)
	}
	places, ending := a.places(), "/"+filepath.ToSlash(filepath.Clean(path))
	report.Narrow(func(f finding.Finding) bool {
		return f.IsIn(func(file, profiled string) bool {
			if missing != nil {
				return strings.HasSuffix("/"+file, ending) || strings.HasSuffix("/"+profiled, ending)
			}
			info, err := os.Stat(places.Find(file, profiled))
			return err == nil && os.SameFile(info, wanted)
		})
	})
	if missing != nil && len(report.Targets) == 0 {
		return fmt.Errorf("there is no file %q, here or among the findings; hone why --format lines shows theirs", path)
	}
	return nil
}

// keepFinding narrows a report to one finding, in the target where it matters most, and adds its source.
func keepFinding(report *finding.Report, key string, loader *input.Loader) error {
	report.Narrow(func(f finding.Finding) bool { return f.Key == key })
	if len(report.Targets) == 0 {
		return fmt.Errorf("no finding has the key %q; hone why --brief shows the keys, which change if their lines are edited", key)
	}
	t := slices.MaxFunc(report.Targets, func(a, b finding.Target) int { return finding.ByCost(a.Findings[0], b.Findings[0]) })
	if others := len(report.Targets) - 1; others > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("It is also in %s, with no larger share. --bench chooses one.", units.Count(float64(others), "other target")))
	}
	if t.Overview = nil; t.Latency != nil {
		t.Latency.Histogram, t.Latency.Typical, t.Latency.Slow = nil, nil, nil
	}
	report.Targets = []finding.Target{t}
	f, finder := &t.Findings[0], loader.Finder()
	if report.Run != nil {
		r, err := loader.OpenRun(*report.Run)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(r.Variants, func(v run.Variant) bool { return v.Label == t.Variant }); i >= 0 {
			loader.Variant = &i
		}
		finder = loader.Finder(r)
	}
	// A finding quotes its line only if the file is the one that was measured.
	if file, err := finder.Find(f.Path, f.Function); err == nil && file.Doubt == "" && f.Source != "" {
		for line, last := file.Around(f.Line); line <= last; line++ {
			f.Excerpt = append(f.Excerpt, finding.SourceLine{Line: line, Text: file.Line(line)})
		}
	} else if f.File != "" {
		report.Warnings = append(report.Warnings, "The source of "+f.File+" as it was measured is not at hand. Run hone in that checkout, or give --source-path.")
	}
	return nil
}
