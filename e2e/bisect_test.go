package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/app/bisect"
	"github.com/hone/hone/internal/testenv"
)

// aboveNoise is a threshold that no busy machine reaches, and that each slowdown here passes several times over.
const aboveNoise = "--threshold=200%"

const bisectedBenchmark = `package m

import "testing"

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
		Work()
	}
}
`

// Only its allocations change by more than the tests' threshold.
const bisectedWork = `package m

var Sink []byte

func Work() {
	for range first + second {
		Sink = make([]byte, 64)
	}
	for i := range 20_000 {
		Sink[i%64]++
	}
}
`

// commitFiles returns the new commit's hash.
func (u *user) commitFiles(namesAndContents ...string) string {
	u.write(namesAndContents...)
	u.commit()
	return u.head()
}

func (u *user) head() string { return strings.TrimSpace(u.git("rev-parse", "HEAD")) }

func constant(name string, value int) (file, content string) {
	return name + ".go", fmt.Sprintf("package m\n\nconst %s = %d\n", name, value)
}

func inBisected(t *testing.T) *user {
	u := inRepository(t, "m.go", bisectedWork, "m_test.go", bisectedBenchmark)
	u.write(constant("first", 1))
	u.commitFiles(constant("second", 0))
	u.git("tag", "good")
	return u
}

func TestBisectFindsACommitOnAMergedBranch(t *testing.T) {
	testenv.Slow(t, "this builds and measures many commits")
	t.Parallel()
	u := inBisected(t)
	u.git("checkout", "-qb", "side")
	culprit := u.commitFiles(constant("first", 8))
	u.commitFiles("side.txt", "1")
	u.git("checkout", "-q", "-")
	u.commitFiles("notes.txt", "1")
	broken := u.commitFiles("broken.go", "package m\n\nvar _ = missing\n")
	u.commitFiles("broken.go", "package m\n")
	u.git("merge", "-q", "--no-ff", "-m", "merge", "side")
	u.write("second.go", "not Go, and not committed")
	state := func() string {
		return u.git("status", "--porcelain=v2", "--branch") + u.git("reflog") + u.git("worktree", "list") + u.read("second.go")
	}
	before := state()

	// The first search is interrupted after its first comparison.
	cmd := u.command(honeBinary, "bisect", "--good", "good", aboveNoise, "--json")
	told, err := os.Create(filepath.Join(t.TempDir(), "told"))
	if cmd.Stderr = told; err != nil || cmd.Start() != nil {
		t.Fatal(err)
	}
	defer told.Close()
	await(t, "the ends", func() bool {
		text, _ := os.ReadFile(told.Name())
		return strings.Contains(string(text), "@1") || strings.Contains(string(text), "hone:")
	})
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Skip(err)
	}
	if cut := decode[bisect.Report](u.finish(cmd, 130)); !cut.Incomplete || cut.Commit != nil || !slices.Contains(cut.Candidates, culprit) {
		t.Errorf("%+v", cut)
	}

	resumed := u.hone("bisect", "--good", "good", aboveNoise, "--json", "--save", "found").says("from @1", "not committed are left out")
	report := decode[bisect.Report](resumed.is("bisect"))
	if report.Commit == nil || *report.Commit != culprit || len(report.Skipped) != 1 || report.Skipped[0].Commit != broken || !strings.Contains(report.Skipped[0].Reason, "undefined: missing") {
		t.Fatalf("the culprit is %s, and %s is broken:\n%s\n%s", culprit, broken, resumed.stdout, resumed.stderr)
	}
	u.hone("bisect", "--good", "good", aboveNoise).says("It got worse in "+culprit, "allocs/op 1 → 8", "m.go:7", "Skipped").lacks("saved as")
	u.hone("compare", "@found").says("Worse: " + culprit[:10])
	if after := state(); after != before {
		t.Errorf("the checkout was\n%s\nand is\n%s", before, after)
	}
}

func TestBisectReportsTwoSlowdowns(t *testing.T) {
	testenv.Slow(t, "it takes seven comparisons")
	t.Parallel()
	u := inBisected(t)
	first := u.commitFiles(constant("first", 8))
	u.commitFiles("notes.txt", "1")
	second := u.commitFiles(constant("second", 70))
	found := u.hone("bisect", "--good", "good", aboveNoise, "--json", "--explain=false")
	if report := decode[bisect.Report](found); report.Commit != nil || len(report.Slowdowns) != 2 || !slices.Equal(report.Candidates, []string{first, second}) {
		t.Errorf("want %s and %s:\n%s", first, second, found.stdout)
	}
}

func TestBisectFollowsAProgram(t *testing.T) {
	testenv.Slow(t, "it takes several comparisons of time")
	t.Parallel()
	program := func(ms int) string {
		return fmt.Sprintf("package main\n\nimport \"time\"\n\nfunc main() { time.Sleep(%d * time.Millisecond) }\n", ms)
	}
	u := inRepository(t, "main.go", program(20))
	culprit := u.commitFiles("main.go", program(400))
	u.commitFiles("notes.txt", "1")
	found := u.hone("bisect", "--good", "HEAD~2", "--program", ".", aboveNoise, "--json")
	if report := decode[bisect.Report](found); report.Commit == nil || *report.Commit != culprit {
		t.Errorf("want %s:\n%s\n%s", culprit, found.stdout, found.stderr)
	}
}

func TestBisectSaysWhenThereIsNothingToFind(t *testing.T) {
	t.Parallel()
	u := inBisected(t)
	u.commitFiles("notes.txt", "1")
	u.exits(2, "bisect").says("--good")
	u.exits(2, "bisect", "--good", "nowhere").says("no commit \"nowhere\"")
	u.exits(2, "bisect", "--good", "HEAD").says("the same commit")
	u.exits(2, "bisect", "--good", "HEAD", "--bad", "good").says("--good is the older revision")
	u.exits(2, "bisect", "--good", "good~1").says("the good revision, good~1, cannot be measured", "undefined: first")
	u.exits(2, "bisect", "--good", "good", "--bench", "Missing").says("Missing")
	u.exits(2, "bisect", "--good", "good", "--program", "git").says("is an executable")
	inModule(t).exits(2, "bisect", "--good", "HEAD").says("not in a git repository")
	same := u.hone("bisect", "--good", "good", aboveNoise, "--json")
	if report := decode[bisect.Report](same); report.Commit != nil || len(report.Candidates) != 0 || len(report.Runs) != 1 || len(report.Rows) == 0 {
		t.Errorf("%s", same.stdout)
	}
}
