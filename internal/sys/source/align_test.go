package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestAlignFollowsLinesThroughAnEdit(t *testing.T) {
	file := func(letters string) *File {
		return NewFile("f.go", []byte(strings.Join(strings.Split(letters, ""), "\n")))
	}
	for _, c := range []struct{ older, newer, want string }{
		{"abc", "abc", "1 2 3"},
		{"abc", "axbc", "1 3 4"},
		{"abc", "aXc", "1 2 3"},
		{"abcd", "ad", "1 after1 after1 2"},
		{"abcd", "xaYZcW", "2 after2 5 6"},
		{"ab", "", "after0 after0"},
	} {
		var got []string
		moves := Align(file(c.older), file(c.newer))
		for line := range len(c.older) {
			got = append(got, map[bool]string{true: "after"}[moves[line+1].Removed]+fmt.Sprint(moves[line+1].Line))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s to %s: got %v, want %s", c.older, c.newer, got, c.want)
		}
	}
}

func TestSpansFollowStringsAndCommentsOverLines(t *testing.T) {
	f := NewFile("f.go", []byte("var s = `a\r\nif` /* é\r\n*/ + 'x' // 1\r\n"))
	var got []string
	for line := 1; line <= 3; line++ {
		for _, span := range f.Spans(line) {
			got = append(got, span.Class+":"+f.Line(line)[span.From:span.To])
		}
	}
	if want := "keyword:var|string:`a|string:if`|comment:/* é|comment:*/|string:'x'|comment:// 1"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}
