package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// refuseHolders is for a command that cannot make a program dump its heap. It says how to get a dump instead.
func refuseHolders(cmd *cobra.Command) {
	cmd.Flags().BoolFunc("holders", "", func(string) error {
		return errors.New("net/http/pprof has no heap dump, so hone cannot take one from a running server. " +
			"Have the server call runtime.GC and then debug.WriteHeapDump on a file that only you can read, and run hone why DUMP --binary EXECUTABLE; " +
			"or start it with hone run --holders --load URL")
	})
	cmd.Flag("holders").Hidden = true
}
