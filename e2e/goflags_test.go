package e2e

import (
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

const flagged = `package m
import ("os"; "testing")
func needs(tb testing.TB) {
	if !testing.Short() || os.Getenv("WRAPPED") != "yes" { tb.Fatal("short:", testing.Short(), "wrapped:", os.Getenv("WRAPPED")) }
}
func TestWanted(t *testing.T)      { needs(t) }
func TestOther(t *testing.T)       { t.Fatal("not asked for") }
func BenchmarkWanted(b *testing.B) { needs(b); for range b.N {} }
func BenchmarkOther(b *testing.B)  { b.Fatal("not asked for") }`

func TestTestFlagsInGOFLAGSApplyAndTheCommandLineWins(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	testenv.Tool(t, "env")
	t.Parallel()
	u := inRepository(t, "m_test.go", flagged).
		with("CGO_ENABLED=0", "GOFLAGS=-test.short -v -count=1 -count=2 -run=Wanted -bench=Wanted -benchtime=7x '-exec=env WRAPPED=yes'")
	if text := u.hone("bench", "--format=bench").stdout; strings.Count(text, "\nBenchmarkWanted") != 2 || !strings.Contains(text, " 7 ") {
		t.Errorf("want two samples of seven iterations:\n%s", text)
	}
	u.exits(1, "bench", "-short=false", "-run=^$").says("short: false wrapped: yes")
	u.exits(1, "bench", "-exec", "env WRAPPED=no").says("short: true wrapped: no")
	u.hone("check", "--against=HEAD", "--budget=1ms").says("Tests 2 passed", "no regression proved")
	u.hone("ab", "--count=1", "--program=go version", "--program=go help").says("go help against go version")
	u.with("GOFLAGS=-benchtime=soon").exits(2, "bench").says("in GOFLAGS", "a time such as")
}

func TestAPastedFlagThatCannotBeObeyedSaysWhatToType(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", flagged)
	for _, command := range []string{"bench", "ab", "check", "fix"} {
		u.exits(2, command, "-x", "-bench=.").says("leave it out", "go test -x")
		u.exits(2, command, "-bench=.", "-o", "m.test").says("go test -c -o m.test")
	}
	u.exits(2, "bench", "-c").says("go test -c builds")
	u.with("GOFLAGS=-n").exits(2, "bench").says("GOFLAGS has -n")
	u.hasRuns(0)
}
