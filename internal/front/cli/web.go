package cli

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/front/web"
	"github.com/hone/hone/internal/model/units"
)

const formatHTML = "html"

func (a *app) web() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "web [SOURCE...]",
		Short: "Show findings and every view in a browser, or write them as one file",
		Long: `Show findings, flame graph, call graph, table, source and stored runs in a browser.

It serves on loopback until Ctrl-C, and at a terminal it opens the browser. With -o it writes
one file that opens offline instead. The flags say where the page starts; press ? in it for the keys.`,
		Example: "  hone web\n  hone web cpu.pprof mem.pprof\n  hone web @8 --base @7\n  hone web -o report.html --no-source",
	}
	flags := a.addProfileFlags(cmd, usualGraphNodes)
	flags.writes(cmd, formatHTML)
	flags.query.NodeFraction, flags.query.EdgeFraction = usualNodeFraction, usualEdgeFraction
	cmd.Flag("limit").Usage = "the call graph shows at most `N` nodes"
	cmd.Flag("output").Usage = "write one HTML `file` that opens offline, instead of serving"
	refuse(cmd, "hone why and hone top write JSON", "json")
	listen := cmd.Flags().String("listen", "", "serve on this `address`, such as :8080 (default a free port on loopback)")
	noBrowser := cmd.Flags().Bool("no-browser", false, "do not open the browser")
	noSource := cmd.Flags().Bool("no-source", false, "leave out source code and instructions")
	intel := cmd.Flags().Bool("intel", false, "write x86 instructions in Intel's syntax")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		toFile := flags.output.file != "" || flags.output.format != ""
		if toFile && cmd.Flags().Changed("listen") {
			return errors.New("-o writes a file instead of serving, so it has no use for --listen")
		}
		if err := flags.check(); err != nil {
			return err
		}
		sources, err := flags.takeBinary(args)
		if err != nil {
			return err
		}
		var listener *web.Listener
		if toFile {
			collectRarely()
		} else {
			// A port that is taken should not cost the seconds of a server's profile.
			if listener, err = web.Listen(*listen); err != nil {
				return err
			}
			defer listener.Close()
		}
		// Until the sources are read there is nothing to clear away, so Ctrl-C just ends hone.
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		site, err := web.New(ctx, web.Options{
			Loader: flags.loader, Sources: sources, Bases: flags.bases, Query: flags.query, Binary: flags.binary, NoSource: *noSource, Intel: *intel,
		})
		if err != nil {
			return err
		}
		interrupted, stop := interruptible()
		defer stop()
		context.AfterFunc(interrupted, cancel)
		if toFile {
			return a.writeSite(site, flags.output)
		}
		return site.Show(listener, a.printer(a.stderr), !*noBrowser && terminalWidth(a.stderr) > 0)
	}
	return cmd
}

func (a *app) writeSite(site *web.Site, out *output) error {
	progress := a.progress()
	progress.Update("writing the views", 0)
	var page bytes.Buffer
	err := site.Export(&page)
	progress.Stop()
	if errors.Is(err, context.Canceled) {
		return exitError{status: exitInterrupted}
	} else if err != nil {
		return err
	}
	size := page.Len()
	err = a.write(out, result{other: map[string]func(io.Writer) error{formatHTML: func(w io.Writer) error {
		_, err := page.WriteTo(w)
		return err
	}}})
	if err == nil && out.file != "" {
		contents := "It holds the source of the hot functions; --no-source leaves that out."
		if site.NoSource {
			contents = "It holds no source."
		}
		a.printer(a.stderr).Line("Wrote %s, %s. %s", out.file, units.Bytes(float64(size)), contents)
	}
	return err
}
