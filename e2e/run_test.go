package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

const endings = "testdata/endings"

// cum returns the cumulative value of the function whose name has the given ending.
func (u *user) cum(ending string, args ...string) float64 {
	u.Helper()
	for _, row := range decode[topJSON](u.hone(append([]string{"top", "--json", "--limit=0"}, args...)...)).Rows {
		if strings.HasSuffix(row.Name, ending) {
			return row.Cum
		}
	}
	return 0
}

func (u *user) keptProfiles(status int) {
	u.Helper()
	target := u.hone("why", "--json").report().Targets[0]
	if *target.Measured["exit_code"] != float64(status) || u.cum("main.work") == 0 || *target.Measured["max_rss_bytes"] == 0 {
		u.Errorf("the run lacks its status, its profile or its memory: %+v", target)
	}
}

func TestEveryEndingKeepsProfilesAndStatus(t *testing.T) {
	t.Parallel()
	eachToolchain(t, func(t *testing.T, env ...string) {
		u := in(t, endings).with(env...)
		for _, c := range []struct {
			ending, says string
			status       int
		}{
			{"return", "peak memory", 0}, {"exit", "exit status 3", 3}, {"fatal", "giving up", 1}, {"panic", "panic: in main", 2},
			{"panic-elsewhere", "panic: elsewhere", 2}, {"deadlock", "all goroutines are asleep - deadlock!", 2},
		} {
			u.exits(c.status, "run", ".", "--", c.ending).says(c.says).lacks("missing", "hone_")
			u.keptProfiles(c.status)
		}
	})
}

func TestKilledProgramKeepsWhatWasSavedAndSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	u := in(t, endings)
	u.exits(137, "run", ".", "killed").says("signal: killed", "are missing", "incomplete")
	u.keptProfiles(137)
}

func TestWaitingOnATimerIsNoDeadlock(t *testing.T) {
	t.Parallel()
	u := in(t, endings)
	target := u.hone("run", "--json", ".", "timer").lacks("deadlock").report().Targets[0]
	if *target.Measured["real_ns"] < 1.5e9 || u.cum("main.main", "--metric=goroutine") != 1 {
		t.Errorf("the profiles ended early: %+v", target)
	}
}

func TestProgramSeesItsOwnWorld(t *testing.T) {
	t.Parallel()
	u := in(t, endings).with("GREETING=hello")
	u.stdin = "input"
	dir, _ := filepath.Abs(endings)
	want := `["-v" "two words" "--json"] input hello ` + dir + ` goroutines=1 agent=""` + "\n"
	args := []string{"--", "echo", "-v", "two words", "--json"}
	if got := u.hone(append([]string{"run", "."}, args...)...).says("Saved as @1"); got.stdout != want {
		t.Errorf("standard output = %q, want %q", got.stdout, want)
	}
	timed := u.hone(append([]string{"run", "--json", "--profiles=none"}, args...)...)
	target := timed.report().Targets[0]
	if timed.stderr != want || len(target.Findings) != 0 || *target.Measured["user_ns"] == 0 || *target.Measured["max_rss_bytes"] > 16<<20 {
		t.Errorf("got %q and %+v", timed.stderr, target)
	}
	u.exits(2, "top", "@2").says("no profile")
}

func TestHeapIsKeptFromThePeakAndFromTheEnd(t *testing.T) {
	t.Parallel()
	u := in(t, endings)
	for _, env := range []string{"GOGC=100", "GOGC=off"} {
		u.with(env).hone("run", ".", "keep")
		if got := u.cum("main.hoard", "--metric=inuse_space"); !near(got, 50<<20, 0.05) {
			t.Errorf("%s: %v bytes in use, want 50 MiB", env, got)
		}
	}
	target := u.hone("run", "--json", ".", "release").report().Targets[0]
	peak, end := u.cum("main.hoard", "--metric=inuse_space", "@last:peak"), u.cum("main.hoard", "--metric=inuse_space", "@last:end")
	if peak < 50<<20 || end != 0 || !near(*target.Measured["max_rss_bytes"], 105<<20, 0.1) || *target.Measured["gc_cycles"] < 2 {
		t.Errorf("peak %v, end %v, %+v", peak, end, target)
	}
	if !slices.ContainsFunc(target.Findings, func(f finding.Finding) bool { return f.Kind == finding.Escape && near(*f.Bytes, 100<<20, 0.05) }) {
		t.Errorf("got %+v", target.Findings)
	}
}

func TestLockFightIsRecordedUnasked(t *testing.T) {
	t.Parallel()
	u := in(t, endings)
	u.hone("run", ".", "fight")
	if u.cum("(*Mutex).Lock", "--metric=block") < 20e6 || u.cum("(*Mutex).Unlock", "--metric=mutex") < 20e6 {
		t.Error("the block or mutex profile misses the fight")
	}
}

func TestProgramWithItsOwnCPUProfile(t *testing.T) {
	t.Parallel()
	u, own := in(t, endings), filepath.Join(t.TempDir(), "cpu.prof")
	u.hone("run", ".", "own-profile", own).says("CPU profile of its own").lacks("cannot set cpu profile rate")
	if u.cum("profiledByProgram", own) == 0 || u.cum("afterwards", own) != 0 || u.cum("profiledByProgram") == 0 || u.cum("afterwards") == 0 {
		t.Error("one of the two profiles lost samples")
	}
}

func TestLooseFilesAndWhatCannotRun(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.WriteFiles(t, t.TempDir(),
		"tool.go", "package main\nimport \"os\"\nvar kept []*[64]int\nfunc main() {\n\tfor range 100_000 { kept = append(kept, fresh()) }\n\tprintln(os.Args[1])\n}",
		"fresh.go", "package main\n//go:noinline\nfunc fresh() *[64]int { return new([64]int) }",
		"broken.go", "package main\nfunc main() { missing() }"))
	u.hone("run", "tool.go", "fresh.go", "argument").says("argument tool ", "fresh.go:3", "fresh returns it")
	u.exits(125, "run", "broken.go").says("does not build", "undefined: missing")
	u.exits(125, "run", "absent.go").says("absent.go")
	u.exits(125, "run", "strings").says("not a main package")
	u.exits(125, "run", "tool.go", "-n", "3").says("go after --")
	u.exits(125, "run", "tool.go", "--profiles=disk").says("choose from")
	u.hasRuns(1)
}

func TestExampleRanksLeadsWithItsMaps(t *testing.T) {
	t.Parallel()
	findings := in(t, "..").hone("run", "--json", "./examples/ranks", "--", "-passes=10").report().Targets[0].Findings
	if first := findings[0]; first.Kind != finding.MapAccess || len(first.Related) < 2 || !strings.Contains(first.Cause, "field id") {
		t.Errorf("got %+v", first)
	}
}
