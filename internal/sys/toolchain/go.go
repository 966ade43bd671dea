// Package toolchain drives the go command: builds, overlays, and the compiler's reasons.
package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/sys/proc"
)

// Go is a go command with the folder, flags and environment of one build.
type Go struct {
	Settings
	// Vars holds the answers of "go env".
	Vars map[string]string

	path string
	// overlay maps a file to the one that the compiler reads in its place.
	overlay map[string]string
}

// Settings say how to run go.
type Settings struct {
	// Command is the go command; the default is the one on the PATH.
	Command string
	Dir     string
	// Flags are build flags, such as -tags=x, each with its value.
	Flags []string
	// Env is added to hone's own environment.
	Env []string
	// WorkDir takes the temporary files.
	WorkDir string
}

// buildVars are the variables that change the generated code.
var buildVars = []string{"GOFLAGS", "GOEXPERIMENT", "CGO_ENABLED", "GOAMD64", "GOARM", "GOARM64", "GO386", "GOFIPS140"}

const oldestSupported = "go1.24"

// Find returns the go command that the settings lead to.
func Find(ctx context.Context, settings Settings) (*Go, error) {
	path, err := exec.LookPath(cmp.Or(settings.Command, "go"))
	if err != nil {
		return nil, errors.New("measuring needs the go command, which is not on the PATH; install Go from https://go.dev/dl, or add its bin folder to the PATH")
	}
	g := &Go{Settings: settings, path: path, overlay: map[string]string{}}
	names := append([]string{"GOROOT", "GOMODCACHE", "GOVERSION", "GOOS", "GOARCH", "GOMOD", "GOWORK", "GOEXE"}, buildVars...)
	out, err := g.output(ctx, append([]string{"env", "-json"}, names...)...)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &g.Vars); err != nil {
		return nil, fmt.Errorf("cannot understand the output of go env: %w", err)
	}
	release, _, _ := strings.Cut(g.Vars["GOVERSION"], " ")
	if version.IsValid(release) && version.Compare(release, oldestSupported) < 0 {
		return nil, fmt.Errorf("hone needs %s or later, and this is %s; GOTOOLCHAIN can select a newer one", oldestSupported, release)
	}
	for _, flag := range g.AllFlags() {
		name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if strings.HasPrefix(name, "cover") && value != "false" {
			return nil, fmt.Errorf("%s cannot be used here: coverage distorts timings, and go ignores overlays with it; remove it from the flags or GOFLAGS", flag)
		}
		if name == "overlay" {
			if err := g.readOverlay(value); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

// AllFlags returns the flags in GOFLAGS, and then those of the settings.
func (g *Go) AllFlags() []string {
	// In GOFLAGS, quotes count only around a whole flag, and nothing is escaped.
	var flags []string
	for _, match := range regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`).FindAllStringSubmatch(g.Vars["GOFLAGS"], -1) {
		flags = append(flags, match[1]+match[2]+match[3])
	}
	return append(flags, g.Flags...)
}

// RecordedEnv returns the variables that are set and change how code is built or runs.
func (g *Go) RecordedEnv() map[string]string {
	env := map[string]string{}
	for _, name := range buildVars {
		env[name] = g.Vars[name]
	}
	for _, entry := range append(os.Environ(), g.Env...) {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains([]string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS", "GODEBUG"}, name) {
			env[name] = value
		}
	}
	maps.DeleteFunc(env, func(name, value string) bool { return value == "" || name == "GOFIPS140" && value == "off" })
	return env
}

func (g *Go) output(ctx context.Context, args ...string) ([]byte, error) {
	cmd := proc.Command(ctx, g.path, args...)
	cmd.Dir = g.Dir
	cmd.Env = append(cmd.Environ(), g.Env...)
	if g.WorkDir != "" {
		cmd.Env = append(cmd.Env, "GOTMPDIR="+g.WorkDir)
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && stderr.Len() == 0:
		return nil, fmt.Errorf("go %s failed: %w", args[0], err)
	case err != nil:
		return nil, g.Failure(args[0], stderr.String())
	}
	return stdout.Bytes(), nil
}

// build runs a command that takes build flags. args follow the user's flags, and so override them.
func (g *Go) build(ctx context.Context, verb string, args ...string) ([]byte, error) {
	flags, err := g.BuildFlags()
	if err != nil {
		return nil, err
	}
	return g.output(ctx, slices.Concat([]string{verb}, flags, args)...)
}

// CacheDir is where hone keeps what it can make again.
func CacheDir() (string, error) {
	if dir := os.Getenv("HONE_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w); set HONE_CACHE", err)
	}
	return filepath.Join(dir, "hone"), nil
}
