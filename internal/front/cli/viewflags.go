package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/data/pyroscope"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
)

// viewGroups are the commands that read profiles.
func (a *app) viewGroups() []group {
	return []group{
		{"Understand:", []*cobra.Command{a.why(), a.top(), a.list(), a.peek(), a.traces(), a.tags(), a.disasm(), a.graph(), a.flame(), a.web()}},
		{"Work with other tools:", []*cobra.Command{a.export(), a.push(), a.pprof(), a.mcp()}},
	}
}

// viewFlags are the flags that every view shares.
type viewFlags struct {
	query  profile.Query
	loader input.Loader
	bases  []string
	output *output
	// binaryPath and binary are the executable that the user gave, if any.
	binaryPath string
	binary     *objfile.Binary
	// undivided asks for a run's figures as they were recorded, not per operation.
	undivided bool
}

// addProfileFlags is addViewFlags for the commands that call load.
func (a *app) addProfileFlags(cmd *cobra.Command, limit int, formats ...string) *viewFlags {
	v := a.addViewFlags(cmd, limit, formats...)
	cmd.Flags().StringVar(&v.binaryPath, "binary", "", "the Go `executable` that was profiled, for instructions and for a profile that has only addresses")
	return v
}

// limitCounts tells the help what --limit counts.
func limitCounts(cmd *cobra.Command, things string) {
	cmd.Flag("limit").Usage = "show at most `N` " + things + "; 0 shows all"
}

// writes replaces the formats that a command offers. The first is the default.
func (v *viewFlags) writes(cmd *cobra.Command, formats ...string) {
	v.output.formats = formats
	cmd.Flag("format").Usage = "output `format`: " + units.List(formats, "or")
}

func (a *app) addViewFlags(cmd *cobra.Command, limit int, formats ...string) *viewFlags {
	v := &viewFlags{loader: a.loader(), output: addOutput(cmd, formats...)}
	flags := cmd.Flags()
	flags.StringVar(&v.query.Metric, "metric", "", "the `metric` to show: cpu, alloc_space, alloc_objects, inuse_space, inuse_objects, block, mutex, goroutine, wall, held_space, held_objects, or any in the file")
	flags.StringVar(&v.loader.Bench, "bench", "", "only the benchmarks of a stored run that match `regexp`")
	flags.StringVar(&v.query.Focus, "focus", "", "keep only stacks with a frame that matches `regexp`")
	flags.StringVar(&v.query.Ignore, "ignore", "", "drop stacks with a frame that matches `regexp`")
	flags.StringVar(&v.query.Hide, "hide", "", "remove the frames that match `regexp`, and keep their stacks")
	flags.StringArrayVar(&v.query.Tags, "tag", nil, "keep only samples whose label matches `key=value`")
	flags.StringArrayVar(&v.bases, "base", nil, "show the difference from this `SOURCE`")
	flags.StringVar(&v.query.By, "by", "", "`group` by function, line, file or package")
	flags.StringVar(&v.query.Sort, "sort", "", "`order` by flat or cum")
	flags.IntVar(&v.query.Limit, "limit", limit, "show at most `N`; 0 shows all")
	flags.StringArrayVar(&v.loader.SourcePath, "source-path", nil, "also look for source in this `folder`")
	addFetchFlags(flags, &v.loader)
	return v
}

// addFetchFlags adds the flags for sources that are URLs, and the limit on any source.
func addFetchFlags(flags *pflag.FlagSet, loader *input.Loader) {
	addRemoteFlags(flags, &loader.Remote)
	loader.Remote = loader.RemoteOptions()
	flags.Var(seconds{&loader.Remote.Timeout}, "timeout", "how long a server may take to answer")
	addMaxInput(flags, &loader.Limit)
}

func (a *app) loader() input.Loader {
	return input.Loader{Dir: a.dir, Stdin: a.stdin, Limit: format.DefaultLimit}
}

func (v *viewFlags) check() error {
	v.loader.Metric = v.query.Metric
	if v.query.Sort != "" && v.query.Sort != "flat" && v.query.Sort != "cum" {
		return fmt.Errorf("--sort takes flat or cum, not %q", v.query.Sort)
	}
	if v.query.Limit < 0 {
		return fmt.Errorf("--limit takes 0 or more, not %d", v.query.Limit)
	}
	for _, fraction := range []float64{v.query.NodeFraction, v.query.EdgeFraction} {
		if !(fraction >= 0 && fraction <= 1) {
			return fmt.Errorf("a fraction is from 0 to 1, such as 0.01 for 1%%, not %v", fraction)
		}
	}
	return v.output.check()
}

// load returns the profile of the sources, and that of the base or nil.
func (v *viewFlags) load(sources []string) (loaded *input.Loaded, base *profile.Profile, err error) {
	if err := v.check(); err != nil {
		return nil, nil, err
	}
	collectRarely()
	if sources, err = v.takeBinary(sources); err != nil {
		return nil, nil, err
	}
	if loaded, err = v.loadNamed(sources); err != nil || len(v.bases) == 0 {
		return loaded, nil, err
	}
	before, err := v.loadNamed(v.bases)
	if err != nil {
		return nil, nil, err
	}
	if p := loaded.Profile; slices.ContainsFunc(sources, pyroscope.IsQuery) && slices.ContainsFunc(v.bases, pyroscope.IsQuery) && p.DurationNanos != before.Profile.DurationNanos {
		p.Warnings = append(p.Warnings, fmt.Sprintf("this covers %v and the base %v, so their totals differ for that reason too", time.Duration(p.DurationNanos), time.Duration(before.Profile.DurationNanos)))
	}
	loaded.Finder.BaseSnapshot = before.Finder.Snapshot
	return loaded, before.Profile, input.CheckComparable(before.Per, loaded.Per)
}

// loadToSum is load for a view that only adds up one metric.
func (v *viewFlags) loadToSum(sources []string) (loaded *input.Loaded, base *profile.Profile, err error) {
	// Other sources may settle on another default metric, and filters warn by what all samples hold.
	v.loader.OnlyMetric = len(sources) == 1 && len(v.bases) == 0 && v.query.IsZero()
	return v.load(sources)
}

// collectRarely suits a view, or the model of one build: nearly all that is allocated lives until the end.
func collectRarely() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// takeBinary opens the executable of --binary, or one given before or after the profiles, as pprof allows.
func (v *viewFlags) takeBinary(sources []string) (profiles []string, err error) {
	if last := len(sources) - 1; last > 0 && v.binaryPath == "" {
		if objfile.IsExecutable(sources[0]) {
			v.binaryPath, sources = sources[0], sources[1:]
		} else if objfile.IsExecutable(sources[last]) {
			v.binaryPath, sources = sources[last], sources[:last]
		}
	}
	if v.binaryPath != "" {
		v.loader.Binary = v.binaryPath
		v.binary, err = objfile.Open(v.binaryPath)
	}
	return sources, err
}

// loadNamed loads sources, and takes from the binary the names that they lack.
func (v *viewFlags) loadNamed(sources []string) (*input.Loaded, error) {
	loaded, err := v.loader.Load(sources)
	if err != nil {
		return nil, err
	}
	if v.undivided {
		if loaded.Profile, err = loaded.Profile.Undivided(); err != nil {
			return nil, err
		}
	}
	if p := loaded.Profile; v.binary != nil {
		loaded.Profile, err = v.binary.Symbolize(p, false)
	} else if len(p.Functions) == 0 && len(p.Locations) > 0 {
		p.Warnings = append(p.Warnings, "the profile has addresses but no names; for a Go program, --binary supplies them")
	}
	return loaded, err
}

// show writes a view as text or, beside its origin, as JSON.
func (a *app) show(v *viewFlags, origin input.Origin, summary view.Summary, data any, text func(*render.Printer), other map[string]func(io.Writer) error) error {
	a.warn(summary.Warnings)
	return a.write(v.output, result{json: joined{origin, data}, text: text, other: other})
}

// joined is two objects written as one.
type joined [2]any

func (j joined) MarshalJSON() ([]byte, error) {
	var first, second bytes.Buffer
	if err := errors.Join(render.JSON(&first, j[0]), render.JSON(&second, j[1])); err != nil {
		return nil, err
	}
	return slices.Concat(bytes.TrimSuffix(first.Bytes(), []byte("}\n")), []byte(","), second.Bytes()[1:]), nil
}

// refuse rejects shared flags that mean nothing to a command, rather than ignoring them.
func refuse(cmd *cobra.Command, instead string, names ...string) {
	for _, name := range names {
		cmd.Flag(name).Hidden = true
	}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range names {
			if cmd.Flags().Changed(name) {
				return fmt.Errorf("%s has no use for --%s; %s", cmd.CommandPath(), name, instead)
			}
		}
		return nil
	}
}

func addMaxInput(flags *pflag.FlagSet, limit *int64) {
	flags.Func("max-input", "the most that an input may unzip to, such as 4GiB (`size`; default 1GiB)", func(text string) error {
		parts := regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([kmgt]?)i?b?$`).FindStringSubmatch(strings.ToLower(text))
		if parts == nil {
			return fmt.Errorf("%q is not a size such as 4GiB", text)
		}
		number, err := strconv.ParseFloat(parts[1], 64)
		*limit = int64(min(number*map[string]float64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}[parts[2]], 1<<62))
		return err
	})
}
