package patch

import (
	"strings"
	"testing"
)

func TestEditsKeepToTheirFunctionAndRefuseWhatTheyDoNotKnow(t *testing.T) {
	const original = "package p\n\nfunc A() {\n\tx = 1\n}\n\nfunc B() {\n\tx = 1\n}\n"
	edited, ok := apply(original, []Edit{{"func B(", `x = 1`, "$0; hook()"}})
	if want := strings.TrimSuffix(original, "\n}\n") + "; hook()\n}\n"; !ok || edited != want {
		t.Errorf("got %q, %v", edited, ok)
	}
	if _, ok := apply(original, []Edit{{"func B(", `y = 2`, "$0"}}); ok {
		t.Error("an edit that found no place succeeded")
	}
}
