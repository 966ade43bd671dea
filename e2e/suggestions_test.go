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
		_, next, _ := strings.Cut(u.bench(args...).stdout, "Next: ")
		for command := range strings.SplitSeq(next, " · ") {
			words, err := shlex.Split(command)
			if err != nil || len(words) < 2 {
				t.Fatalf("%q is no command: %v", command, err)
			}
			u.hone(append(words[1:], "--metric=alloc_space")...).says("BenchmarkX/n=50 alloc_space 64 B per op")
		}
	}
}
