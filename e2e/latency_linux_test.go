package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

// startPostgres starts a database that ends with the test, and returns its connection string.
func startPostgres(t testing.TB) string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if found == nil {
		found = []string{testenv.Tool(t, "initdb")}
	}
	// It refuses to run as root, and the test's own folders are closed to others.
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(found[0]), name), append(args, "-D", dir)...)
		cmd.Dir, cmd.Cancel = dir, func() error { return cmd.Process.Signal(syscall.SIGQUIT) }
		if os.Geteuid() == 0 {
			const nobody = 65534
			_ = os.Chown(dir, nobody, nobody)
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return cmd
	}
	if out, err := command("initdb", "--no-sync", "--auth=trust", "--username=depot").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	address := freeAddress(t)
	host, port, _ := strings.Cut(address, ":")
	server := command("postgres", "-h", host, "-p", port, "-k", "")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	await(t, "the database", func() bool {
		status, _ := os.ReadFile(filepath.Join(dir, "postmaster.pid"))
		return strings.Contains(string(status), "ready")
	})
	return "postgres://depot@" + address + "/postgres?sslmode=disable"
}

func TestElapsedTimeOnARealDatabase(t *testing.T) {
	testenv.Slow(t, "it builds gRPC, and starts PostgreSQL")
	target := startDepot(t, "-database", startPostgres(t)).load("/rows", "-c6")
	target.has("pool", finding.PoolWait, "the pool allows 2", "main.go")
	target.has("rows", finding.SerialCalls, "5 times for each request", "None needs another's result", "one statement")
}
