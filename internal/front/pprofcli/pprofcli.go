// Package pprofcli is pprof's command line and shell, translated into hone's queries and views.
// Its tables keep pprof's layout, since scripts parse them.
package pprofcli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// Host is what the rest of hone's command line provides.
type Host struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Loader         input.Loader
	Printer        func(io.Writer) *render.Printer
	// Interruptible returns a context that ends on Ctrl-C.
	Interruptible func() (context.Context, context.CancelFunc)
}

// request is the flags that only the command line has.
type request struct {
	sources, bases, diffBases []string
	symbolize, comment        string
	normalize, noBrowser      bool
	// http is the address to serve on, if there is one.
	http string
	// chosen has the reports that were asked for, each with its pattern.
	chosen map[string]string
}

// workbench is a loaded profile, and the settings that reports on it use.
type workbench struct {
	Host
	settings
	variables *flag.FlagSet
	loaded    *input.Loaded
	sides     sides
	binary    *objfile.Binary
	inShell   bool
	// inputs are the sources, bases and binary as they were given.
	inputs []string
}

// Run obeys pprof's arguments.
func Run(args []string, host Host) error {
	s := &workbench{Host: host}
	s.variables = s.define()
	r := &request{chosen: map[string]string{}}
	flags := r.define(s)
	if err := r.parse(flags, args); errors.Is(err, flag.ErrHelp) {
		return usage(host.Stdout, flags)
	} else if err != nil {
		return err
	}
	if err := cmp.Or(r.check(), s.check()); err != nil {
		return err
	}
	if err := s.load(r); err != nil {
		return err
	}
	if r.http != "" {
		return s.serve(r.http, !r.noBrowser)
	}
	for name, pattern := range r.chosen {
		return s.generate(name, pattern, s.settings)
	}
	if slices.Contains(r.sources, "-") {
		return errors.New("the profile took standard input, so the shell cannot; give a format such as -top")
	}
	return s.shell()
}

func (r *request) define(s *workbench) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	s.variables.VisitAll(func(f *flag.Flag) { flags.Var(f.Value, f.Name, f.Usage) })
	whenOn := func(name, usage string, do func()) {
		flags.BoolFunc(name, usage, func(text string) error {
			on, err := strconv.ParseBool(text)
			if on {
				do()
			}
			return err
		})
	}
	for name, c := range commands() {
		if c.takesPattern {
			flags.Func(name, c.usage, func(pattern string) error { r.chosen[name] = pattern; return nil })
		} else {
			whenOn(name, c.usage, func() { r.chosen[name] = "" })
		}
	}
	for name, metric := range map[string]string{
		"inuse_space": "", "inuse_objects": "", "alloc_space": "", "alloc_objects": "", "contentions": "", "total_delay": "delay", "mean_delay": "delay",
	} {
		metric = cmp.Or(metric, name)
		whenOn(name, "short for sample_index="+metric, func() { s.Metric, s.Mean = metric, s.Mean || name == "mean_delay" })
	}
	appendTo := func(list *[]string) func(string) error {
		return func(source string) error {
			if source != "" {
				*list = append(*list, source)
			}
			return nil
		}
	}
	flags.Func("base", "subtract this source", appendTo(&r.bases))
	flags.Func("diff_base", "compare with this source, and take shares of it", appendTo(&r.diffBases))
	flags.BoolVar(&r.normalize, "normalize", false, "scale the profile to the total of the base")
	flags.StringVar(&r.symbolize, "symbolize", "", "where names come from: none, local, fastlocal or force")
	flags.StringVar(&r.comment, "add_comment", "", "add this comment to the profile")
	flags.StringVar(&r.http, "http", "", "serve every view to a browser on this host:port; :0 is any free port")
	flags.BoolVar(&r.noBrowser, "no_browser", false, "with -http, do not open the browser")
	flags.IntVar(&s.Loader.Seconds, "seconds", 0, "how long a URL is profiled for")
	return flags
}

// parse takes flags after the sources too, where pprof would look for files of those names.
func (r *request) parse(flags *flag.FlagSet, args []string) error {
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
			switch {
			case unknown && lacking[name] != "":
				return refusal("-"+name, name)
			case unknown:
				return fmt.Errorf("there is no flag -%s; hone pprof -help lists them", name)
			}
			return err
		}
		if args = flags.Args(); len(args) > 0 {
			r.sources, args = append(r.sources, args[0]), args[1:]
		}
	}
	return nil
}

func (r *request) check() error {
	for mode := range strings.SplitSeq(strings.ToLower(r.symbolize), ":") {
		if !slices.Contains([]string{"", "none", "no", "local", "fastlocal", "force", "demangle=none"}, mode) {
			return fmt.Errorf("hone pprof has no -symbolize=%s: it takes names from the profile or a Go binary, as they are; use none, local, fastlocal or force", mode)
		}
	}
	switch {
	case len(r.chosen) > 1:
		return fmt.Errorf("give one format, not -%s", units.List(slices.Sorted(maps.Keys(r.chosen)), "and"))
	case len(r.chosen) > 0 && r.http != "":
		return errors.New("-http shows every view in a browser, so it takes no format; -web and -weblist each write one page")
	case r.noBrowser && r.http == "":
		return errors.New("-no_browser is for -http; give -output to write -web or -weblist to a file")
	case len(r.bases) > 0 && len(r.diffBases) > 0:
		return errors.New("give -base or -diff_base, not both")
	case r.normalize && len(r.bases)+len(r.diffBases) == 0:
		return errors.New("-normalize needs -base or -diff_base to scale to")
	case len(r.sources) == 0:
		return errors.New("give a profile, a URL or a run such as @last; hone pprof -help lists the flags")
	}
	return nil
}

func (s *workbench) load(r *request) (err error) {
	s.inputs = slices.Concat(r.sources, r.bases, r.diffBases)
	if len(r.sources) > 1 && objfile.IsExecutable(r.sources[0]) {
		if s.binary, err = objfile.Open(r.sources[0]); err != nil {
			return err
		}
		r.sources = r.sources[1:]
	}
	s.Loader.SourcePath = filepath.SplitList(s.sourcePath)
	if _, err := strconv.Atoi(s.Metric); err != nil {
		s.Loader.Metric = s.Metric
	}
	if s.loaded, err = s.read(r, r.sources); err != nil {
		return err
	}
	p := s.loaded.Profile
	base := p.Base
	s.sides = sides{sources: r.sources, bases: slices.Concat(r.bases, r.diffBases), after: p, normalize: r.normalize}
	if bases := s.sides.bases; len(bases) > 0 {
		before, err := s.read(r, bases)
		if err != nil {
			return err
		}
		if err := input.CheckComparable(before.Per, s.loaded.Per); err != nil {
			return err
		}
		base, s.sides.before = before.Profile, before.Profile
	}
	if base != nil {
		if r.normalize {
			p = p.NormalizedTo(base)
		}
		if p, err = profile.Subtract(p, base, len(r.bases) == 0); err != nil {
			return err
		}
	}
	if r.comment != "" {
		p.Comments = append(p.Comments, r.comment)
	}
	s.warn(p.Warnings)
	p.Warnings, s.loaded.Profile = nil, p
	return nil
}

// read gives a run's totals, as go test would have written them, unless runs are being compared.
func (s *workbench) read(r *request, sources []string) (*input.Loaded, error) {
	loaded, err := s.Loader.Load(sources)
	if err != nil {
		return nil, err
	}
	if len(r.bases)+len(r.diffBases) == 0 {
		if loaded.Profile, err = loaded.Profile.Undivided(); err != nil {
			return nil, err
		}
		loaded.Per = run.PerTotal
	}
	modes := strings.Split(strings.ToLower(r.symbolize), ":")
	binary, force := s.binary, slices.Contains(modes, "force")
	if slices.Contains(modes, "none") || slices.Contains(modes, "no") {
		return loaded, nil
	}
	if binary == nil && (force || len(loaded.Profile.Functions) == 0 && len(loaded.Profile.Locations) > 0) {
		if found, err := s.Loader.Binaries(loaded); err != nil {
			s.warn([]string{err.Error() + "; for names, give the binary before the profile"})
		} else {
			binary = found[0]
		}
	}
	if binary != nil {
		loaded.Profile, err = binary.Symbolize(loaded.Profile, force)
	}
	return loaded, err
}

func (s *workbench) warn(warnings []string) {
	for _, warning := range warnings {
		s.Printer(s.Stderr).Warn(strings.Replace(strings.Replace(warning, "--tag ", "--tagfocus ", 1), "--", "-", 1))
	}
}

func usage(w io.Writer, flags *flag.FlagSet) error {
	var formats, options strings.Builder
	flags.VisitAll(func(f *flag.Flag) {
		list, name := &options, f.Name
		if c, ok := commands()[name]; ok {
			list, name = &formats, c.synopsis(name)
		}
		fmt.Fprintf(list, "  -%-22s %s\n", name, f.Usage)
	})
	_, err := fmt.Fprintf(w, "Usage:\n  hone pprof [format] [options] [binary] SOURCE...\n\nWith no format it opens pprof's shell.\n\nFormats:\n%s\nOptions:\n%s", &formats, &options)
	return err
}
