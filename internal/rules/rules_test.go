package rules

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

func TestEveryKindHasARowInTheManual(t *testing.T) {
	manual, _ := os.ReadFile("../../docs/findings.md")
	for _, kind := range Kinds() {
		if !strings.Contains(string(manual), "| `"+kind+"` |") {
			t.Errorf("docs/findings.md has no row for %s", kind)
		}
	}
}

func TestLessonsCompile(t *testing.T) {
	files := []string{"go.mod", "module lessons\n\ngo 1.26\n"}
	for i, kind := range Kinds() {
		l, err := Lesson(kind)
		if err != nil || l.Before == l.After {
			t.Fatalf("%s: %+v, %v", kind, l, err)
		}
		for side, code := range []string{l.Before, l.After} {
			head := "package p\n"
			for path := range strings.FieldsSeq("bufio bytes context fmt hash/crc32 io log/slog os reflect regexp slices strconv strings sync sync/atomic testing time errors math sort maps net/http database/sql") {
				if regexp.MustCompile(`\b` + path[strings.LastIndex(path, "/")+1:] + `\.[A-Z]`).MatchString(regexp.MustCompile(`//.*`).ReplaceAllString(code, "")) {
					head += fmt.Sprintf("import %q\n", path)
				}
			}
			files = append(files, fmt.Sprintf("p%d_%d/%s.go", i, side, kind), head+code)
		}
	}
	build := exec.Command("go", "build", "./...")
	build.Dir = testenv.WriteFiles(t, t.TempDir(), files...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
