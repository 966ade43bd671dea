package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

func TestTheWalkThroughAddsARule(t *testing.T) {
	testenv.Slow(t, "this builds a copy of hone")
	repository, dir := in(t, ".."), t.TempDir()
	for _, folder := range []string{"internal", "e2e"} {
		copied := exec.Command("cp", "-R", filepath.Join("..", folder), dir)
		if out, err := copied.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	page := repository.read("internal/rules/README.md")
	files := []string{
		"docs/findings.md", repository.read("docs/findings.md") + "| `clock-read` |\n",
		"internal/rules/rules.go", strings.NewReplacer(
			"import (", "import (\n\t\"github.com/hone/hone/internal/rules/compute/clockread\"",
			"hotspot.Rule,", "clockread.Rule, hotspot.Rule,").Replace(repository.read("internal/rules/rules.go")),
	}
	for _, name := range []string{"main.go", "go.mod", "go.sum"} {
		files = append(files, name, repository.read(name))
	}
	for _, block := range regexp.MustCompile("(?s)\n`(compute/\\S+)`\n\n```\\w*\n(.*?)```").FindAllStringSubmatch(page, -1) {
		files = append(files, "internal/rules/"+block[1], block[2])
	}
	testenv.WriteFiles(t, dir, files...)
	var said []byte
	for _, line := range regexp.MustCompile(`(?m)^go (?:run|test) [^#\n]*`).FindAllString(page, -1) {
		step := exec.Command("sh", "-c", line)
		step.Dir, step.Env = dir, append(os.Environ(), "HONE_DIR="+t.TempDir())
		out, err := step.CombinedOutput()
		if said = append(said, out...); err != nil || strings.Contains(string(out), "no tests to run") {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
	}
	if !strings.Contains(string(said), "The loop reads the clock") {
		t.Errorf("the new finding is not in\n%s", said)
	}
	t.Logf("%s", said)
}
