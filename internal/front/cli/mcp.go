package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/front/mcp"
)

func (a *app) mcp() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve hone's commands to a coding agent, over standard input and output",
		Long: `Serve hone's commands to a coding agent, by the Model Context Protocol.

The agent starts it, and talks over standard input and output. The tools build and run
the code in this folder and below. None edits your files.`,
		Example: "  hone mcp\n  hone mcp --allow-load\n  claude mcp add hone -- hone mcp",
		Args:    cobra.NoArgs,
	}
	options := mcp.Options{Root: a.dir}
	cmd.Flags().BoolVar(&options.AllowLoad, "allow-load", false, "let the agent send HTTP load, to any address that it names")
	cmd.Flags().BoolVar(&options.AllowAttach, "allow-attach", false, "let the agent profile running servers, at any address that it names")
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		if options.Executable, err = os.Executable(); err != nil {
			return err
		}
		options.Version = version()
		ctx, stop := interruptible()
		defer stop()
		return mcp.Serve(ctx, a.stdin, a.stdout, options)
	}
	return cmd
}
