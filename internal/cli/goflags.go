package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hone/hone/internal/capture"
	"github.com/hone/hone/internal/render"
	"github.com/hone/hone/internal/store"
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

// captureFlags are the flags of every command that stores a run.
type captureFlags struct {
	options capture.Options
	limit   int
	output  *output
}

func addCaptureFlags(cmd *cobra.Command, formats ...string) *captureFlags {
	c := &captureFlags{output: addOutput(cmd, formats...)}
	cmd.Flags().StringVar(&c.options.Name, "save", "", "give the stored run a `name`, for use as @NAME")
	cmd.Flags().IntVar(&c.limit, "limit", usualFindings, "show at most `N` findings for each target; 0 shows all")
	addBuildFlags(cmd, &c.options.BuildFlags)
	return c
}

// begin checks the flags, and starts the progress line, which the caller must stop.
func (c *captureFlags) begin(a *app, quiet bool) (*render.Progress, error) {
	err := c.output.check()
	if err == nil {
		c.options.Store, err = store.Locate(a.dir)
	}
	if err != nil {
		return nil, err
	}
	progress := render.NewProgress(nil, 0)
	if !quiet {
		progress = a.progress()
	}
	c.options.Dir, c.options.Version, c.options.Progress = a.dir, version(), progress.Update
	return progress, nil
}

// savedAs words where a run went.
func (c *captureFlags) savedAs(stored *store.Run) string {
	if c.options.Name != "" {
		return "Saved as " + stored.Ref() + " and @" + c.options.Name + "."
	}
	return "Saved as " + stored.Ref() + "."
}
