package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

const greeter = `package m

import "regexp"

// Greet greets those with plain names.
func Greet(name string) string {
	if ok, _ := regexp.MatchString("^[a-z]+$", name); !ok {
		return "who?"
	}
	return "hello " + name
}
`

var greeterFiles = []string{"greet.go", greeter, "greet_test.go", `package m
import "testing"
func TestGreet(t *testing.T) { if Greet("ann") != "hello ann" || Greet("4") != "who?" { t.Error("wrong greeting") } }
func BenchmarkGreet(b *testing.B) { for b.Loop() { Greet("ann") } }`}

// withFindings has an escape through the standard library in a folder with a space, and advice that quotes a string before "1: ".
func withFindings(t *testing.T) *user {
	root := inRepository(t, append(exampleFiles(t, "stream", "my code", strings.NewReplacer()), "my code/go.mod", "module example.com/stream\n\ngo 1.26\n", "my code/label.go", `package stream
import "fmt"
func Label(n int) string { return fmt.Sprintf("row %d, part 1: %d", n, n) }`, "my code/label_test.go", `package stream
import "testing"
func BenchmarkLabel(b *testing.B) { for b.Loop() { Label(1000) } }`)...)
	u := in(t, filepath.Join(root.dir, "my code"))
	u.bench()
	return u
}

func readerEscape(t testing.TB, target finding.Target) finding.Finding {
	t.Helper()
	i := slices.IndexFunc(target.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.Escape && strings.Contains(f.Source, "bytes.NewReader")
	})
	if i < 0 {
		t.Fatalf("there is no escape in %+v", target.Findings)
	}
	return target.Findings[i]
}

func TestFindingsCanBeTakenOneByOne(t *testing.T) {
	t.Parallel()
	u := withFindings(t)
	escape := readerEscape(t, u.hone("why", "--json").target("BenchmarkRedact"))
	u.hone("why", "--brief").says(escape.Key, "Left out").lacks("io/io.go")
	for file, want := range map[string]string{"redact.go": "BenchmarkRedact", filepath.Join(u.dir, "label.go"): "BenchmarkLabel"} {
		targets := u.hone("why", "--json", "--file", file).is("why").report().Targets
		if len(targets) != 1 || targets[0].Name != want || slices.ContainsFunc(targets[0].Findings, func(f finding.Finding) bool { return f.File != filepath.Base(file) }) {
			t.Errorf("--file %s gave %+v", file, targets)
		}
	}
	u.hone("why", "--file=go.mod").says("No finding is in go.mod")
	u.exits(2, "why", "--file=dact.go").says(`there is no file "dact.go"`)
	u.exits(2, "why", "--finding=abc").says("no finding has the key", "--brief")
	u.exits(2, "why", "--brief", "--format=sarif").says("--brief shortens text and JSON")
	// The source is that which was measured.
	u.write("redact.go", "package stream\n")
	one := u.hone("why", "--json", "--finding", escape.Key).is("why").report().Targets
	if len(one) != 1 || len(one[0].Findings) != 1 || len(one[0].Findings[0].Evidence) != len(escape.Evidence) ||
		!slices.Contains(one[0].Findings[0].Excerpt, finding.SourceLine{Line: escape.Line, Text: "\t" + escape.Source}) {
		t.Errorf("--finding gave %+v", one)
	}
	u.hone("why", "--finding", escape.Key).says(fmt.Sprint("> ", escape.Line, " ", escape.Source), "func Redact(")
}

func TestVimJumpsToEachLine(t *testing.T) {
	t.Parallel()
	vim, u := testenv.Tool(t, "vim"), withFindings(t)
	var want []string
	for _, target := range u.hone("why", "--json").report().Targets {
		for _, f := range target.Findings {
			if f.File != "" {
				want = append(want, fmt.Sprint("1 ", f.File, " ", f.Line, " ", max(f.Column, 1)))
			}
		}
	}
	u.hone("why", "--format=lines").says(`", part 1`)
	u.tool(vim, "--clean", "-es", "-c", "cgetexpr system('"+honeBinary+" why --format lines --limit 0 2>/dev/null')",
		"-c", `call writefile(map(getqflist(), {_, e -> join([e.valid, bufname(e.bufnr), e.lnum, e.col])}), "quickfix")`, "-c", "qa!")
	got := strings.Split(strings.TrimSpace(u.read("quickfix")), "\n")
	if slices.Sort(got); len(want) < 3 || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("Vim read %q, want %q", got, want)
	}
}

type sarifPlace struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine int }
	}
}

type sarifResult struct {
	RuleID              string
	Locations           []sarifPlace
	PartialFingerprints map[string]string
	CodeFlows           []struct {
		ThreadFlows []struct {
			Locations []struct{ Location sarifPlace }
		}
	}
	Fixes []struct {
		ArtifactChanges []struct {
			ArtifactLocation struct{ URI string }
			Replacements     []struct {
				DeletedRegion   struct{ StartLine, EndLine int }
				InsertedContent struct{ Text string }
			}
		}
	}
}

// sarif checks a log against OASIS's schema, of which a module that CI's linter needs has a copy.
func (o outcome) sarif() []sarifResult {
	o.Helper()
	download := exec.Command("go", "mod", "download", "-json", "github.com/securego/gosec/v2@v2.26.1")
	download.Dir = o.TempDir()
	var module struct{ Dir string }
	if out, err := download.Output(); err != nil || json.Unmarshal(out, &module) != nil {
		testenv.Missing(o, "cannot download the schema of SARIF: %v", err)
	}
	conforms(o, readSchema(o, filepath.Join(module.Dir, "report/sarif/testdata/sarif-schema-2.1.0.json")), "", o.stdout)
	return decode[struct {
		Runs []struct{ Results []sarifResult }
	}](o).Runs[0].Results
}

func TestSARIFHasTheChainAndOutlastsAnEdit(t *testing.T) {
	t.Parallel()
	u := withFindings(t)
	escape := readerEscape(t, u.hone("why", "--json").target("BenchmarkRedact"))
	u.write("redact.go", "// Two lines\n// more.\n"+u.read("redact.go"))
	for moved, o := range map[int]outcome{0: u.hone("why", "--format=sarif"), 2: u.hone(append([]string{"bench", "--format=sarif"}, quick...)...)} {
		results := o.sarif()
		i := slices.IndexFunc(results, func(r sarifResult) bool { return r.PartialFingerprints["honeKey/v1"] == escape.Key })
		if i < 0 || len(results[i].CodeFlows) != 1 {
			t.Fatalf("no result has the key %s and a code flow:\n%s", escape.Key, o.stdout)
		}
		at, steps := results[i].Locations[0].PhysicalLocation, results[i].CodeFlows[0].ThreadFlows[0].Locations
		last, _ := url.Parse(steps[len(steps)-1].Location.PhysicalLocation.ArtifactLocation.URI)
		if _, err := os.Stat(last.Path); err != nil || at.ArtifactLocation.URI != "my%20code/redact.go" || at.Region.StartLine != escape.Line+moved || len(steps) != 1+len(escape.Evidence) {
			t.Errorf("got %+v, whose last step is in %s (%v)", results[i], last, err)
		}
	}
}

func TestSARIFsFixIsThePatch(t *testing.T) {
	testenv.Slow(t, "this proves a fix twice")
	t.Parallel()
	// With no newline at its end, which the last hunk reaches.
	u := inRepository(t, greeterFiles...)
	u.write("greet.go", strings.TrimSpace(greeter))
	before := u.read("greet.go")
	printed := u.quickly(0, "--format=sarif")
	results := printed.sarif()
	if len(results) == 0 || results[0].RuleID != "repeated-setup" || len(results[0].Fixes) != 1 {
		t.Fatalf("got %s", printed.stdout)
	}
	change, lines := results[0].Fixes[0].ArtifactChanges[0], strings.Split(before, "\n")
	for _, r := range slices.Backward(change.Replacements) {
		lines = slices.Replace(lines, r.DeletedRegion.StartLine-1, r.DeletedRegion.EndLine, r.InsertedContent.Text)
	}
	u.quickly(0, "--json", "--write").is("fix")
	if got, want := strings.Join(lines, "\n"), u.read(change.ArtifactLocation.URI); strings.TrimSpace(got) != strings.TrimSpace(want) || !strings.Contains(got, "MustCompile") {
		t.Errorf("the fix makes:\n%s\nand the patch:\n%s", got, want)
	}
}
