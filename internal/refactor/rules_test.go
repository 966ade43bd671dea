package refactor

import (
	"fmt"
	"go/format"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/refactor/patch"
	"github.com/hone/hone/internal/sys/toolchain"
	"github.com/hone/hone/internal/testenv"
)

func open(t testing.TB, dir string, patterns ...string) *Workspace {
	t.Helper()
	g, err := toolchain.Find(t.Context(), toolchain.Settings{Dir: dir, WorkDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	graph, err := g.List(t.Context(), true, patterns...)
	if err != nil {
		t.Fatal(err)
	}
	w, err := Open(t.Context(), g, graph)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *Workspace) accept(p Proposal) {
	edited := w.Edited()
	for file, content := range p.Files {
		edited[file] = content
	}
	w.SetEdited(edited)
}

// proposalsOf returns what one rule makes of a line, with the claim that a profile would give where that rule helps.
func (w *Workspace) proposalsOf(rule, file string, line int) (proposals []Proposal) {
	claims := map[string][]finding.Claim{"stack-buffer": {{Largest: 100}}, "pool": {{Largest: 100_000, Escapes: true}}, "reuse": {{Largest: 100_000}}, "cold-copy": {{Escapes: true}, {OnTrail: true}}}[rule]
	if remedy, ok := map[string]finding.Remedy{"dense": finding.DenseSlice, "short-set": finding.ShortSlice, "index": finding.Index, "cache": finding.Cache}[rule]; ok {
		claims = []finding.Claim{{Remedy: remedy}}
	}
	if claims == nil {
		claims = []finding.Claim{{Escapes: true}}
	}
	for _, claim := range claims {
		claim.Kind, claim.Path, claim.Line = Rules[slices.IndexFunc(Rules, func(r patch.Rule) bool { return r.Name == rule })].Kinds[0], file, line
		for p := range w.Propose(claim) {
			if p.Rule == rule || p.Rule == "none" {
				proposals = append(proposals, p)
			}
		}
	}
	return proposals
}

// casesOf returns the testdata beside a rule.
func casesOf(r patch.Rule) string {
	apply := runtime.FuncForPC(reflect.ValueOf(r.Apply).Pointer()).Name()
	return filepath.Join("rewrites", path.Base(symbol.Package(apply)), "testdata")
}

// Each rule has its cases beside it. A comment on a line says what the rule must do there:
// "// fix", "// refuse: part of the reason", or "// leave", for no proposal at all. What has changed
// is then compared as by hone check --same-results.
func TestRulesKeepBehaviourAndRefuseLookAlikes(t *testing.T) {
	t.Parallel()
	dir := testenv.WriteFiles(t, t.TempDir(), "go.mod", "module example.com/m\n\ngo 1.26\n")
	for _, r := range Rules {
		if err := os.CopyFS(filepath.Join(dir, r.Name), os.DirFS(casesOf(r))); err != nil {
			t.Fatal(err)
		}
	}
	w := open(t, dir, "./...")
	for _, r := range Rules {
		files, _ := filepath.Glob(filepath.Join(dir, r.Name, "*.go"))
		tally := map[string]int{}
		for _, file := range files {
			applyMarks(t, w, r.Name, filepath.ToSlash(file), tally)
		}
		if tally["fix"] == 0 || tally["refuse"] == 0 {
			t.Errorf("%s has %v, and needs both cases and look-alikes", r.Name, tally)
		}
	}
	rewritten := map[string][]byte{}
	for file, content := range w.Edited() {
		if clean, err := format.Source([]byte(content)); err != nil || string(clean) != content {
			t.Errorf("%s is not as gofmt would have it: %v", file, err)
		}
		t.Log(edit.Diff(filepath.Base(file), w.Original(file), content))
		rewritten[filepath.FromSlash(file)] = []byte(content)
	}
	t.Run("results", func(t *testing.T) {
		testenv.Slow(t, "this builds each rule's cases twice, and calls each hundreds of times")
		wantSameResults(t, w.g, rewritten)
	})
}

func wantSameResults(t *testing.T, g *toolchain.Go, rewritten map[string][]byte) {
	after, err := g.WithFiles(rewritten)
	if err != nil {
		t.Fatal(err)
	}
	results, err := behaviour.Compare(t.Context(), behaviour.Options{
		Old: g, Tests: suite.Suite{Go: after, Packages: []string{"./..."}}, Seed: 1, Progress: func(string, time.Duration) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range results.Different {
		t.Errorf("%s differs: %s", d.Function, d.Summary())
	}
	for _, s := range results.Skipped {
		if token.IsExported(path.Ext(s.Function)[1:]) && !strings.Contains(s.Reason, "panicked on every input") {
			t.Errorf("%s was not compared: %s", s.Function, s.Reason)
		}
	}
	for _, r := range Rules {
		if !slices.ContainsFunc(results.Same, func(s behaviour.Same) bool { return path.Dir(s.File) == r.Name }) {
			t.Errorf("no case of %s was compared", r.Name)
		}
	}
}

func applyMarks(t *testing.T, w *Workspace, rule, file string, tally map[string]int) {
	marks := regexp.MustCompile(`// (fix|leave|refuse)(?:: (.+))?$`)
	isPatch := func(p Proposal) bool { return p.Refusal == "" }
	for i, text := range strings.Split(w.Original(file), "\n") {
		mark := marks.FindStringSubmatch(text)
		if mark == nil {
			continue
		}
		tally[mark[1]]++
		proposals := w.proposalsOf(rule, file, edit.Follow(w.Original(file), w.Current(file), i+1))
		patch, got := slices.IndexFunc(proposals, isPatch), ""
		for _, p := range proposals {
			got += fmt.Sprintf("[%s: %s]", p.Summary, p.Refusal)
		}
		if mark[1] == "fix" && patch >= 0 {
			w.accept(proposals[patch])
		} else if mark[1] == "fix" || patch >= 0 || !strings.Contains(got, mark[2]) || (mark[1] == "leave") != (got == "") {
			t.Errorf("%s/%s:%d: %s\n\tgot %s", rule, filepath.Base(file), i+1, strings.TrimSpace(text), got)
		}
	}
	// A rule must be content with its own work.
	for i := range strings.Count(w.Current(file), "\n") {
		if edit.Follow(w.Current(file), w.Original(file), i+1) != 0 {
			continue
		}
		if again := w.proposalsOf(rule, file, i+1); slices.ContainsFunc(again, isPatch) {
			t.Errorf("%s proposes more for its own line %s", rule, strings.Split(w.Current(file), "\n")[i])
		}
	}
}
