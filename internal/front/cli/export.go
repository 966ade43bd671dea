package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
)

const (
	formatPprof      = "pprof"
	formatFolded     = "folded"
	formatSpeedscope = "speedscope"
	formatCallgrind  = "callgrind"
)

func (a *app) export() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [SOURCE...] --format FORMAT",
		Short: "Convert and merge profiles",
		Long: `Convert and merge profiles, into pprof, folded, speedscope or callgrind.

A stored run is written with its totals, as it was recorded. With --base, runs are compared
per operation, and folded stacks get two counts.`,
		Example: "  hone export @7 -o default.pgo\n  hone export cpu-*.pprof -o merged.pb.gz\n  hone export mem.pprof --metric alloc_space --format folded",
	}
	flags := a.addProfileFlags(cmd, 0)
	flags.writes(cmd, formatPprof, formatFolded, formatSpeedscope, formatCallgrind)
	refuse(cmd, "it writes every sample, in the format that --format names", "sort", "limit", "json")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		o := flags.output
		o.format = cmp.Or(o.format, exportFormatOf(o.file))
		if err := a.checkExport(flags); err != nil {
			return err
		}
		flags.undivided = len(flags.bases) == 0
		loaded, base, err := flags.load(args)
		if err != nil {
			return err
		}
		e := exporter{loaded, cmp.Or(base, loaded.Profile.Base), flags.query, a.warn}
		return a.write(o, result{other: map[string]func(io.Writer) error{
			formatPprof: e.pprof, formatFolded: e.folded, formatSpeedscope: e.speedscope, formatCallgrind: e.callgrind,
		}})
	}
	return cmd
}

func exportFormatOf(file string) string {
	switch name := strings.ToLower(filepath.Base(file)); {
	case strings.Contains(name, "callgrind"):
		return formatCallgrind
	case slices.Contains([]string{".folded", ".collapsed", ".txt"}, filepath.Ext(name)):
		return formatFolded
	case slices.Contains([]string{".json", ".speedscope"}, filepath.Ext(name)):
		return formatSpeedscope
	}
	return ""
}

func (a *app) checkExport(flags *viewFlags) error {
	o := flags.output
	if err := o.check(); err != nil {
		return err
	}
	switch {
	case o.format == formatPprof && o.file == "" && terminalWidth(a.stdout) > 0:
		return errors.New("pprof's format is not text; give a file, as in -o merged.pb.gz, or another --format")
	case flags.query.By != "" && (o.format == formatPprof || o.format == formatCallgrind):
		return fmt.Errorf("%s keeps every line, so it has no use for --by", o.format)
	}
	return nil
}

type exporter struct {
	*input.Loaded
	base  *profile.Profile
	query profile.Query
	warn  func([]string)
}

func (e exporter) pprof(w io.Writer) error {
	p, warnings, err := e.query.Apply(e.Profile)
	if err != nil {
		return err
	}
	warnings = slices.Concat(p.Warnings, warnings)
	if e.query.Metric != "" {
		metric, _, err := p.ChooseMetric(e.query.Metric)
		if err != nil {
			return err
		}
		p.DefaultMetric = p.Metrics[metric].Name
	}
	if e.base != nil {
		base, _, err := e.query.Lenient().Apply(e.base)
		if err != nil {
			return err
		}
		if p, err = profile.Subtract(p, base, true); err != nil {
			return err
		}
	}
	if !e.query.IsZero() {
		p = p.Compacted()
	}
	for m, metric := range p.Metrics {
		if slices.ContainsFunc(p.Values[m], func(v int64) bool { return metric.Divisor != 0 && metric.Scale(v) != math.Round(metric.Scale(v)) }) {
			warnings = append(warnings, "pprof's format has only whole numbers, so "+metric.Name+" is rounded; --format folded keeps fractions")
		}
	}
	e.warn(warnings)
	return pprof.Write(w, p)
}

func (e exporter) stacks() (*view.Stacks, error) {
	stacks, err := view.NewStacks(e.Profile, e.base, e.query)
	if err == nil {
		e.warn(stacks.Warnings)
	}
	return stacks, err
}

func (e exporter) folded(w io.Writer) error {
	stacks, err := e.stacks()
	if err != nil {
		return err
	}
	return render.Folded(w, stacks)
}

func (e exporter) speedscope(w io.Writer) error {
	if e.base != nil {
		return errors.New("speedscope cannot show a difference; hone flame does, and the other formats hold one")
	}
	stacks, err := e.stacks()
	if err != nil {
		return err
	}
	return render.Speedscope(w, strings.Join(e.Sources, ", "), stacks)
}

func (e exporter) callgrind(w io.Writer) error {
	e.query.By = "address"
	graph, err := view.NewGraph(e.Profile, e.base, e.query)
	if err != nil {
		return err
	}
	e.warn(graph.Warnings)
	return render.Callgrind(w, graph, graph.Unit, 1)
}
