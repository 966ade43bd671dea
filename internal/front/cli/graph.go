package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
)

const (
	formatSVG = "svg"
	formatDOT = "dot"

	usualGraphNodes   = 80
	usualNodeFraction = 0.005
	usualEdgeFraction = 0.001
)

func (a *app) graph() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph [SOURCE...] -o FILE",
		Short: "Draw the call graph",
		Long: `Draw the call graph, as SVG that pans and zooms in a browser, or as DOT. It needs no Graphviz.

Larger text is more flat cost, and a redder box more cum. A thick border marks the hot path.
A dotted edge passes through functions that were left out.`,
		Example: "  hone graph -o graph.svg\n  hone graph cpu.pprof --focus Decode --limit 30 -o graph.svg\n  hone graph @8 --base @7 -o change.svg",
	}
	flags := a.addProfileFlags(cmd, usualGraphNodes)
	limitCounts(cmd, "nodes")
	flags.writes(cmd, formatSVG, formatDOT, formatJSON)
	cmd.Flags().Float64Var(&flags.query.NodeFraction, "node-fraction", usualNodeFraction, "leave out nodes whose cum is less than this `fraction`")
	cmd.Flags().Float64Var(&flags.query.EdgeFraction, "edge-fraction", usualEdgeFraction, "leave out edges that carry less than this `fraction`")
	cmd.Flags().IntVar(&flags.query.Limit, "node-count", flags.query.Limit, "pprof's name for --limit `N`")
	acceptPprofSpellings(cmd)
	title := cmd.Flags().String("title", "", "put this `text` above the picture")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if filepath.Ext(flags.output.file) == ".gv" && flags.output.format == "" && !flags.output.json {
			flags.output.format = formatDOT
		}
		if err := a.checkPicture(cmd, flags.output); err != nil {
			return err
		}
		loaded, base, err := flags.loadToSum(args)
		if err != nil {
			return err
		}
		graph, err := view.NewPicture(loaded.Profile, base, flags.query)
		if err != nil {
			return err
		}
		caption, figures := render.NewCaption(*title, loaded.Origin, graph.Summary), render.FiguresIn(graph.Unit)
		return a.show(flags, loaded.Origin, graph.Summary, graph, nil, map[string]func(io.Writer) error{
			formatSVG: func(w io.Writer) error { return render.GraphSVG(w, caption, graph, figures) },
			formatDOT: func(w io.Writer) error { return render.GraphDOT(w, caption, graph, figures) },
		})
	}
	return cmd
}

// acceptPprofSpellings makes -nodecount mean --node-count, and so on.
func acceptPprofSpellings(cmd *cobra.Command) {
	spellings := map[string]string{"nodecount": "node-count", "nodefraction": "node-fraction", "edgefraction": "edge-fraction"}
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(spellings[name], name))
	})
}

// checkPicture keeps SVG off a terminal.
func (a *app) checkPicture(cmd *cobra.Command, o *output) error {
	if o.file == "" && o.format == "" && !o.json && terminalWidth(a.stdout) > 0 {
		return fmt.Errorf("a picture needs a file, as in: %s -o %s.svg", cmd.CommandPath(), cmd.Name())
	}
	return nil
}
