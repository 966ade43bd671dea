package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/run"
)

// release is set by the linker, in the binaries of a release.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	} else if release == "" {
		return "(devel)"
	}
	return release
}

type about struct {
	Arch      string `json:"arch"`
	Go        string `json:"go"`
	OS        string `json:"os"`
	RunFormat int    `json:"run_format"`
	Version   string `json:"version"`
}

func (a *app) version() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print hone's version", Example: "  hone version\n  hone version --json", Args: cobra.NoArgs}
	out := addOutput(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := out.check(); err != nil {
			return err
		}
		return a.write(out, result{json: about{runtime.GOARCH, runtime.Version(), runtime.GOOS, run.Format, version()}, text: func(p *render.Printer) {
			p.Line("hone %s, built with %s for %s/%s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		}})
	}
	return cmd
}
