package cli

import (
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// wantsJSON reports whether a command line expects JSON on standard output. It reads the flags
// again, and leniently, since the mistake that ended the command may have come before --json.
func wantsJSON(root *cobra.Command, args []string) bool {
	cmd, _, _ := root.Find(args)
	if cmd.DisableFlagParsing {
		return false
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	isJSON, format, file := flags.Bool("json", false, ""), flags.String("format", "", ""), flags.StringP("output", "o", "", "")
	cmd.Flags().VisitAll(func(own *pflag.Flag) {
		if flags.Lookup(own.Name) == nil {
			flags.StringP(own.Name, own.Shorthand, "", "")
			flags.Lookup(own.Name).NoOptDefVal = own.NoOptDefVal
		}
	})
	_ = flags.Parse(args)
	isProgramsOwn := cmd.Name() == "run" && *file != "" && *file != "-"
	return (*isJSON || *format == formatJSON) && !isProgramsOwn
}
