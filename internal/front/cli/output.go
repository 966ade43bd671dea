package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/userfile"
)

const (
	formatText = "text"
	formatJSON = "json"
	formatCSV  = "csv"

	formatLines = "lines"
	formatSARIF = "sarif"
)

// output is the flags that say how results are written, and where.
type output struct {
	json, brief  bool
	format, file string
	formats      []string
}

// addOutput gives a command --json, --format and -o. Text and JSON are always offered.
func addOutput(cmd *cobra.Command, more ...string) *output {
	o := &output{formats: append([]string{formatText, formatJSON}, more...)}
	cmd.Flags().BoolVar(&o.json, "json", false, "write JSON")
	cmd.Flags().StringVar(&o.format, "format", "", "output `format`: "+units.List(o.formats, "or"))
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write to this `file`; its extension gives the format")
	return o
}

// extensions holds every format that an extension could mean, so that one which a command lacks is refused.
var extensions = map[string]string{
	".json": formatJSON, ".csv": formatCSV, ".sarif": formatSARIF, ".md": "markdown", ".svg": "svg", ".html": "html", ".dot": "dot", ".png": "png", ".pdf": "pdf",
}

// check settles the format. It runs before the work, so that no measurement is lost to a typing mistake.
func (o *output) check() error {
	switch {
	case o.json && o.format != "" && o.format != formatJSON:
		return fmt.Errorf("--json and --format %s contradict each other", o.format)
	case o.json:
		o.format = formatJSON
	case o.format == "":
		if o.format = extensions[strings.ToLower(filepath.Ext(o.file))]; o.format == "" {
			o.format = o.formats[0]
		}
	}
	if !slices.Contains(o.formats, o.format) {
		return fmt.Errorf("this command cannot write %s; it writes %s", o.format, units.List(o.formats, "or"))
	}
	if o.brief && o.format != formatText && o.format != formatJSON {
		return fmt.Errorf("--brief shortens text and JSON, not %s; leave it out", o.format)
	}
	if o.file == "-" {
		o.file = ""
	}
	return checkWritable(o.file)
}

func checkWritable(file string) error {
	if file == "" {
		return nil
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", file)
	}
	if info, err := os.Stat(filepath.Dir(file)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", file, filepath.Dir(file))
	}
	return nil
}

// The flags, of any command, whose values are files that hone writes or reads.
var (
	writtenFlags = []string{"output", "summary", "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace"}
	readFlags    = []string{"base", "binary", "body-file", "cacert", "cert", "key", "program", "stdin"}
)

// protectInputs refuses a command that would write over a file that it reads.
func protectInputs(cmd *cobra.Command, args []string) error {
	if strings.HasPrefix(cmd.Use, cmd.Name()+" NAME") && len(args) > 0 && !profile.IsGoFile(args[0]) {
		args = args[1:]
	}
	inputs := flagValues(cmd, readFlags)
	for _, arg := range args {
		_, afterLabel, _ := strings.Cut(arg, "=")
		inputs = append(inputs, arg, afterLabel)
	}
	for _, file := range flagValues(cmd, writtenFlags) {
		if err := userfile.CheckApart(file, inputs); err != nil && cmd.Name() == "run" {
			return exitError{exitWrapperFailed, err}
		} else if err != nil {
			return err
		}
	}
	return nil
}

func flagValues(cmd *cobra.Command, names []string) (values []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if list, isList := flag.Value.(pflag.SliceValue); isList && slices.Contains(names, flag.Name) {
			values = append(values, list.GetSlice()...)
		} else if slices.Contains(names, flag.Name) {
			values = append(values, flag.Value.String())
		}
	})
	return values
}

// result is one outcome in each of its formats.
type result struct {
	json  any
	text  func(*render.Printer)
	other map[string]func(io.Writer) error
}

func (a *app) write(o *output, r result) error { return a.writeTo(a.stdout, o, r) }

// writeTo renders in full before it writes, so that a failure leaves no half of a result.
func (a *app) writeTo(w io.Writer, o *output, r result) error {
	var rendered bytes.Buffer
	var err error
	switch o.format {
	case formatJSON:
		if o.brief {
			r.json = shortened(r.json)
		}
		err = render.JSON(&rendered, r.json)
	case formatText:
		p := a.printer(w)
		if o.file != "" {
			p = a.printer(nil)
		}
		p.Out = &rendered
		r.text(p)
	default:
		err = r.other[o.format](&rendered)
	}
	switch {
	case err != nil:
		return err
	case o.file != "":
		err = userfile.Write(o.file, rendered.Bytes())
		a.answered = a.answered || err == nil
		return err
	}
	a.answered = true
	_, err = w.Write(rendered.Bytes())
	return err
}
