package edit

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the patch for one file, in git's form. name has slashes, and is relative to where the patch applies.
func Diff(name, before, after string) string {
	if before == after {
		return ""
	}
	label := func(side string) string {
		if strings.ContainsAny(name, "\"\\\t\n ") {
			return strconv.Quote(side + name)
		}
		return side + name
	}
	from, to := label("a/"), label("b/")
	return "diff --git " + from + " " + to + "\n" + udiff.Unified(from, to, before, after)
}
