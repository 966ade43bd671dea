package symbol

import "testing"

func TestParts(t *testing.T) {
	for _, c := range []struct{ name, pkg, short, brief string }{
		{"main.main", "main", "main.main", "main.main"},
		{"encoding/json.(*Decoder).Decode", "encoding/json", "encoding/json.(*Decoder).Decode", "json.(*Decoder).Decode"},
		{"gopkg.in/yaml%2ev3.Marshal", "gopkg.in/yaml.v3", "gopkg.in/yaml%2ev3.Marshal", "yaml.v3.Marshal"},
		{"math/rand/v2.IntN", "math/rand/v2", "math/rand/v2.IntN", "rand.IntN"},
		{`a/b.(*Set[go.shape.struct { X []a/c.T "json:\"]\"" }]).Add`, "a/b", "a/b.(*Set[...]).Add", "b.(*Set).Add"},
		{"a/b.F[go.shape.int].G[go.shape.[]int].func1", "a/b", "a/b.F[...].G[...].func1", "b.F.G.func1"},
		{"[libc.so.6]", "", "[libc.so.6]", "[libc.so.6]"},
		{"memeqbody", "", "memeqbody", "memeqbody"},
	} {
		if pkg, short, brief := Package(c.name), Short(c.name), Brief(c.name); pkg != c.pkg || short != c.short || brief != c.brief {
			t.Errorf("%s: got %q, %q, %q", c.name, pkg, short, brief)
		}
	}
}
