// Package git reads a repository. It never writes to the checkout, the index or the stash.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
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

// Revision is a commit, as its differences from the working tree.
type Revision struct {
	Commit string
	// Files maps a path to its content in the commit, or to nil if it is not there.
	Files map[string][]byte
}

// Read returns a revision of the repository around dir, submodules included. Ignored files are no difference.
func Read(ctx context.Context, dir, name string) (*Revision, error) {
	const instead = "name variants with --env, --go or --build-flags, or compare with a stored run, with --base @RUN"
	up, err := run(ctx, dir, "", "rev-parse", "--show-cdup")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("comparing revisions needs git, which is not on the PATH; " + instead)
	case errors.Is(err, context.Canceled):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%s is not in a git repository, so it has no revision to compare with; %s", dir, instead)
	}
	commit, err := run(ctx, dir, "", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git knows no commit %q here; it may need git fetch, or a first commit", name)
	}
	r := &Revision{Commit: strings.TrimSpace(string(commit)), Files: map[string][]byte{}}
	// The root is reached from dir, so that paths are spelled as go will spell them.
	return r, r.add(ctx, filepath.Join(dir, strings.TrimSpace(string(up))), r.Commit)
}

func (r *Revision) add(ctx context.Context, root, commit string) error {
	untracked, err := run(ctx, root, "", "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(string(untracked), "\x00") {
		if name != "" && !strings.HasSuffix(name, "/") {
			r.Files[filepath.Join(root, name)] = nil
		}
	}
	changes, err := run(ctx, root, "", "diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=none", commit)
	if err != nil {
		return err
	}
	var paths, blobs []string
	// Each change is ":oldmode newmode oldblob newblob status", and then the name.
	for fields := strings.Split(string(changes), "\x00"); len(fields) >= 2; fields = fields[2:] {
		change, path := strings.Fields(fields[0]), filepath.Join(root, fields[1])
		switch mode := strings.TrimPrefix(change[0], ":"); {
		case mode == "160000":
			if _, err := os.Stat(filepath.Join(path, ".git")); err != nil {
				continue // not checked out, so no build uses it
			}
			if err := r.add(ctx, path, change[2]); err != nil {
				return fmt.Errorf("cannot read the submodule %s as it was; it may need git fetch: %w", fields[1], err)
			}
		case strings.HasPrefix(mode, "100"):
			paths, blobs = append(paths, path), append(blobs, change[2]+"\n")
		case mode == "000000" && change[1] != "160000":
			r.Files[path] = nil
		}
	}
	contents, err := run(ctx, root, strings.Join(blobs, ""), "cat-file", "--batch")
	if err != nil {
		return err
	}
	reader := bufio.NewReader(bytes.NewReader(contents))
	for _, path := range paths {
		var id, kind string
		var size int
		if _, err := fmt.Fscanln(reader, &id, &kind, &size); err != nil {
			return fmt.Errorf("git does not have %s as it was; it may need git fetch", path)
		}
		content := make([]byte, size+1)
		if _, err := io.ReadFull(reader, content); err != nil {
			return err
		}
		r.Files[path] = content[:size]
		// A file that was only touched looks changed until the index is refreshed.
		if current, err := os.ReadFile(path); err == nil && bytes.Equal(current, content[:size]) {
			delete(r.Files, path)
		}
	}
	return nil
}
