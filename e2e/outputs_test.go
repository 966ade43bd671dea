//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnInputIsNeverWrittenOver(t *testing.T) {
	t.Parallel()
	const stacks = "main;f 1\n"
	u := inModule(t, "in.folded", stacks, "other.folded", stacks, "main.go", "package main\n\nfunc main() {}\n")
	if err := os.Symlink("in.folded", filepath.Join(u.dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"web in.folded -o in.folded", "top in.folded -o ./in.folded", "export other.folded in.folded -o link", "in.folded -o in.folded",
		"flame other.folded --base link -o in.folded", "list f in.folded -o in.folded", "compare a=other.folded b=in.folded -o in.folded",
		"load localhost:1 --body-file in.folded -o in.folded", "pprof -top -output in.folded in.folded",
	} {
		u.exits(2, strings.Fields(line)...).says("is also an input")
	}
	u.exits(125, "run", "main.go", "-o", "main.go").says("is also an input")
	u.finish(u.shell(`"$0" top - -o in.folded < in.folded`), 2).says("is also an input")
	if got := u.read("in.folded"); got != stacks {
		t.Errorf("the input is now %q", got)
	}
	for range 2 {
		u.hone("peek", "f", "in.folded", "-o", "f")
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	var stacks strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&stacks, "main;f%d 1\n", i)
	}
	u := inModule(t, "in.folded", stacks.String(), "old", "precious")
	for _, line := range []string{"top --limit 0 in.folded -o old", "export in.folded -o old", "pprof -raw -output old in.folded", "flame in.folded -o new.svg"} {
		u.finish(u.shell(`ulimit -f 1; "$0" `+line), 2).says("cannot write", "too large").lacks(".tmp")
	}
	if entries, _ := os.ReadDir(u.dir); u.read("old") != "precious" || len(entries) != 3 {
		t.Errorf("old holds %.20q, among %v", u.read("old"), entries)
	}
}

func TestAnOutputKeepsItsLinkAndPermissions(t *testing.T) {
	t.Parallel()
	u := inModule(t, "in.folded", "main;f 1\n", "old", "")
	u.finish(u.shell(`set -e; chmod 604 old; ln -s old link; umask 027; for o in link new /dev/null; do "$0" top in.folded -o $o; done
		{ "$0" top in.folded -o /dev/stdout; echo after; } >> log; ls -l link new old; cat log`), 0).says("link -> old", "-rw-r-----", "-rw----r--", "main after")
	if !strings.Contains(u.read("old"), "main") {
		t.Errorf("old holds %q", u.read("old"))
	}
}

// shell starts a script in which $0 is hone.
func (u *user) shell(script string) *exec.Cmd {
	u.Helper()
	return u.started("sh", "-c", script, honeBinary)
}
