package pprofcli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
)

// settings are the options that are both flags and variables of the shell.
type settings struct {
	profile.Query
	tagFocus, tagRoot, tagLeaf string
	granularity, unit, output  string
	sourcePath, trimPath       string
	divideBy                   float64
	trim, compact, intel       bool
}

// usualCount stands for the node count that suits each report.
const usualCount = -1

var granularities = map[string]string{
	"functions": "function", "filefunctions": "filefunction", "files": "filepart", "lines": "line", "addresses": "address",
}

// choice is a variable with a few values, each of which is also a flag: sort=cum, or -cum.
type choice struct {
	value  *string
	values []string
}

func (c choice) String() string {
	if c.value == nil {
		return ""
	}
	return *c.value
}

func (c choice) Set(value string) error {
	if !slices.Contains(c.values, value) {
		return fmt.Errorf("it takes %s", units.List(c.values, "or"))
	}
	*c.value = value
	return nil
}

func (c choice) define(flags *flag.FlagSet, name, usage string) {
	*c.value = c.values[0]
	flags.Var(c, name, usage+": "+units.List(c.values, "or"))
	for _, value := range c.values {
		flags.BoolFunc(value, "short for "+name+"="+value, func(text string) error {
			on, err := strconv.ParseBool(text)
			if on {
				*c.value = value
			} else if *c.value == value {
				*c.value = c.values[0]
			}
			return err
		})
	}
}

// define gives each setting its name, default and help.
func (s *settings) define() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&s.Metric, "sample_index", "", "the sample type to show, by name or number")
	flags.BoolVar(&s.Mean, "mean", false, "divide by the first sample type, which is a count")
	flags.StringVar(&s.unit, "unit", "minimum", "the unit to show, such as ms or MB; auto picks one for each figure")
	flags.Float64Var(&s.divideBy, "divide_by", 1, "divide every figure by this")
	choice{&s.Sort, []string{"flat", "cum"}}.define(flags, "sort", "the order of rows")
	choice{&s.granularity, []string{"functions", "filefunctions", "files", "lines", "addresses"}}.define(flags, "granularity", "what a row is")
	flags.BoolVar(&s.NoInlines, "noinlines", false, "charge inlined calls to their callers")
	flags.BoolVar(&s.Columns, "showcolumns", false, "show column numbers with lines")

	flags.IntVar(&s.Limit, "nodecount", usualCount, "the most nodes to show")
	flags.Float64Var(&s.NodeFraction, "nodefraction", 0.005, "leave out nodes below this fraction of the total")
	flags.Float64Var(&s.EdgeFraction, "edgefraction", 0.001, "leave out edges below this fraction of the total")
	flags.BoolVar(&s.trim, "trim", true, "obey nodecount, nodefraction and edgefraction")
	flags.BoolVar(&s.DropNegative, "drop_negative", false, "leave out nodes with a negative difference")
	flags.BoolVar(&s.Relative, "relative_percentages", false, "take shares of what the filters leave")

	flags.StringVar(&s.Focus, "focus", "", "keep only stacks with a frame that matches")
	flags.StringVar(&s.Ignore, "ignore", "", "drop stacks with a frame that matches")
	flags.StringVar(&s.Hide, "hide", "", "remove the frames that match")
	flags.StringVar(&s.Show, "show", "", "remove the frames that do not match")
	flags.StringVar(&s.ShowFrom, "show_from", "", "remove the callers of the outermost match")
	flags.StringVar(&s.PruneFrom, "prune_from", "", "remove the callees of the innermost match")
	flags.StringVar(&s.tagFocus, "tagfocus", "", "keep only samples with a matching label: key=regexp, or a range such as 1kb:4kb")
	flags.StringVar(&s.TagIgnore, "tagignore", "", "drop samples with a matching label")
	flags.StringVar(&s.TagShow, "tagshow", "", "keep only the labels whose key matches")
	flags.StringVar(&s.TagHide, "taghide", "", "remove the labels whose key matches")
	flags.StringVar(&s.tagRoot, "tagroot", "", "add these labels, with commas between, as frames at the root")
	flags.StringVar(&s.tagLeaf, "tagleaf", "", "add these labels as frames at the leaf")

	flags.StringVar(&s.output, "output", "", "write the report to this file")
	flags.BoolVar(&s.compact, "compact_labels", false, "leave out the profile's heading")
	flags.StringVar(&s.sourcePath, "source_path", "", "folders to look for source in")
	flags.StringVar(&s.trimPath, "trim_path", "", "prefixes to take off the names of files")
	flags.BoolVar(&s.intel, "intel_syntax", false, "write x86 instructions in Intel's syntax")
	return flags
}

func (s *settings) check() error {
	if !(s.divideBy > 0) {
		return errors.New("divide_by must be more than 0")
	}
	return nil
}

// refuseMeans rejects the settings that only a table or graph of nodes can follow.
func (s *settings) refuseMeans(report string) error {
	for option, on := range map[string]bool{"mean": s.Mean, "drop_negative": s.DropNegative} {
		if on {
			return fmt.Errorf("%s has no use for %s; top with granularity lines has", report, option)
		}
	}
	return nil
}

// activeFilters lists the filters as pprof's heading does.
func (s *settings) activeFilters() (lines []string) {
	const longest = 80
	for _, filter := range [][2]string{
		{"focus", s.Focus}, {"ignore", s.Ignore}, {"hide", s.Hide}, {"show", s.Show}, {"show_from", s.ShowFrom},
		{"tagfocus", s.tagFocus}, {"tagignore", s.TagIgnore}, {"tagshow", s.TagShow}, {"taghide", s.TagHide},
	} {
		if text := filter[0] + "=" + filter[1]; len(text) > longest {
			lines = append(lines, "   "+strings.ToValidUTF8(text[:longest], "")+"…")
		} else if filter[1] != "" {
			lines = append(lines, "   "+text)
		}
	}
	if lines == nil {
		return nil
	}
	return append([]string{"Active filters:"}, lines...)
}

const (
	useSVG   = "use -svg, or pipe -dot through Graphviz"
	useWeb   = "use -web, which opens the graph in a browser"
	useViews = "use hone's own views, such as hone top URL, with --cert, --key and --cacert"
)

// lacking has pprof's flags and commands that hone has not, each with what to use.
var lacking = map[string]string{
	"png": useSVG, "gif": useSVG, "pdf": useSVG, "ps": useSVG,
	"eog": useWeb, "evince": useWeb, "gv": useWeb,
	"tls_cert": useViews, "tls_key": useViews, "tls_ca": useViews,
	"kcachegrind": "write a file with -callgrind, and open that in KCachegrind",
	"topproto":    "use hone top --json",
	"call_tree":   "hone flame shows the call tree",
	"tools":       "hone reads Go binaries itself, so leave it out",
	"timeout":     "hone waits for as long as -seconds needs, and a margin",
	"buildid":     "give the binary before the profile",
}

func refusal(spelled, name string) error {
	return fmt.Errorf("hone pprof has no %s; %s", spelled, lacking[name])
}
