package refactor

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

func TestACacheStartsFromACostBeneathItsFunction(t *testing.T) {
	t.Parallel()
	dir := testenv.WriteFiles(t, t.TempDir(), "go.mod", "module m\n\ngo 1.26\n", "m.go", `package m

func square(n int) int { return n * n }

func area(side int) int { return 6 * square(side) }

func Twice(side int) int { return area(side) + area(side) }
`)
	file := filepath.ToSlash(filepath.Join(dir, "m.go"))
	proposals := slices.Collect(open(t, dir, ".").Propose(finding.Claim{Kind: finding.RepeatedWork, Remedy: finding.Cache, Callee: "m.area", Path: file, Line: 3}))
	if !slices.ContainsFunc(proposals, func(p Proposal) bool {
		return p.IsDraft && len(p.Assumes) > 0 && strings.Contains(p.Files[file], "func computeArea(")
	}) {
		t.Errorf("got %+v", proposals)
	}
}

// These patches differ on some input, or are for an old go.mod. So the test is of what they say.
func TestDraftsStateWhatTheyNeedAndSuitTheGoVersion(t *testing.T) {
	t.Parallel()
	cases := []struct{ rule, version, code, want string }{
		{"dense", "1.26", "func F(l []int) { m := map[int]int{}; for i := range l {\nm[i] = m[i-1] + l[i] // here\n} }", "keys that are stored or looked up in m"},
		{"dense", "1.26", "func F(l []int) int { m := make(map[int]int, len(l)-1); for i := range l {\nm[i]++ // here\n}; return len(m) }", "len(l) - 1 is not negative"},
		{"dense", "1.26", "type g struct{ l []int }\nfunc F(p *g, n int) int { m := map[int]int{}; for i := range n {\nm[i] = p.l[i] // here\n}; return len(m) }", "p is not nil"},
		{"dense", "1.20", "func F(l []int) (p *int) { m := map[int]int{}; for i := range l {\nm[i]++ // here\n}; for _, v := range m { p = &v }; return p }", "needs iterators"},
		{"short-set", "1.26", "type S struct{ m map[int]bool }\nfunc (s *S) Add(n int) {\ns.m[n] = true // here\n}", "other packages do not copy a value of S"},
		{"index", "1.26", "import \"slices\"\ntype o struct{ l []int }\nfunc F(p *o, l []int) (n int) { for _, k := range l {\nif p != nil && slices.Contains(p.l, k) { n++ } // here\n}; return n }", "p.l can be read here"},
		{"reuse", "1.16", "func F(l []int) int {\nm := map[int]int{}\nb := make([]int, 0, len(l))\nm[len(b)]++ // here\nreturn len(m)\n}", "delete(scratch.m, key)"},
	}
	for _, c := range cases {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			dir := testenv.WriteFiles(t, t.TempDir(), "go.mod", "module m\n\ngo "+c.version+"\n", "m.go", "package m\n\n"+c.code+"\n")
			got := outcomeAt(t, open(t, dir, "."), c.rule, filepath.Join(dir, "m.go"), "// here")
			if !strings.Contains(strings.Join(strings.Fields(strings.ReplaceAll(got, "//", "")), ""), strings.ReplaceAll(c.want, " ", "")) {
				t.Errorf("got %s", got)
			}
		})
	}
}
