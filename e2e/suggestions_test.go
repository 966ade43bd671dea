package e2e

import (
	"strings"
	"testing"

	"github.com/google/shlex"
)

func TestSuggestedCommandsSelectJustWhatTheyName(t *testing.T) {
	t.Parallel()
	const sizes = `package p
import ("fmt"; "testing")
var sink []byte
func BenchmarkX(b *testing.B) {
	for _, n := range []int{50, 500} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) { for range b.N { sink = make([]byte, n) } })
	}
}`
	u := inModule(t, "a/p_test.go", sizes, "b/p_test.go", sizes)
	for _, args := range [][]string{{"./a"}, {"./...", "-cpu=1,2", "--bench=X/50$"}} {
		u.hone(append(u.bench(args...).nextStep(), "--metric=alloc_space")...).says("BenchmarkX/n=50 alloc_space 64 B per op")
	}
}

// nextStep is the arguments of the command that a report ends with.
func (o outcome) nextStep() []string {
	o.Helper()
	_, next, _ := strings.Cut(o.stderr+o.stdout, "Next: hone ")
	words, err := shlex.Split(next)
	if err != nil || len(words) == 0 {
		o.Fatalf("no command ends this (%v):\n%s%s", err, o.stderr, o.stdout)
	}
	return words
}

func TestTheNextStepFollowsWhatTheReportLeadsWith(t *testing.T) {
	t.Parallel()
	u := inModule(t, "main.go", `package main
import ("os"; "time")
var kept [][]byte
func keep() { for range 2000 { kept = append(kept, make([]byte, 16<<10)) } }
func nap() { time.Sleep(300 * time.Millisecond) }
func main() { if len(os.Args) > 1 { nap() } else { keep() } }`)
	u.hone(u.hone("run", ".", "--holders").nextStep()...).says("held_space", "main.kept")
	u.hone(u.hone("run", ".", "--wall", "--", "nap").nextStep()...).says("wall", "time.Sleep(300")
}
