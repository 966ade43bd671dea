package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (u *user) link(name, target string) {
	u.Helper()
	_ = os.Remove(filepath.Join(u.dir, name))
	if err := os.Symlink(target, filepath.Join(u.dir, name)); err != nil {
		u.Skipf("links cannot be made here: %v", err)
	}
}

func TestABBuildsEachSideFromItsOwnLinkTarget(t *testing.T) {
	t.Parallel()
	u := inRepository(t, "v1/old.go", allocating("impl", "", "5"), "v2/new.go", allocating("impl", "", "2"),
		"m.go", "package m\nimport \"example.com/m/impl\"\nfunc Work() { impl.Work() }\n", "m_test.go", benchmarkOf("m", "Work", "Work()"))
	u.link("impl", "v1")
	u.commit()
	u.link("impl", "v2")
	u.wantAllocations("Work working tree: 5→2 better")
}

func TestABMatchesLinesWithinTheirFunction(t *testing.T) {
	t.Parallel()
	const render = "package m\nimport \"bytes\"\nfunc NAME(buf *bytes.Buffer) string {\n\treturn buf.String()\n}\n"
	u := inRepository(t, "a.go", strings.Replace(render, "NAME", "A", 1), "b.go", strings.Replace(render, "NAME", "B", 1), "c.go", strings.Replace(render, "NAME", "C", 1),
		"m.go", "package m\nimport \"bytes\"\nvar buf, sink = bytes.NewBuffer(make([]byte, 64)), \"\"\nfunc Work() { sink = A(buf); sink = B(buf); sink = C(buf) }\n",
		"m_test.go", benchmarkOf("m", "Work", "Work()"))
	u.write("a.go", "package m\nimport \"bytes\"\nfunc A(*bytes.Buffer) string { return \"\" }\n",
		"c.go", strings.Replace(render, "NAME", "Renamed", 1)+"func C(buf *bytes.Buffer) string { return Renamed(buf) }\n")
	u.hone("ab", "--count=1", "-benchtime=1000x").says("a.go:4 `return buf.String()` stopped allocating").lacks("b.go", "c.go")
}

func TestABSaysWhatBudgetAVerdictNeeds(t *testing.T) {
	t.Parallel()
	in(t, t.TempDir()).hone("ab", "--budget=1ms", "--program=go version", "--program=go help").says("ended after 1 round", "a verdict on time takes 1")
}
