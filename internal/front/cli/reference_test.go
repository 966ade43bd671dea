package cli

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md from the help, and docs/schema.json from the types")

func newRoot() *cobra.Command { return (&app{stdout: io.Discard, stderr: io.Discard}).root() }

// documented lists the commands in the order of the help.
func documented(parent *cobra.Command) (all []*cobra.Command) {
	for _, group := range append(parent.Groups(), &cobra.Group{}) {
		for _, cmd := range parent.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() && parent.Name() != "completion" {
				all = append(append(all, cmd), documented(cmd)...)
			}
		}
	}
	return all
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, cmd := range documented(newRoot()) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			words, err := shlex.Split(line)
			if err != nil || words[0] != "hone" {
				continue
			}
			root := newRoot()
			found, rest, err := root.Find(normalize(root, words[1:]))
			if err == nil {
				err = found.ParseFlags(rest)
			}
			if err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

// The reference leaves a flag out of a command's table if many commands have it with the same words.
func TestCommandReferenceIsTheHelp(t *testing.T) {
	const path, many = "../../../docs/commands.md", 6
	commands, uses := documented(newRoot()), map[string]int{}
	rowsOf := func(cmd *cobra.Command) (rows []string) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			name := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
			if f.Shorthand != "" {
				name = "-" + f.Shorthand + ", " + name
			}
			if !strings.Contains(" 0 0s false [] ", " "+f.DefValue+" ") && f.DefValue != "" {
				usage += " (default " + f.DefValue + ")"
			}
			if !f.Hidden {
				rows = append(rows, fmt.Sprintf("| `%s` | %s |\n", name, strings.ReplaceAll(usage, "|", `\|`)))
			}
		})
		return rows
	}
	const tableHead = "| Flag | Meaning |\n| --- | --- |\n"
	text := "# Commands\n\nThis page is made from the help, by `go test ./internal/front/cli -update`. Flags take one dash or two, before or after the arguments.\n\n" +
		strings.SplitN(newRoot().Long, "\n\n", 2)[1] + "\n\n" +
		"The exit status is 0 for success, 1 when a gate or your tests or benchmarks fail, 2 when hone could not do the job, and 130 after\n" +
		"Ctrl-C. `hone run` exits with its program's status instead. Results go to standard output, and progress and warnings to standard error.\n\n" +
		"## Shared flags\n\n" + tableHead
	for _, cmd := range commands {
		for _, row := range rowsOf(cmd) {
			if uses[row]++; uses[row] == many {
				text += row
			}
		}
	}
	for _, cmd := range commands {
		text += fmt.Sprintf("\n## %s\n\n%s.\n\n```\n%s\n\n%s\n```\n", cmd.CommandPath(), cmd.Short, strings.TrimSuffix(cmd.UseLine(), " [flags]"), cmd.Example)
		own, shared := "", []string{}
		for _, row := range rowsOf(cmd) {
			if name, _, _ := strings.Cut(row[strings.Index(row, "--"):], "`"); uses[row] >= many {
				shared = append(shared, "`"+strings.Fields(name)[0]+"`")
			} else {
				own += row
			}
		}
		if own != "" {
			text += "\n" + tableHead + own
		}
		if len(shared) > 0 {
			text += "\nShared: " + strings.Join(shared, ", ") + ".\n"
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(path); string(stored) != text {
		t.Error("docs/commands.md is stale; run go test ./internal/front/cli -update")
	}
}
