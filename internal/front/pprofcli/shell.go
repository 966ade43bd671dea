package pprofcli

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const prompt = "(pprof) "

func (s *workbench) shell() error {
	s.inShell, s.compact = true, true
	r, err := s.newReport(s.settings, "")
	if err != nil {
		return err
	}
	r.summary.Total = r.p.Total(r.p.MetricIndex(r.Metric))
	r.heading()
	r.line(`Entering interactive mode (type "help" for commands, "o" for options)`)
	if _, err := r.out.WriteTo(s.Stderr); err != nil {
		return err
	}
	read := s.pipedLines()
	if isTerminal(s.Stdin) && isTerminal(s.Stdout) {
		read = s.editedLines()
	}
	for {
		line, err := read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if line = strings.TrimSpace(line); slices.Contains([]string{"exit", "quit", "q"}, line) {
			return nil
		}
		if err := s.obey(line); err != nil {
			s.Printer(s.Stderr).Error(err)
		}
	}
}

func (s *workbench) pipedLines() func() (string, error) {
	lines := bufio.NewScanner(transform.NewReader(s.Stdin, unicode.BOMOverride(transform.Nop)))
	return func() (string, error) {
		if _, err := io.WriteString(s.Stdout, prompt); err != nil {
			return "", err
		}
		if !lines.Scan() {
			return "", cmp.Or(lines.Err(), io.EOF)
		}
		return lines.Text(), nil
	}
}

func (s *workbench) obey(line string) error {
	words := strings.Fields(line)
	name, value, assigns := strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	metric := strings.TrimPrefix(strings.TrimPrefix(line, "mean_"), "total_")
	switch {
	case line == "":
		return nil
	case line == ":":
		s.Focus, s.Ignore, s.Hide, s.tagFocus, s.TagIgnore = "", "", "", "", ""
		return nil
	case s.variables.Lookup(name) != nil:
		value, _, _ = strings.Cut(value, "//:")
		return s.assign(name, strings.TrimSpace(value), assigns)
	case lacking[name] != "":
		return refusal(name, name)
	case line == "o" || line == "options":
		s.showOptions()
		return nil
	case words[0] == "help":
		return s.help(words[1:])
	case s.loaded.Profile.MetricIndex(metric) >= 0:
		if s.Metric = metric; metric != line {
			s.Mean = strings.HasPrefix(line, "mean_")
		}
		return nil
	}
	return s.runCommand(words[0], words[1:])
}

func isBool(f *flag.Flag) bool {
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && value.IsBoolFlag()
}

func (s *workbench) assign(name, value string, given bool) error {
	variable := s.variables.Lookup(name)
	if isBool(variable) {
		value = cmp.Or(map[string]string{"": "true", "yes": "true", "y": "true", "no": "false", "n": "false"}[strings.ToLower(value)], value)
	} else if !given {
		return fmt.Errorf("give it a value, as in %s=…", name)
	}
	before := s.settings
	err := variable.Value.Set(value)
	if err == nil {
		_, _, err = s.metric(s.Metric)
	}
	if err = cmp.Or(err, s.check()); err != nil {
		s.settings = before
		return fmt.Errorf("%s cannot be %q: %w", name, value, err)
	}
	return nil
}

// runCommand takes pprof's arguments: a count, -cum, patterns to focus on, -patterns to ignore, and > file.
func (s *workbench) runCommand(name string, args []string) error {
	if stem := strings.TrimRight(name, "0123456789"); stem != name && stem != "" {
		name, args = stem, append(args, name[len(stem):])
	}
	c, ok := commands()[name]
	switch {
	case lacking[name] != "":
		return refusal(name, name)
	case !ok && s.variables.Lookup(name) != nil:
		return fmt.Errorf("%s is an option; set it as in %[1]s=%s", name, strings.Join(args, " "))
	case !ok:
		return fmt.Errorf("unrecognized command: %q; help lists them", name)
	case c.takesPattern && len(args) == 0:
		return fmt.Errorf("%s needs a pattern, as in: %[1]s Parse", name)
	}
	pattern, with := "", s.settings
	if c.takesPattern {
		pattern, args = args[0], args[1:]
	}
	var focus, ignore []string
	for i := 0; i < len(args); i++ {
		count, err := strconv.Atoi(args[i])
		switch arg := args[i]; {
		case err == nil:
			with.Limit = count
		case arg == ">" && i+1 == len(args):
			return errors.New("give a file after >")
		case arg == ">":
			i++
			with.output = args[i]
		case arg[0] == '>':
			with.output = arg[1:]
		case arg == "-cum" || arg == "--cum":
			with.Sort = "cum"
		case arg[0] == '-':
			ignore = append(ignore, arg[1:])
		default:
			focus = append(focus, arg)
		}
	}
	focused, ignored := &with.Focus, &with.Ignore
	if name == "tags" {
		focused, ignored = &with.tagFocus, &with.TagIgnore
	}
	*focused, *ignored = cmp.Or(strings.Join(focus, "|"), *focused), cmp.Or(strings.Join(ignore, "|"), *ignored)
	if with.Limit == usualCount && (name == "top" || name == "text") {
		with.Limit = 10
	}
	return s.generate(name, pattern, with)
}

func isShorthand(f *flag.Flag) bool { return strings.HasPrefix(f.Usage, "short for ") }

func (s *workbench) showOptions() {
	s.variables.VisitAll(func(f *flag.Flag) {
		comment := ""
		if f.Name == "sample_index" {
			comment = "//: " + s.loaded.Profile.MetricNames()
		}
		if !isShorthand(f) {
			s.Printer(s.Stdout).Line("  %-25s = %-20s %s", f.Name, cmp.Or(f.Value.String(), `""`), comment)
		}
	})
}

func (s *workbench) help(topics []string) error {
	p, all := s.Printer(s.Stdout), commands()
	explain := func(name string) error {
		if c, ok := all[name]; ok {
			p.Line("  %-22s %s", c.synopsis(name), c.usage)
		} else if f := s.variables.Lookup(name); f != nil {
			p.Line("  %-22s %s", name, f.Usage)
		} else if lacking[name] != "" {
			return refusal(name, name)
		} else {
			return fmt.Errorf("there is no command or option %q; help lists them", name)
		}
		return nil
	}
	var err error
	if len(topics) > 0 {
		for _, topic := range topics {
			err = errors.Join(err, explain(topic))
		}
		return err
	}
	p.Line("Commands, each followed by [count] [-cum] [focus...] [-ignore...] [> file]:")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		err = errors.Join(err, explain(name))
	}
	p.Line("  %-22s %s\n  %-22s %s\n  %-22s %s", "o", "the options and their values", ":", "clear the filters", "quit", "leave")
	p.Line("\nOptions, set as name=value:")
	s.variables.VisitAll(func(f *flag.Flag) { err = errors.Join(err, explain(f.Name)) })
	return err
}
