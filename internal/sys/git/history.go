package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Resolve returns the full hash of a revision.
func Resolve(ctx context.Context, dir, name string) (string, error) {
	switch _, err := run(ctx, dir, "", "rev-parse", "--git-dir"); {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("searching a history needs git, which is not on the PATH")
	case err != nil && ctx.Err() == nil:
		return "", fmt.Errorf("%s is not in a git repository, so it has no history to search", dir)
	}
	commit, err := run(ctx, dir, "", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("git knows no commit %q here; it may need git fetch, or git fetch --unshallow", name)
	}
	return strings.TrimSpace(string(commit)), err
}

// Ancestry returns some commits and all that they descend from, each before its parents.
func Ancestry(ctx context.Context, dir string, commits ...string) (order []string, parents map[string][]string, err error) {
	out, err := run(ctx, dir, "", append(append([]string{"rev-list", "--parents", "--topo-order"}, commits...), "--")...)
	parents = map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if hashes := strings.Fields(line); len(hashes) > 0 {
			order, parents[hashes[0]] = append(order, hashes[0]), hashes[1:]
		}
	}
	return order, parents, err
}

// Description is what a reader knows a commit by.
type Description struct {
	Subject string `json:"subject"`
	Author  string `json:"author"`
	Date    string `json:"date"`
}

// Describe returns the descriptions of commits, by their full hashes.
func Describe(ctx context.Context, dir string, commits ...string) (map[string]Description, error) {
	all := map[string]Description{}
	if len(commits) == 0 {
		return all, nil
	}
	out, err := run(ctx, dir, strings.Join(commits, "\n")+"\n", "log", "--no-walk", "--no-show-signature", "--stdin", "--format=%H%x00%as%x00%an%x00%s")
	for line := range strings.Lines(string(out)) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\x00", 4); len(fields) == 4 {
			all[fields[0]] = Description{Date: fields[1], Author: fields[2], Subject: fields[3]}
		}
	}
	return all, err
}
