package cli

import (
	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/front/pprofcli"
)

func (a *app) pprof() *cobra.Command {
	return &cobra.Command{
		Use:                "pprof [pprof's flags] [binary] SOURCE...",
		Short:              "Take pprof's command line, or open its shell",
		Example:            "  hone pprof -top -cum cpu.pprof\n  hone pprof -http=localhost:8080 cpu.pprof\n  hone pprof ./server heap.pprof",
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			collectRarely()
			return pprofcli.Run(args, pprofcli.Host{
				Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr, Loader: a.loader(), Printer: a.printer, Interruptible: interruptible,
			})
		},
	}
}
