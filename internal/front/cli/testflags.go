package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/sys/toolchain"
)

// unusableFlags are the flags of go test that hone cannot obey, each with what to do.
var unusableFlags = map[string]string{
	"c":    "go test -c builds a test binary",
	"n":    "go test -n shows go's commands",
	"x":    "go test -x shows go's commands, and hone's -v what the tests print",
	"work": "go test -work keeps go's folder",
	"list": "go test -list names the tests and benchmarks",
	"fuzz": "go test -fuzz does the fuzzing",
}

// fromGOFLAGS are the test flags that are also taken from there. -v and -json are left, as they would change what hone prints.
var fromGOFLAGS = strings.Fields(`bench benchtime run skip short cpu count timeout failfast fullpath shuffle parallel exec
	cpuprofile memprofile blockprofile mutexprofile trace outputdir blockprofilerate mutexprofilefraction`)

func addUnusableFlags(cmd *cobra.Command) {
	// -c is the load's connections, where a command has that.
	forward(cmd.Flags(), new([]string), "", "n x work", "list fuzz")
	if cmd.Name() == "bench" || cmd.Name() == "check" {
		forward(cmd.Flags(), new([]string), "", "c", "")
	}
}

// addExec adds go test's -exec.
func (f *benchFlags) addExec(cmd *cobra.Command) {
	cmd.Flags().Func("exec", "run the test binary through this `command`, such as 'taskset -c 2'", func(command string) (err error) {
		f.exec = command
		f.Emulator, err = shlex.Split(command)
		return err
	})
}

// settleTestFlags adds the test flags in GOFLAGS to those of the command line, which win, and refuses what cannot be obeyed.
func (f *benchFlags) settleTestFlags(cmd *cobra.Command, dir string) error {
	flags := cmd.Flags()
	for name, instead := range unusableFlags {
		if flags.Changed(name) {
			return fmt.Errorf("%s has no use for -%s, so leave it out; %s", cmd.CommandPath(), name, instead)
		}
	}
	if file := f.output.file; strings.HasSuffix(strings.TrimSuffix(file, ".exe"), ".test") && f.output.format == "" && !f.output.json {
		return fmt.Errorf("-o names hone's report, not the test binary, so leave it out; go test -c -o %s builds that", file)
	}
	if flags.Changed("program") {
		return nil
	}
	g, err := toolchain.Find(context.Background(), toolchain.Settings{Dir: dir})
	if err != nil {
		return nil // The build says so, in its turn.
	}
	// The last of a name counts.
	for _, flag := range slices.Backward(g.AllFlags()) {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(flag, "-"), "test."), "=")
		if name == "n" && value != "false" {
			return errors.New("GOFLAGS has -n, with which go builds nothing; remove it")
		}
		// Where a command has --program, -count is rounds, which is not what GOFLAGS=-count=1 means.
		countsRounds := name == "count" && flags.Lookup("program") != nil
		if !slices.Contains(fromGOFLAGS, name) || flags.Lookup(name) == nil || flags.Changed(name) || countsRounds {
			continue
		}
		if !hasValue {
			value = flags.Lookup(name).NoOptDefVal
		}
		if err := flags.Set(name, value); err != nil {
			return fmt.Errorf("in GOFLAGS, %w", err)
		}
	}
	return nil
}
