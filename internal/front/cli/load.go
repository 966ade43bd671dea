package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/measure/live"
	"github.com/hone/hone/internal/model/run"
)

type loadResult struct {
	Run *string `json:"run"`
	run.Load
}

func (a *app) load() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load URL",
		Short: "Send HTTP load, and report throughput and latency",
		Long: `Send HTTP/1.1 load, and report throughput and latency.

Each connection sends its next request when the last is answered. With --rate, requests
come due at a fixed rate instead, and latency counts from when each was due.`,
		Example: "  hone load localhost:8080/items\n  hone load -c 64 -d 30s -H 'Accept: text/plain' https://localhost:8443/\n  hone load localhost:8080 --rate 2000",
	}
	c := addStoreFlags(cmd)
	f := addLoadFlags(cmd.Flags(), usualLoadDuration)
	cmd.Flags().Var(seconds{&f.Timeout}, "timeout", "give up on a request after this long")
	// A pasted wrk line works: hone needs no thread count, and always shows percentiles.
	cmd.Flags().IntP("threads", "t", 0, "")
	cmd.Flags().Bool("latency", false, "")
	cmd.Flag("threads").Hidden, cmd.Flag("latency").Hidden = true, true
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return errors.New("hone load takes one URL, as in: hone load localhost:8080/items")
		}
		f.url = args[0]
		traffic, err := f.traffic()
		if err != nil {
			return err
		}
		progress, err := c.begin(a, false)
		if err != nil {
			return err
		}
		ctx, stop := interruptible()
		defer stop()
		outcome, stored, loadErr := live.Load(ctx, c.options, *traffic)
		progress.Stop()
		if outcome == nil {
			return loadErr
		}
		document := loadResult{Load: *outcome}
		if stored != nil {
			document.Run = new(stored.Ref())
		}
		err = a.write(c.output, result{json: document, text: func(p *render.Printer) {
			if p.Load(outcome); stored != nil {
				p.Line("\n%s", c.savedAs(stored))
			}
		}})
		a.warn(outcome.Warnings)
		switch err = errors.Join(loadErr, err); {
		case ctx.Err() != nil:
			return exitError{exitInterrupted, err}
		case outcome.Requests == 0:
			return fmt.Errorf("%s gave no response at all", outcome.URL)
		}
		return err
	}
	return cmd
}
