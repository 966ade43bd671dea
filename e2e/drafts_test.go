package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

const ranksTests = `package main

import "testing"

func TestBridges(t *testing.T) {
	a, b, c := &page{id: 0}, &page{id: 1}, &page{id: 2}
	a.links, b.links = []*page{b, c}, []*page{a, c}
	if clusters, bridges := countBridges([]*page{a, b, c}); clusters != 2 || bridges != 1 {
		t.Error(clusters, bridges)
	}
}

func BenchmarkBridges(b *testing.B) {
	pages := newWeb(5000)
	for b.Loop() {
		countBridges(pages)
	}
}
`

func TestDraftsTakeTheMapsOutOfAGraphSearch(t *testing.T) {
	testenv.Slow(t, "this builds and tests several drafts, and profiles again after each")
	t.Parallel()
	u := inRepository(t, append(exampleFiles(t, "ranks", ".", strings.NewReplacer()), "main_test.go", ranksTests)...)
	u.stdin = u.quickly(0, "--drafts", "--budget=20m", "--format=patch").stdout
	u.git("apply")
	u.stdin = ""
	code := strings.Join(strings.Fields(strings.ReplaceAll(u.read("main.go"), "//", "")), " ")
	for _, assumption := range []string{"every page has its own id", "a few dozen members at most"} {
		if !strings.Contains(code, assumption) {
			t.Errorf("no comment says %q:\n%s", assumption, u.read("main.go"))
		}
	}
	if slices.ContainsFunc([]string{"map[*page]int", "map[int]bool"}, func(old string) bool { return strings.Contains(code, old) }) {
		t.Errorf("a map is left:\n%s", u.read("main.go"))
	}
	u.tool("go", "test", ".")
	rows := u.comparison("ab", "--count=1", "-benchtime=20x", "--explain=false").Rows
	if bytes := rowOf(t, rows, "B/op"); *bytes.Value > *bytes.Base/3 {
		t.Errorf("bytes went from %v to %v", *bytes.Base, *bytes.Value)
	}
}
