//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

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
	pid := u.awaitFile("pid")
	_ = cmd.Process.Signal(os.Interrupt)
	u.finish(cmd, 130).says("BenchmarkFirst", "interrupted", "Saved as @1")
	awaitGone(t, pid)
	u.hasRuns(1)
	u.hone("runs").says("(incomplete)")
}

func TestKilledHoneLeavesNoRunAndTheNextClearsUp(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self"); err != nil {
		t.Skip("only Linux ends a child with its parent")
	}
	u := inModule(t, "m_test.go", stallingBenchmarks)
	u.env, u.store = []string{"HONE_DIR="}, filepath.Join(u.dir, ".hone")
	cmd := u.start(append([]string{"bench"}, quick...)...)
	pid := u.awaitFile("pid")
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
