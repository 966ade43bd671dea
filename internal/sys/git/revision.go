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
	"slices"
	"strings"
)

// Git's modes. A file's is followed by its permissions.
const modeAbsent, modeFile, modeLink, modeSubmodule = "000000", "100", "120000", "160000"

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
	root := filepath.Join(realPath(dir), strings.TrimSpace(string(up)))
	t := newTree()
	if err := t.add(ctx, root, r.Commit); err != nil {
		return nil, err
	}
	// Paths are spelled as go will spell them, which is by way of dir and any link in it.
	top := dir
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if strings.HasPrefix(realPath(above)+string(filepath.Separator), root+string(filepath.Separator)) {
			top = above
		}
	}
	for _, start := range slices.Compact([]string{root, top}) {
		t.compare(start, realPath(start), nil, r.Files)
	}
	return r, nil
}

// add notes how a commit of the repository at root differs from the disk.
func (t *tree) add(ctx context.Context, root, commit string) error {
	tracked, err := run(ctx, root, "", "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(string(tracked), "\x00") {
		if _, name, _ := strings.Cut(line, "\t"); strings.HasPrefix(line, modeLink) {
			t.note(filepath.Join(root, name))
		}
	}
	untracked, err := run(ctx, root, "", "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(string(untracked), "\x00") {
		if name != "" && !strings.HasSuffix(name, "/") {
			t.set(filepath.Join(root, name), entry{})
		}
	}
	changes, err := run(ctx, root, "", "diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=none", commit)
	if err != nil {
		return err
	}
	var paths, modes, blobs []string
	// Each change is ":oldmode newmode oldblob newblob status", and then the name.
	for fields := strings.Split(string(changes), "\x00"); len(fields) >= 2; fields = fields[2:] {
		change, path := strings.Fields(fields[0]), filepath.Join(root, fields[1])
		switch mode := strings.TrimPrefix(change[0], ":"); {
		case mode == modeSubmodule:
			if _, err := os.Stat(filepath.Join(path, ".git")); err != nil {
				continue // not checked out, so no build uses it
			}
			if err := t.add(ctx, path, change[2]); err != nil {
				return fmt.Errorf("cannot read the submodule %s as it was; it may need git fetch: %w", fields[1], err)
			}
		case strings.HasPrefix(mode, modeFile), mode == modeLink:
			paths, modes, blobs = append(paths, path), append(modes, mode), append(blobs, change[2]+"\n")
		case mode == modeAbsent && change[1] != modeSubmodule:
			t.set(path, entry{})
		}
	}
	contents, err := run(ctx, root, strings.Join(blobs, ""), "cat-file", "--batch")
	if err != nil {
		return err
	}
	reader := bufio.NewReader(bytes.NewReader(contents))
	for i, path := range paths {
		var id, kind string
		var size int
		if _, err := fmt.Fscanln(reader, &id, &kind, &size); err != nil {
			return fmt.Errorf("git does not have %s as it was; it may need git fetch", path)
		}
		content := make([]byte, size+1)
		if _, err := io.ReadFull(reader, content); err != nil {
			return err
		}
		if modes[i] == modeLink {
			t.set(path, entry{link: filepath.FromSlash(string(content[:size]))})
		} else {
			t.set(path, entry{content: content[:size]})
		}
	}
	return nil
}
