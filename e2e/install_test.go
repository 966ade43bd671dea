package e2e

import (
	"os"
	"testing"
)

func TestVersionAndCompletion(t *testing.T) {
	t.Parallel()
	u := in(t, t.TempDir())
	if err := os.CopyFS(u.store, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	u.hone("version").says("hone ", "built with go")
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		u.hone("completion", shell).says("__complete")
	}
	u.hone("runs", "name", "@1", "before")
	u.hone("__complete", "top", "@b").says("@before").lacks("@1")
	u.hone("__complete", "why", "--explain", "").says("lock-contention")
	u.hone("__complete", "check", "--format", "").says("markdown github html")
	u.hone("__complete", "ab", "--thresh").says("--threshold")
}
