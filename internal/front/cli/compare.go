package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/format/benchtext"
	"github.com/hone/hone/internal/front/render"
)

var comparisonFormats = []string{"csv", "markdown", formatBench, "svg"}

// verdictFlags are the flags that compare and ab share.
type verdictFlags struct {
	threshold float64
	failOn    []string
	layout    results.Layout
}

func addThreshold(cmd *cobra.Command, threshold *float64) {
	*threshold = compare.DefaultThreshold
	cmd.Flags().Func("threshold", "a change within this `percentage` counts as the same (default 3%)", func(text string) error {
		number, ok := strings.CutSuffix(text, "%")
		percent, err := strconv.ParseFloat(number, 64)
		if !ok || err != nil || !(percent >= 0 && percent < 1000) {
			return errors.New("it is written with a percent sign, as in 5%")
		}
		*threshold = percent / 100
		return nil
	})
}

func addVerdictFlags(cmd *cobra.Command) *verdictFlags {
	v := &verdictFlags{}
	addThreshold(cmd, &v.threshold)
	cmd.Flags().Func("fail-on", "exit with status 1 on this `verdict`: worse, or inconclusive, which includes worse", func(verdict string) error {
		var ok bool
		if v.failOn, ok = map[string][]string{compare.Worse: {compare.Worse}, compare.Inconclusive: {compare.Worse, compare.Inconclusive}}[verdict]; !ok {
			return errors.New("it takes worse or inconclusive")
		}
		return nil
	})
	return v
}

func (a *app) compare() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD NEW...",
		Short: "Compare saved benchmark results or stored runs",
		Long: `Compare saved results: the output of go test -bench, with or without -json, or stored runs.

The first is the baseline. LABEL=FILE names a side, and files with the same label are
pooled. One run of hone ab, or one benchcmp table, is a whole comparison.
--filter, --row, --col and --ignore take benchstat's syntax.`,
		Example: "  hone compare old.txt new.txt\n  hone compare @before @last -o chart.svg\n  hone compare results.txt --col /format --filter .unit:ns/op",
	}
	out, v, loader := addOutput(cmd, comparisonFormats...), addVerdictFlags(cmd), a.loader()
	flags := cmd.Flags()
	flags.StringVar(&v.layout.Filter, "filter", "", "use only the results that match this `query`")
	flags.StringVar(&v.layout.Row, "row", "", "the `keys` that make a row (default .fullname)")
	flags.StringVar(&v.layout.Col, "col", "", "the `keys` that make a side (default .file)")
	flags.StringVar(&v.layout.Ignore, "ignore", "", "do not keep results apart by these `keys`")
	addMaxInput(flags, &loader.Limit)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("hone compare needs results, as in: hone compare old.txt new.txt")
		}
		if err := out.check(); err != nil {
			return err
		}
		set, err := results.Load(&loader, args)
		if err != nil {
			return err
		}
		if r := set.Interleaved; r != nil && r.Threshold != nil && !flags.Changed("threshold") {
			v.threshold = *r.Threshold
		}
		return a.writeComparison(out, v, set, "")
	}
	return cmd
}

// judge gives the verdicts on a set, and explains what changed.
func (a *app) judge(v *verdictFlags, set *results.Set) (*compare.Comparison, error) {
	c, err := set.Judge(v.layout, v.threshold)
	if err != nil {
		if c != nil {
			a.warn(c.Warnings)
		}
		return nil, err
	}
	if err := diagnose.Changes(c, set); err != nil {
		c.Warnings = append(c.Warnings, "The changes are not explained: "+err.Error())
	}
	return c, nil
}

// writeComparison judges a set and writes the outcome, with a last line in text.
func (a *app) writeComparison(out *output, v *verdictFlags, set *results.Set, footer string) error {
	c, err := a.judge(v, set)
	if err != nil {
		return err
	}
	err = a.write(out, result{
		json: c,
		text: func(p *render.Printer) {
			if p.Comparison(c); footer != "" {
				p.Line("\n%s", footer)
			}
		},
		other: map[string]func(io.Writer) error{
			"csv":       func(w io.Writer) error { return render.ComparisonCSV(w, c) },
			"markdown":  func(w io.Writer) error { return render.ComparisonMarkdown(w, c) },
			"svg":       func(w io.Writer) error { return render.ComparisonChart(w, c) },
			formatBench: func(w io.Writer) error { return benchtext.WriteResults(w, set.Labelled()) },
		},
	})
	a.warn(c.Warnings)
	if err == nil && slices.Contains(v.failOn, c.Verdict) {
		return exitError{exitFailed, fmt.Errorf("the verdict is %s, which --fail-on forbids", c.Verdict)}
	}
	return err
}
