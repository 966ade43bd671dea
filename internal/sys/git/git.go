// Package git reads a repository. It never writes to the checkout, the index or the stash.
package git

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/hone/hone/internal/sys/proc"
)

func run(ctx context.Context, dir, input string, args ...string) ([]byte, error) {
	cmd := proc.Command(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("git %s failed: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return out, nil
}

// Commit returns the git commit of the folder, if it has one, and whether files differ from it.
func Commit(ctx context.Context, dir string) (commit string, dirty bool) {
	out, _ := run(ctx, dir, "", "status", "--porcelain=v2", "--branch")
	for line := range strings.Lines(string(out)) {
		if id, ok := strings.CutPrefix(line, "# branch.oid "); ok && !strings.HasPrefix(id, "(") {
			commit = strings.TrimSpace(id)
		}
		dirty = dirty || !strings.HasPrefix(line, "#")
	}
	return commit, dirty
}

// Prefix returns the folder's path from the root of its repository, with a slash at its end, or "".
func Prefix(ctx context.Context, dir string) string {
	out, _ := run(ctx, dir, "", "rev-parse", "--show-prefix")
	return strings.TrimSuffix(string(out), "\n")
}
