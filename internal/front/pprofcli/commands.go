package pprofcli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/front/web"
	"github.com/hone/hone/internal/sys/userfile"
)

// command is a report, which is both a flag and a command of the shell.
type command struct {
	usage        string
	write        func(*report) error
	takesPattern bool
	// extension is set for a report that is not for a terminal to show.
	extension string
	// opens is true if the report goes to a browser.
	opens bool
}

func commands() map[string]command {
	return map[string]command{
		"top":       {usage: "the costliest nodes", write: (*report).top},
		"text":      {usage: "the same as top", write: (*report).top},
		"tree":      {usage: "nodes with their callers and callees", write: (*report).tree},
		"peek":      {usage: "the callers and callees of the functions that match", write: (*report).peek, takesPattern: true},
		"list":      {usage: "the source of the functions that match", write: (*report).list, takesPattern: true},
		"disasm":    {usage: "the instructions of the functions that match", write: (*report).disasm, takesPattern: true},
		"weblist":   {usage: "source and instructions in a browser", write: (*report).weblist, takesPattern: true, extension: "html", opens: true},
		"traces":    {usage: "every sample", write: (*report).traces},
		"tags":      {usage: "the cost of each label's values", write: (*report).tags},
		"comments":  {usage: "the profile's comments", write: (*report).comments},
		"raw":       {usage: "the whole profile as text", write: (*report).raw},
		"proto":     {usage: "the profile as gzipped protobuf", write: (*report).proto, extension: "pb.gz"},
		"callgrind": {usage: "the call graph for KCachegrind", write: (*report).callgrind, extension: "callgraph.out"},
		"dot":       {usage: "the call graph for Graphviz", write: func(r *report) error { return r.picture(render.GraphDOT) }, extension: "dot"},
		"svg":       {usage: "the call graph as SVG", write: func(r *report) error { return r.picture(render.GraphSVG) }, extension: "svg"},
		"web":       {usage: "the call graph in a browser", write: func(r *report) error { return r.picture(render.GraphSVG) }, extension: "svg", opens: true},
	}
}

func (c command) synopsis(name string) string {
	if c.takesPattern {
		return name + " REGEXP"
	}
	return name
}

// generate writes one report to where pprof would.
func (s *workbench) generate(name, pattern string, with settings) error {
	c := commands()[name]
	if err := with.refuseMeans(name); err != nil && slices.Contains([]string{"list", "disasm", "weblist"}, name) {
		return err
	}
	if err := userfile.CheckApart(with.output, s.inputs); err != nil {
		return err
	}
	r, err := s.newReport(with, pattern)
	if err != nil {
		return err
	}
	if err := c.write(r); err != nil {
		return err
	}
	file := with.output
	switch {
	case file != "":
		err = userfile.Write(file, r.out.Bytes())
	case c.opens:
		return s.open(&r.out, c.extension)
	case c.extension != "" && (s.inShell || isTerminal(s.Stdout)):
		file, err = writeNumbered(r.out.Bytes(), c.extension)
	default:
		_, err = r.out.WriteTo(s.Stdout)
		return err
	}
	if err == nil {
		s.Printer(s.Stderr).Line("Generating report in %s", file)
	}
	return err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// writeNumbered takes the first free name of profile001.svg, profile002.svg and so on.
func writeNumbered(content []byte, extension string) (string, error) {
	for number := 1; ; number++ {
		name := fmt.Sprintf("profile%03d.%s", number, extension)
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.Write(content)
		return name, cmp.Or(err, file.Close())
	}
}

// open shows a page in a browser. The file outlives hone, since the browser reads it later.
func (s *workbench) open(page *bytes.Buffer, extension string) error {
	file, err := os.CreateTemp("", "hone-*."+extension)
	if err != nil {
		return err
	}
	_, err = page.WriteTo(file)
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	}
	s.Printer(s.Stderr).Line("Generating report in %s", file.Name())
	if !web.OpenBrowser(file.Name()) {
		s.warn([]string{"there is no browser to start; open that file in one, or set BROWSER"})
	}
	return nil
}
