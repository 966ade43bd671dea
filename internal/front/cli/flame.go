package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
)

func (a *app) flame() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "flame [SOURCE...] -o FILE",
		Short: "Draw the flame graph",
		Long: `Draw the flame graph, as one SVG that works offline: click a frame to zoom, and press / to search.

Colours tell your code from libraries and the runtime. With --base, red grew and blue shrank.`,
		Example: "  hone flame -o flame.svg\n  hone flame mem.pprof --metric alloc_space --reverse --inverted -o allocs.svg\n  hone flame @8 --base @7 -o change.svg",
	}
	flags := a.addProfileFlags(cmd, 0)
	flags.writes(cmd, formatSVG, formatJSON)
	refuse(cmd, "frames come widest first, and --node-fraction leaves out the narrow ones", "sort", "limit")
	cmd.Flags().Float64Var(&flags.query.NodeFraction, "node-fraction", 0.00004, "leave out frames narrower than this `fraction`; without this flag, an SVG of a modest profile keeps them all")
	acceptPprofSpellings(cmd)
	title := cmd.Flags().String("title", "", "put this `text` above the picture")
	inverted := cmd.Flags().Bool("inverted", false, "put the root at the top, as an icicle graph")
	reversed := cmd.Flags().Bool("reverse", false, "start from the innermost functions, with their callers above")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := a.checkPicture(cmd, flags.output); err != nil {
			return err
		}
		loaded, base, err := flags.loadToSum(args)
		if err != nil {
			return err
		}
		var flame *view.Flame
		switch {
		case flags.output.format != formatSVG:
			flame, err = view.NewFlame(loaded.Profile, base, flags.query, *reversed)
		case cmd.Flags().Changed("node-fraction"):
			flame, err = view.NewSearchableFlame(loaded.Profile, base, flags.query, *reversed, 0)
		default:
			flame, err = view.NewSearchableFlame(loaded.Profile, base, flags.query, *reversed, view.WholeFrames)
		}
		if err != nil {
			return err
		}
		caption := render.NewCaption(*title, loaded.Origin, flame.Summary)
		if *reversed {
			caption.Notes = append(caption.Notes, "Reversed: each function is followed by its callers.")
		}
		return a.show(flags, loaded.Origin, flame.Summary, flame, nil, map[string]func(io.Writer) error{
			formatSVG: func(w io.Writer) error { return render.FlameSVG(w, caption, flame, *inverted) },
		})
	}
	return cmd
}
