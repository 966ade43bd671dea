package e2e

import (
	"strings"
	"testing"
)

func TestCheckComparesResultsWithARevision(t *testing.T) {
	t.Parallel()
	const source = `package m

import (
	"os"
	"strings"
)

func Shout(text string) string { return strings.ToUpper(text) }

func Double(n int) int { return n * 2 }

func Save(name string) error { return os.WriteFile(name, nil, 0o600) }
`
	u := inRepository(t, "m.go", source, "m_test.go", "package m\n\nimport \"testing\"\n\nfunc TestShout(t *testing.T) { Shout(\"a\") }\n").with("CGO_ENABLED=0")
	u.exits(2, "check", "--same-results").says("needs a revision")
	harmless := strings.NewReplacer("n * 2", "n + n", "0o600", "0o640").Replace(source)
	u.write("m.go", harmless, "new/new.go", "package fresh\n\nfunc New() {}\n")
	r := u.check(0, "./...", "--against=HEAD", "--same-results").Results
	if len(r.Same) != 1 || r.Same[0].Function != "example.com/m.Double" || r.Same[0].Calls < 100 || len(r.Different) != 0 ||
		len(r.Skipped) != 2 || !strings.Contains(r.Skipped[0].Reason+r.Skipped[1].Reason, "os.WriteFile") {
		t.Errorf("%+v", r)
	}
	u.write("m.go", strings.Replace(harmless, "strings.ToUpper(text)", "strings.Map(func(r rune) rune { return r &^ 32 }, text)", 1))
	u.exits(1, "check", "--against=HEAD", "--same-results").says("m.Shout gives other results m.go:8", "func TestShoutAsBefore(t *testing.T) {",
		"m.Double did the same as before in", "m.Save was not compared", "FAIL Results different in 1 function")
	if changed := u.git("status", "--porcelain"); strings.Count(changed, "\n") > 2 {
		t.Errorf("the check left files:\n%s", changed)
	}
}
