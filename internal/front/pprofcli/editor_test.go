package pprofcli

import (
	"testing"

	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/model/profile"
)

func TestCompletion(t *testing.T) {
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "alloc_space"})
	for _, name := range []string{"main.parseHeader", "main.parseBody", "lib.(*T).Flush", "lib.Sum[go.shape.struct { A int }]"} {
		b.Function(profile.Function{Name: name})
	}
	s := &workbench{loaded: &input.Loaded{Profile: b.Profile()}}
	s.variables = s.define()
	for typed, want := range map[string]string{
		"disa": "disasm", "nodef": "nodefraction", "sample_index=a": "sample_index=alloc_space", "list ma": "list main.parse", "list Flu": "list lib.(*T).Flush",
		"top 5 -Body": "top 5 -main.parseBody", "focus=x|lib.S": "focus=x|lib.Sum", "list absent": "list absent", "list u": "list u",
	} {
		if got, _ := s.complete(typed); got != want {
			t.Errorf("%q becomes %q, want %q", typed, got, want)
		}
	}
}
