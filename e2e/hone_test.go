// Package e2e tests the hone binary as a user runs it, against the real toolchain.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

var honeBinary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "hone-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	honeBinary = filepath.Join(dir, "hone.exe")
	if out, err := exec.Command("go", "build", "-o", honeBinary, "..").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// user runs hone in one folder, with a store of its own.
type user struct {
	testing.TB
	dir, store string
	env        []string
	stdin      string
}

func in(t testing.TB, dir string) *user {
	store := t.TempDir()
	return &user{TB: t, dir: dir, store: store, env: []string{"HONE_DIR=" + store}}
}

// inModule writes a module named example.com/m, from names and contents in turn.
func inModule(t testing.TB, files ...string) *user {
	return in(t, testenv.WriteFiles(t, t.TempDir(), append([]string{"go.mod", "module example.com/m\n\ngo 1.26\n"}, files...)...))
}

func (u *user) with(env ...string) *user {
	other := *u
	other.env = append(slices.Clone(u.env), env...)
	return &other
}

func (u *user) write(namesAndContents ...string) { testenv.WriteFiles(u, u.dir, namesAndContents...) }

func (u *user) read(name string) string {
	u.Helper()
	content, err := os.ReadFile(filepath.Join(u.dir, name))
	if err != nil {
		u.Fatal(err)
	}
	return string(content)
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), program, args...)
	cmd.Dir = u.dir
	cmd.Env = append(cmd.Environ(), u.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(u.stdin), new(bytes.Buffer), new(bytes.Buffer)
	return cmd
}

// outcome is how a command ended.
type outcome struct {
	testing.TB
	stdout, stderr string
	status         int
}

func (u *user) start(args ...string) *exec.Cmd {
	u.Helper()
	cmd := u.command(honeBinary, args...)
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	return cmd
}

// finish waits for a command, which must end with the given status.
func (u *user) finish(cmd *exec.Cmd, status int) outcome {
	u.Helper()
	_ = cmd.Wait()
	o := outcome{u.TB, fmt.Sprint(cmd.Stdout), fmt.Sprint(cmd.Stderr), cmd.ProcessState.ExitCode()}
	if o.status != status || strings.Contains(o.stdout+o.stderr, engine.Fault) {
		u.Fatalf("%v ended with status %d, want %d\n%s\n%s", cmd.Args[1:], o.status, status, o.stdout, o.stderr)
	}
	return o
}

func (u *user) exits(status int, args ...string) outcome {
	u.Helper()
	return u.finish(u.start(args...), status)
}

func (u *user) hone(args ...string) outcome {
	u.Helper()
	return u.exits(0, args...)
}

// tool runs another program, which must succeed, and returns its output.
func (u *user) tool(program string, args ...string) string {
	u.Helper()
	cmd := u.command(program, args...)
	if err := cmd.Run(); err != nil {
		u.Fatalf("%s %v: %v\n%s%s", program, args, err, cmd.Stdout, cmd.Stderr)
	}
	return fmt.Sprint(cmd.Stdout)
}

// says checks for phrases in either stream, wherever the lines wrap.
func (o outcome) says(phrases ...string) outcome {
	o.Helper()
	text := strings.Join(strings.Fields(o.stdout+" "+o.stderr), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			o.Errorf("the output lacks %q:\n%s\n%s", phrase, o.stdout, o.stderr)
		}
	}
	return o
}

func (o outcome) lacks(phrases ...string) outcome {
	o.Helper()
	for _, phrase := range phrases {
		if strings.Contains(o.stdout+o.stderr, phrase) {
			o.Errorf("the output has %q:\n%s\n%s", phrase, o.stdout, o.stderr)
		}
	}
	return o
}

func decode[T any](o outcome) (value T) {
	o.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.Fatalf("%v in:\n%s", err, o.stdout)
	}
	return value
}

func (o outcome) report() finding.Report { return decode[finding.Report](o) }

func (o outcome) target(name string) finding.Target {
	o.Helper()
	for _, target := range o.report().Targets {
		if target.Name == name {
			return target
		}
	}
	o.Fatalf("there is no target %s in:\n%s", name, o.stdout)
	return finding.Target{}
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*math.Abs(want)
}

// await polls until something that another process does has happened.
func await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// eachToolchain runs a test with the current Go, and with the one that HONE_TEST_TOOLCHAIN names.
func eachToolchain(t *testing.T, test func(t *testing.T, env ...string)) {
	t.Run("current", func(t *testing.T) { test(t) })
	t.Run("other", func(t *testing.T) {
		toolchain := os.Getenv("HONE_TEST_TOOLCHAIN")
		if toolchain == "" {
			testenv.Missing(t, "set HONE_TEST_TOOLCHAIN to a second Go release, such as go1.27.3")
		}
		test(t, "GOTOOLCHAIN="+toolchain)
	})
}
