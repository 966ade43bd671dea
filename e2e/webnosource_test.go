package e2e

import (
	"testing"

	"github.com/hone/hone/internal/testenv"
)

// Every name and literal with "hush" in it is in the source alone, and so in no profile.
const quotableCode = `package m

import (
	"fmt"
	"regexp"
	"time"
)

var Kept []any

func Label(n int) string {
	hushPattern := regexp.MustCompile("^hush-pattern[0-9]+$")
	hushZone, _ := time.LoadLocation("hush/zone")
	var hushParts []string
	for hushIndex := range 40 {
		hushParts = append(hushParts, fmt.Sprintf("hush-format-%d", hushIndex+n))
	}
	hushValue := [4]int{n}
	Kept = []any{&hushValue, hushZone, []byte(hushParts[0] + "hush-suffix")}
	return hushPattern.FindString(hushParts[0]) // hush, a comment
}
`

const quotableBenchmark = `package m

import "testing"

func BenchmarkLabel(b *testing.B) {
	for b.Loop() {
		Label(1000)
	}
}
`

func TestWebWithNoSourceQuotesNothing(t *testing.T) {
	testenv.Slow(t, "this drives a browser through many steps")
	t.Parallel()
	u := inModule(t, "m.go", quotableCode, "m_test.go", quotableBenchmark)
	u.bench("-memprofile=mem.prof")
	u.write("m.go", "package m\n\nfunc Label(hushNumber int) string { return \"hush-plain\" }\n")
	u.bench()
	u.write("m.go", quotableCode)
	for _, sources := range [][]string{{"@1"}, {"mem.prof"}, {"@2", "--base=@1"}, {"@1", "--base=@2"}} {
		args := append([]string{"web", "-o", "-"}, sources...)
		u.hone(args...).says("hush-pattern")
		u.hone(append(args, "--no-source")...).says("example.com/m.Label", "regexp.MustCompile").lacks("hush")
	}
}
