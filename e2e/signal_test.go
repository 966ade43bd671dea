//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

// awaitPID waits for a child to write its process ID to the file "pid".
func (u *user) awaitPID() string {
	u.Helper()
	await(u, "a child to start", func() bool {
		info, err := os.Stat(filepath.Join(u.dir, "pid"))
		return err == nil && info.Size() > 0
	})
	return u.read("pid")
}

func awaitGone(t testing.TB, pidText string) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(pidText))
	if err != nil {
		t.Fatal(err)
	}
	await(t, "a child process to end", func() bool {
		// An orphan stays a zombie where process 1 does not reap.
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	})
}

const stallingBenchmarks = `package m
import ("fmt"; "os"; "testing"; "time")
func BenchmarkFirst(b *testing.B) { for b.Loop() {} }
func BenchmarkStalls(b *testing.B) {
	os.WriteFile("pid", fmt.Append(nil, os.Getpid()), 0o666)
	time.Sleep(5 * time.Minute)
}`

func TestCtrlCKeepsWhatWasMeasured(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", stallingBenchmarks)
	cmd := u.start(append([]string{"bench"}, quick...)...)
	pid := u.awaitPID()
	_ = cmd.Process.Signal(os.Interrupt)
	u.finish(cmd, 130).says("BenchmarkFirst", "cut short", "Saved as @1")
	awaitGone(t, pid)
	u.hasRuns(1)
	u.hone("runs").says("(incomplete)")
}

func TestCtrlCWhileResultsAreComparedLeavesNothing(t *testing.T) {
	testenv.Slow(t, "this builds both sides twice")
	t.Parallel()
	const source = `package m
import "fmt"
func Label(n int) string { return fmt.Sprintf("%d", n) }
`
	const stall = `package m
import ("fmt"; "os"; "time")
func init() {
	if os.Getenv("HONE_SCRIPT") != "" {
		os.WriteFile(os.Getenv("PID_FILE"), fmt.Append(nil, os.Getpid()), 0o666)
		time.Sleep(5 * time.Minute)
	}
}`
	const tests = `package m
import "testing"
func TestLabel(t *testing.T) { Label(1) }
func BenchmarkLabel(b *testing.B) { for b.Loop() { Label(1000) } }`
	for _, args := range [][]string{{"check", "--against=HEAD", "--same-results"}, {"fix", "--drafts", "--write", "--count=1", "-benchtime=200x", "--offers=none"}} {
		u, temporary := inRepository(t, "m.go", source, "stall.go", stall, "m_test.go", tests, ".gitignore", "pid\n"), t.TempDir()
		u = u.with("TMPDIR="+temporary, "PID_FILE="+filepath.Join(u.dir, "pid"), "CGO_ENABLED=0")
		u.write("m.go", strings.Replace(source, ", n)", ", n+0)", 1))
		state := func() string { return u.git("status", "--porcelain") + u.git("worktree", "list") + u.read("m.go") }
		before, cmd := state(), u.start(args...)
		pid := u.awaitPID()
		_ = cmd.Process.Signal(os.Interrupt)
		u.finish(cmd, 130)
		awaitGone(t, pid)
		if left, _ := os.ReadDir(temporary); len(left) > 0 || state() != before {
			t.Errorf("%s left %v, and the checkout as\n%s", args[0], left, state())
		}
		u.hone("runs").lacks("damaged")
	}
}

func TestKilledHoneLeavesNoRunAndTheNextClearsUp(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self"); err != nil {
		t.Skip("only Linux ends a child with its parent")
	}
	u := inModule(t, "m_test.go", stallingBenchmarks)
	u.env, u.store = []string{"HONE_DIR="}, filepath.Join(u.dir, ".hone")
	cmd := u.start(append([]string{"bench"}, quick...)...)
	pid := u.awaitPID()
	_ = cmd.Process.Kill()
	u.finish(cmd, -1)
	awaitGone(t, pid)
	u.hone("runs").says("no stored runs")
	u.bench("--bench=First").says("Saved as @1")
	u.hasRuns(1)
	if ignore := u.read(".hone/.gitignore"); ignore != "*\n" {
		t.Errorf(".gitignore = %q", ignore)
	}
}

func TestSignalsReachTheProgramOnceAndKeepItsProfiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, mode, says string
		signal           syscall.Signal
		// A terminal sends Ctrl-C to the whole process group.
		toGroup bool
		status  int
	}{
		{"Ctrl-C", "wait", "exit status 130", syscall.SIGINT, true, 130},
		{"SIGTERM to hone", "wait", "exit status 143", syscall.SIGTERM, false, 143},
		{"Ctrl-C, handled", "handler", "signals: 1", syscall.SIGINT, true, 0},
		{"SIGINT to hone, handled", "handler", "signals: 1", syscall.SIGINT, false, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			u, notes := in(t, endings), in(t, t.TempDir())
			cmd := u.command(honeBinary, "run", ".", c.mode, filepath.Join(notes.dir, "pid"))
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			pid, target := notes.awaitPID(), cmd.Process.Pid
			if c.toGroup {
				target = -target
			}
			_ = syscall.Kill(target, c.signal)
			u.finish(cmd, c.status).says(c.says).lacks("missing", "incomplete")
			awaitGone(t, pid)
			u.keptProfiles(c.status)
		})
	}
}

func TestCtrlCDuringABLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	u := inRepository(t, "m_test.go", stallingBenchmarks)
	cmd := u.start("ab", "--bench=Stalls")
	pid := u.awaitPID()
	_ = cmd.Process.Signal(os.Interrupt)
	u.finish(cmd, 130).says("interrupted")
	awaitGone(t, pid)
	u.hasRuns(0)
}
