package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// forward defines hidden flags that are passed on to another program, as -PREFIXname=value.
func forward(flags *pflag.FlagSet, to *[]string, prefix, switches, withValues string) {
	for name := range strings.FieldsSeq(switches + " " + withValues) {
		shorthand := ""
		if len(name) == 1 {
			shorthand = name
		}
		flags.FuncP(name, shorthand, "", func(value string) error {
			*to = append(*to, "-"+prefix+name+"="+value)
			return nil
		})
		flag := flags.Lookup(name)
		flag.Hidden = true
		if strings.Contains(" "+switches+" ", " "+name+" ") {
			flag.NoOptDefVal = "true"
		}
	}
}

// addBuildFlags gives a command go's build flags.
func addBuildFlags(cmd *cobra.Command, to *[]string) {
	forward(cmd.Flags(), to, "",
		"a race msan asan trimpath modcacherw linkshared buildvcs cover",
		"p tags gcflags ldflags asmflags mod modfile overlay pgo buildmode installsuffix pkgdir toolexec covermode coverpkg coverprofile")
}
