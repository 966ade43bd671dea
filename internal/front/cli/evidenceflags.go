package cli

import (
	"strconv"

	"github.com/spf13/cobra"
)

func (c *captureFlags) addWall(cmd *cobra.Command, byDefault string) {
	cmd.Flags().BoolFunc("wall", "trace the execution, to say where elapsed time goes (default: "+byDefault+")", func(text string) error {
		on, err := strconv.ParseBool(text)
		c.options.Wall = &on
		return err
	})
}

func (c *captureFlags) addHolders(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.options.Holders, "holders", false, "dump the heap, to say what keeps memory alive")
}

func (c *captureFlags) addProbes(cmd *cobra.Command, byDefault bool) {
	cmd.Flags().BoolVar(&c.options.Probes, "probes", byDefault, "run the code again with probes, to count what it does and on what values")
}
