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
