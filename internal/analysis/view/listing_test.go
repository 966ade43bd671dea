package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/sys/source"
)

func TestListingKeepsABasesCostsWithTheirText(t *testing.T) {
	// Each call costs as much as its name is long.
	version := func(calls ...string) (*profile.Profile, func(string) ([]byte, bool)) {
		b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "cpu"})
		for i, call := range calls {
			b.Add(b.Stack(profile.Call{Function: "m.f", File: "f.go", Line: 3 + i}), nil, int64(len(call)))
		}
		return b.Profile(), func(string) ([]byte, bool) {
			return []byte("package m\nfunc f() {\n" + strings.Join(calls, "()\n") + "()\n}\n"), true
		}
	}
	finder := source.NewFinder(t.TempDir(), nil)
	var p, base *profile.Profile
	base, finder.BaseSnapshot = version("a", "bb", "ccc", "dddd", "eeeee")
	p, finder.Snapshot = version("xxxxxx", "a", "dddd", "yy")
	listing, err := view.NewListing(p, base, profile.Query{}, "f", finder)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, line := range listing.Functions[0].Lines {
		got = append(got, fmt.Sprint(line.Line, map[bool]string{true: "-"}[line.Removed], " ", line.Text, " ", *line.BaseCum, "→", line.Cum))
	}
	want := "2 func f() { 0→0|3 xxxxxx() 0→6|4 a() 1→1|4- bb() 2→0|5- ccc() 3→0|5 dddd() 4→4|6 yy() 5→2|7 } 0→0"
	if strings.Join(got, "|") != want || len(listing.Warnings) > 0 {
		t.Errorf("got %q, with warnings %q", got, listing.Warnings)
	}
}
