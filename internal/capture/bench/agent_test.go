package bench

import (
	"encoding/json"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

// The agent compiles only inside the standard library, so no linter reaches it where it lies.
func TestAgentIsFormattedAndPassesVet(t *testing.T) {
	names, _ := fs.Glob(agentFiles, "_agent/*/*.go")
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	replace := map[string]string{}
	for _, name := range names {
		content, _ := agentFiles.ReadFile(name)
		if formatted, err := format.Source(content); err != nil || string(formatted) != string(content) {
			t.Errorf("%s is not formatted: %v", name, err)
		}
		if !strings.HasSuffix(name, "hone_stock.go") {
			replace[filepath.Join(strings.TrimSpace(string(root)), "src", strings.TrimPrefix(name, "_agent/"))], _ = filepath.Abs(name)
		}
	}
	if strings.Contains(string(root), "toolchain@") {
		t.Skip("a downloaded toolchain cannot be overlaid in place")
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	dir := testenv.WriteFiles(t, t.TempDir(), "overlay.json", string(overlay))
	systems := []string{runtime.GOOS}
	if os.Getenv("HONE_TEST_STRICT") != "" {
		systems = append(systems, "darwin", "windows")
	}
	for _, system := range systems {
		cmd := exec.Command("go", "vet", "-overlay="+filepath.Join(dir, "overlay.json"), "testing")
		cmd.Env = append(cmd.Environ(), fmt.Sprint("GOOS=", system))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", system, err, out)
		}
	}
}

func TestEditsKeepLineNumbersAndRefuseWhatTheyDoNotKnow(t *testing.T) {
	const original = "package p\n\nfunc A() {\n\tx = 1\n}\n\nfunc B() {\n\tx = 1\n}\n"
	edited, ok := applyEdits([]byte(original), []edit{{"func B(", `x = 1`, "$0; hook()"}})
	if want := strings.TrimSuffix(original, "\n}\n") + "; hook()\n}\n"; !ok || string(edited) != want {
		t.Errorf("got %q, %v", edited, ok)
	}
	if _, ok := applyEdits([]byte(original), []edit{{"func B(", `y = 2`, "$0"}}); ok {
		t.Error("an edit that found no place succeeded")
	}
}
