package cli

import "github.com/spf13/cobra"

// refuseHolders is for a command that cannot make a program dump its heap.
func refuseHolders(*cobra.Command) {}
