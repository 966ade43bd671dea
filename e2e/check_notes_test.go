package e2e

import (
	"strings"
	"testing"
)

func TestCheckPassesWithNothingToCompare(t *testing.T) {
	t.Parallel()
	u := inRepository(t, "m.go", "package m\n").with("CGO_ENABLED=0")
	u.hone("check", "./...", "--against=HEAD").says("note Speed not compared with HEAD, since there are no benchmarks")
	u.write("m.go", allocating("m", "", "1"), "m_test.go", benchmarkOf("m", "Work", "Work()"))
	u.hone("check", "./...", "--against=HEAD").says("note Speed not compared with HEAD, since no benchmark runs on both sides")
	u.exits(2, "check", "./...", "--against=HEAD", "--bench=Work").says("no benchmark in common")
}

func TestCheckKeepsATestsOwnLines(t *testing.T) {
	t.Parallel()
	const own = "--- want\n+++ got\n=== part 2\n--- FAIL: Quoted (0.00s)\nFAIL\tquoted\ncoverage: low\nexit status 1"
	u := inModule(t, "m_test.go", "package m\nimport (\"fmt\"; \"testing\")\nconst own = `"+own+"`\n"+`
func TestLogged(t *testing.T)  { t.Run("sub", func(t *testing.T) { t.Parallel(); t.Error("diff:\n" + own) }) }
func TestPrinted(t *testing.T) { fmt.Println(own); t.Fail() }`).with("CGO_ENABLED=0")
	outputs := map[string]string{}
	for _, failure := range u.check(1).Failures {
		outputs[failure.Test] = strings.ReplaceAll(strings.TrimSpace(failure.Output), "\n        ", "\n")
	}
	if len(outputs) != 3 || outputs["TestLogged"] != "" || outputs["TestLogged/sub"] != "m_test.go:11: diff:\n"+own || outputs["TestPrinted"] != own {
		t.Errorf("got %q", outputs)
	}
}
