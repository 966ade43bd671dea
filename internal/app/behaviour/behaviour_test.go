package behaviour

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/sys/toolchain"
	"github.com/hone/hone/internal/testenv"
)

// In testdata, a comment "// old: CODE" gives what the next line was before the change.
var oldLine = regexp.MustCompile(`(?m)^\s*// old:(.*)\n.*$`)

func compareFixture(t *testing.T, name string, onlyReal bool) (dir string, old *toolchain.Go, report *Report) {
	dir = testenv.WriteFiles(t, t.TempDir(), "go.mod", "module example.com/m\n\ngo 1.26\n\nrequire example.com/dep v1.0.0\n\nreplace example.com/dep => ./dep\n",
		"dep/go.mod", "module example.com/dep\n", "dep/dep.go", "package dep\n\nimport \"os\"\n\nfunc Remove(name string) { os.Remove(name) }\n\nfunc Length(name string) int { return len(name) }\n")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	g, err := toolchain.Find(t.Context(), toolchain.Settings{Dir: dir, WorkDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	former := map[string][]byte{}
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		former[file] = oldLine.ReplaceAll(content, []byte("$1"))
	}
	if old, err = g.WithFiles(former); err != nil {
		t.Fatal(err)
	}
	report, err = Compare(t.Context(), Options{
		Old: old, Tests: suite.Suite{Go: g, Packages: []string{"."}}, Seed: 1, OnlyReal: onlyReal, isUnhurried: true, Progress: func(string, time.Duration) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir, old, report
}

// wantAsMarked holds each declaration to its comment "// want VERDICT: PART OF THE TEXT". Nothing else may be reported.
func wantAsMarked(t *testing.T, dir string, r *Report) {
	got := map[string]string{}
	for _, s := range r.Same {
		got[fmt.Sprint(s.File, ":", s.Line)] = fmt.Sprint("same: ", s.Note, map[bool]string{true: "panicked on both sides"}[s.Panics > 0], map[bool]string{true: "none reached"}[len(s.Unreached) > 0])
	}
	for _, d := range r.Different {
		got[fmt.Sprint(d.File, ":", d.Line)] = "different: " + d.Summary() + map[bool]string{true: " real"}[d.IsReal]
	}
	for _, s := range r.Skipped {
		got[fmt.Sprint(s.File, ":", s.Line)] = "skipped: " + s.Reason
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		for _, at := range regexp.MustCompile(`// want (\w+)(?:: (.*))?\n(?://.*\n)*`).FindAllSubmatchIndex(content, -1) {
			place := fmt.Sprint(filepath.Base(file), ":", strings.Count(string(content[:at[1]]), "\n")+1)
			verdict, part := string(content[at[2]:at[3]]), string(content[max(at[4], 0):max(at[5], 0)])
			if !strings.HasPrefix(got[place], verdict) || !strings.Contains(got[place], part) || part == "" && got[place] != "same: " {
				t.Errorf("%s: got %q, want %s with %q", place, got[place], verdict, part)
			}
			t.Log(place, got[place])
			delete(got, place)
		}
	}
	if len(got) > 0 {
		t.Errorf("also reported: %q", got)
	}
}

// wantTestsToTell pastes each printed test into the package. It has to pass on the old code, and fail on the new.
func wantTestsToTell(t *testing.T, dir string, old *toolchain.Go, r *Report) {
	for i, d := range r.Different {
		testenv.WriteFiles(t, dir, fmt.Sprint("pasted", i, "_test.go"), d.Test)
	}
	overlay, err := old.BuildFlags()
	if err != nil {
		t.Fatal(err)
	}
	for side, flags := range map[string][]string{"old": overlay, "new": nil} {
		binary := filepath.Join(t.TempDir(), "test.exe")
		build := exec.Command("go", append([]string{"test", "-c", "-vet=off", "-o", binary}, flags...)...)
		build.Dir = dir
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		for _, d := range r.Different {
			patience := map[string]string{"old": "1m", "new": "1s"}[side]
			out, err := exec.Command(binary, "-test.timeout="+patience, "-test.run=^"+regexp.MustCompile(`Test\w+`).FindString(d.Test)+"$").CombinedOutput()
			if (err == nil) != (side == "old") {
				t.Errorf("on the %s code this gives %v\n%s\n%s", side, err, d.Test, out)
			}
		}
	}
}

func TestEditsAreToldApartAndNothingOutsideIsTouched(t *testing.T) {
	testenv.Slow(t, "this waits for a call that never ends")
	traces := t.TempDir()
	t.Setenv("TRACES", traces)
	dir, old, report := compareFixture(t, "edits", false)
	wantAsMarked(t, dir, report)
	wantTestsToTell(t, dir, old, report)
	if left, _ := os.ReadDir(traces); len(left) > 0 {
		t.Error("a function that writes a file was called")
	}
}

func TestRewritesWithoutTheirConditionsAreCaught(t *testing.T) {
	t.Parallel()
	dir, old, report := compareFixture(t, "wrong", false)
	wantAsMarked(t, dir, report)
	wantTestsToTell(t, dir, old, report)
}

func TestOnlyRealInputsLeaveOutWhatNoTestCalls(t *testing.T) {
	testenv.Slow(t, "this builds a package three times")
	t.Parallel()
	_, _, report := compareFixture(t, "edits", true)
	var different []string
	for _, d := range report.Different {
		different = append(different, strings.TrimPrefix(d.Function, "example.com/m."))
	}
	// Only Checksum and Degree take arguments.
	if slices.Sort(different); fmt.Sprint(different) != "[Checksum Degree Folded Most NewGate Number Primes Size]" {
		t.Errorf("got %v", different)
	}
}
