// Package calls records the calls that tests make of some functions, and builds drivers that make calls as they are told.
package calls

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/measure/patch"
	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/toolchain"
)

//go:embed honecall/*.go
var agentFiles embed.FS

// agent is the package that is put into the standard library, and alias what the user's files call it.
const agent, alias = "honecall", "_honecall"

// withAgent returns a go command that builds with the agent, and with other content in some files.
func withAgent(g *toolchain.Go, graph *toolchain.Graph, files map[string][]byte) (*toolchain.Go, error) {
	g, err := g.WithEditableRoot()
	if err != nil {
		return nil, err
	}
	names, _ := fs.Glob(agentFiles, agent+"/*.go")
	for _, name := range names {
		if files[patch.Path(g, agent, path.Base(name))], err = agentFiles.ReadFile(name); err != nil {
			return nil, err
		}
	}
	return g.WithFilesOf(graph, files)
}

// Reading is the code of a function for a Table, which gives the value of a package variable.
func Reading(variable string) string { return alias + ".Reader(&" + variable + ")" }

// Giving is to a constant as Reading is to a variable.
func Giving(constant string) string {
	return alias + ".Reader(" + alias + ".AddressOf(" + constant + "))"
}

// Table is a honecall.Table as code in the user's package. Funcs maps a name to an expression.
type Table struct {
	Funcs  map[string]string
	Types  []Type
	Errors []string
}

// Type names one. Path is "" for the package's own.
type Type struct{ Path, Name string }

func (t Table) source(packageName string) []byte {
	var code bytes.Buffer
	fmt.Fprintf(&code, "package %s\nimport %s %q\nimport _honetesting \"testing\"\n", packageName, alias, agent)
	for i, named := range t.Types {
		if named.Path != "" {
			fmt.Fprintf(&code, "import _hone%d %q\n", i, named.Path)
		}
	}
	fmt.Fprintf(&code, "func TestHoneCalls(*_honetesting.T) {\nvar _table = %s.NewTable()\n", alias)
	for _, name := range slices.Sorted(maps.Keys(t.Funcs)) {
		fmt.Fprintf(&code, "_table.Funcs[%q] = %s\n", name, t.Funcs[name])
	}
	for i, named := range t.Types {
		if named.Path != "" {
			named.Name = fmt.Sprintf("_hone%d.%s", i, named.Name)
		}
		fmt.Fprintf(&code, "_table.AddType((*%s)(nil))\n", named.Name)
	}
	for _, name := range t.Errors {
		fmt.Fprintf(&code, "_table.Errors[%q] = &%[1]s\n", name)
	}
	fmt.Fprintf(&code, "%s.Drive(_table)\n}\n", alias)
	return code.Bytes()
}

// Driver is one package of one version of the code, as a program that makes calls.
type Driver struct{ binary, dir, work string }

// Build makes a driver, with none of the package's tests in it. marked holds files that have been given marks.
func Build(ctx context.Context, g *toolchain.Go, graph *toolchain.Graph, p *toolchain.Package, table Table, marked map[string][]byte) (*Driver, error) {
	work, err := os.MkdirTemp(g.WorkDir, "driver")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	maps.Copy(files, marked)
	for _, file := range p.TestFiles() {
		files[filepath.FromSlash(file)] = nil
	}
	files[filepath.Join(p.Dir, "hone_calls_test.go")] = table.source(p.Name)
	overlaid, err := withAgent(g, graph, files)
	if err != nil {
		return nil, err
	}
	d := &Driver{binary: filepath.Join(work, "driver.exe"), dir: p.Dir, work: work}
	return d, toolchain.NewCompiler(g, graph).BuildWith(ctx, overlaid, p, true, d.binary)
}

// ErrDoesNotStart is a driver that died while its package was initialised.
var ErrDoesNotStart = errors.New("the package's initialisation fails")

// Run carries out a script in a fresh process, and returns an outcome for each call, up to the first that was stopped.
func (d *Driver) Run(ctx context.Context, script honecall.Script) ([]honecall.Outcome, error) {
	orders, outcomes := filepath.Join(d.work, "script"), filepath.Join(d.work, "outcomes")
	text, err := json.Marshal(script)
	if err = errors.Join(err, os.WriteFile(orders, text, 0o600), os.RemoveAll(outcomes)); err != nil {
		return nil, err
	}
	// The agent's watch does not cover initialisation.
	limited, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	cmd := proc.Command(limited, d.binary, "-test.run=^TestHoneCalls$")
	var printed head
	cmd.Dir, cmd.Stderr = d.dir, &printed
	cmd.Env = append(cmd.Environ(), honecall.ScriptVariable+"="+orders, honecall.OutcomesVariable+"="+outcomes, "GOMAXPROCS=2", "GOTRACEBACK=none")
	died := cmd.Run()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	all, err := readLines[honecall.Outcome](outcomes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w: %s", ErrDoesNotStart, printed.complaint(died))
	case died != nil:
		all = append(all, honecall.Outcome{Stopped: "it crashed: " + printed.complaint(died)})
	}
	return all, err
}

// readLines returns the values in a file of JSON, up to where a process that died may have cut it short.
func readLines[T any](name string) (all []T, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(bufio.NewReader(file)); ; {
		var value T
		if isWhole := decoder.Decode(&value) == nil; !isWhole {
			return all, nil
		}
		all = append(all, value)
	}
}

// head keeps the start of what a process prints, where the runtime says why it dies.
type head struct{ text []byte }

func (h *head) Write(p []byte) (int, error) {
	const most = 4096
	h.text = append(h.text, p[:min(len(p), most-len(h.text))]...)
	return len(p), nil
}

func (h *head) complaint(died error) string {
	for line := range strings.Lines(string(h.text)) {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			return strings.TrimSpace(line)
		}
	}
	return fmt.Sprint(died)
}
