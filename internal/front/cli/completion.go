package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/data/store"
)

// choices are the values of the flags that have a few.
var choices = map[string]string{
	"metric": "cpu alloc_space alloc_objects inuse_space inuse_objects block mutex goroutine wall held_space held_objects",
	"by":     "function line file package", "sort": "flat cum", "fail-on": "worse inconclusive",
}

// addCompletion adds the completion command, and has runs and the values of flags completed.
func (a *app) addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Name() == "completion" {
			cmd.Example = "  source <(hone completion bash)\n  hone completion fish > ~/.config/fish/completions/hone.fish"
			return
		}
		if cmd.HasParent() {
			cmd.ValidArgsFunction = a.completeRuns
		}
		// Registering fails only for a flag that the command lacks.
		for name, values := range choices {
			_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(strings.Fields(values), cobra.ShellCompDirectiveNoFileComp))
		}
		_ = cmd.RegisterFlagCompletionFunc("base", a.completeRuns)
		_ = cmd.RegisterFlagCompletionFunc("format", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			_, list, _ := strings.Cut(cmd.Flag("format").Usage, ": ")
			return strings.Fields(strings.NewReplacer(",", "", " or ", " ").Replace(list)), cobra.ShellCompDirectiveNoFileComp
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
}

// completeRuns leaves anything but a word that starts with @ to the shell's own completion of files.
func (a *app) completeRuns(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	runs, err := store.Locate(a.dir)
	if err != nil || !strings.HasPrefix(typed, "@") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	refs := []string{"@last"}
	numbers, _ := runs.Numbers()
	names, _ := runs.Names()
	for _, number := range numbers {
		for _, name := range append(names[number], strconv.Itoa(number)) {
			refs = append(refs, "@"+name)
		}
	}
	return slices.DeleteFunc(refs, func(ref string) bool { return !strings.HasPrefix(ref, typed) }), cobra.ShellCompDirectiveNoFileComp
}
