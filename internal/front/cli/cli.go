// Package cli is hone's command line. Each command has a file: it parses flags, calls a job or a view, and renders.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/sys/proc"
)

// Exit statuses.
const (
	exitFailed      = 1
	exitTrouble     = 2
	exitInterrupted = 130
)

// exitError ends hone with a status, after printing err if there is one.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprint("exit status ", e.status) }

// app is what every command is given.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string
	// answered is set once a result is written, after which no error may follow it as JSON.
	answered bool
	// tellsStages makes progress lines for a program to read.
	tellsStages bool
}

// Main runs hone, and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	args, err := changeFolder(args)
	if err == nil {
		a.dir, err = os.Getwd()
	}
	root := a.rootFor(args)
	if args = normalize(root, args); err == nil {
		root.SetArgs(args)
		err = root.Execute()
	}
	status := 0
	if exit, ok := errors.AsType[exitError](err); ok {
		status, err = exit.status, exit.err
	} else if errors.Is(err, context.Canceled) {
		status, err = exitInterrupted, errors.New("interrupted before anything was measured")
	} else if err != nil {
		status = exitTrouble
	}
	if err != nil {
		a.printer(stderr).Error(err)
	}
	if status != 0 && !a.answered && wantsJSON(root, args) {
		_ = render.JSON(stdout, render.NewFailure(cmp.Or(err, errors.New("interrupted"))))
	}
	return status
}

// changeFolder obeys and removes -C DIR. As for go, that must come first, or first after the command.
func changeFolder(args []string) ([]string, error) {
	for at := range min(len(args), 2) {
		name, dir, joined := strings.Cut(args[at], "=")
		if name != "-C" && name != "--C" {
			continue
		}
		rest := args[at+1:]
		if !joined && len(rest) > 0 {
			dir, rest = rest[0], rest[1:]
		}
		if err := os.Chdir(dir); err != nil {
			return slices.Concat(args[:at], rest), fmt.Errorf("-C needs a folder: %w", err)
		}
		return slices.Concat(args[:at], rest), nil
	}
	return args, nil
}

// group is a heading in the help, and its commands.
type group struct {
	title    string
	commands []*cobra.Command
}

// rootFor has only the command that is named, since making all of them takes two milliseconds. One that is missing here still works.
func (a *app) rootFor(args []string) *cobra.Command {
	quick := map[string]func() *cobra.Command{
		"why": a.why, "top": a.top, "list": a.list, "peek": a.peek, "traces": a.traces, "tags": a.tags, "disasm": a.disasm, "graph": a.graph, "flame": a.flame,
		"export": a.export, "pprof": a.pprof, "compare": a.compare, "runs": a.runs, "version": a.version, "web": a.web, "push": a.push,
		"bench": a.bench, "run": a.run, "attach": a.attach, "test": a.test, "load": a.load, "ab": a.ab, "check": a.check, "bisect": a.bisect, "fix": a.fix,
	}
	if len(args) == 0 || quick[args[0]] == nil {
		return a.root()
	}
	root := a.bareRoot()
	root.AddCommand(quick[args[0]]())
	return root
}

func (a *app) bareRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "hone",
		Short: "Find where Go code spends time and memory, why, and what to change",
		Long: `Hone finds where Go code spends time and memory, why, and what to change.

A SOURCE is a profile file, - for standard input, an HTTP URL, a Pyroscope query
(pyroscope+https://host?service=NAME), or a stored run: @7, @last or @NAME.
With none, a command takes the newest run. hone FILE is short for hone why FILE.

hone -C DIR COMMAND works in another folder.`,
		Example:       "  hone bench ./...\n  hone list Parse\n  hone cpu.pprof",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,

		PersistentPreRunE: protectInputs,
	}
	root.PersistentFlags().BoolVar(&a.tellsStages, "progress", false, "")
	root.Flag("progress").Hidden = true
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; %s --help lists the flags", err, cmd.CommandPath())
	})
	return root
}

func (a *app) root() *cobra.Command {
	root := a.bareRoot()
	groups := []group{{"Measure:", []*cobra.Command{a.bench(), a.run(), a.attach(), a.test(), a.load()}}}
	groups = append(groups, a.viewGroups()...)
	groups = append(groups, group{"Prove:", []*cobra.Command{a.compare(), a.ab(), a.check(), a.bisect(), a.fix()}})
	groups = append(groups, group{"Keep:", []*cobra.Command{a.runs()}})
	root.AddCommand(a.version())
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	a.addCompletion(root)
	return root
}

// normalize lets flags be written as go writes them, -bench=. for --bench=., and
// supplies the command in "hone FILE".
func normalize(root *cobra.Command, args []string) []string {
	if len(args) > 0 && (strings.HasPrefix(args[0], "@") || args[0] == "-" || args[0][:min(len(args[0]), 1)] != "-" && strings.ContainsAny(args[0], `./\`)) {
		args = append([]string{"why"}, args...)
	}
	cmd, _, _ := root.Find(args)
	if cmd.DisableFlagParsing || len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	normalized := append([]string{}, args...)
	for i := 0; i < len(normalized); i++ {
		arg := normalized[i]
		if arg == "-args" && cmd.Flag("args") == nil {
			normalized[i], arg = "--", "--"
		}
		if arg == "--" {
			break
		}
		if !strings.HasPrefix(arg, "-") || arg == "-" {
			continue
		}
		text := strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test.")
		name, _, hasValue := strings.Cut(text, "=")
		flag := cmd.Flag(name)
		if len(name) == 1 {
			flag = cmd.Flags().ShorthandLookup(name)
		} else if flag != nil || name == "" || cmd.Flags().ShorthandLookup(name[:1]) == nil || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == "" {
			// Otherwise it is a short flag joined to its value, as in -c64.
			normalized[i] = "--" + text
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return normalized
}

// interruptible returns a context that ends on Ctrl-C. A second Ctrl-C ends hone at once.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), proc.UnlessNohup(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// terminalWidth returns 0 if w is not a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (a *app) printer(w io.Writer) *render.Printer {
	const widest = 100
	p := &render.Printer{Out: w, Width: widest}
	if width := terminalWidth(w); width > 0 {
		p.Color, p.Width = os.Getenv("NO_COLOR") == "", min(width, widest)
	}
	return p
}

func (a *app) progress() *render.Progress {
	if a.tellsStages {
		return render.NewStages(a.stderr)
	}
	if width := terminalWidth(a.stderr); width > 0 {
		return render.NewProgress(a.stderr, width)
	}
	return render.NewProgress(nil, 0)
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.printer(a.stderr).Warn(warning)
	}
}
