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
	// It fails only for edits that do not fit the text.
	hunks, _ := udiff.ToUnified(from, to, before, changedLines(before, after), udiff.DefaultContextLines)
	return "diff --git " + from + " " + to + "\n" + hunks
}

// changedLines compares function by function, since udiff stops looking for what is common after a hundred differences.
func changedLines(before, after string) (edits []Edit) {
	for offset := 0; ; {
		old, updated := before[offset:], after
		for start := 1; start < len(old); start++ {
			next := strings.Index(old[start:], "\nfunc ")
			if next < 0 {
				break
			}
			start += next
			heading, _, _ := strings.Cut(old[start+1:], "\n")
			if at := strings.Index(updated, "\n"+heading+"\n"); at >= 0 {
				old, updated = old[:start+1], updated[:at+1]
			}
		}
		for _, e := range udiff.Lines(old, updated) {
			edits = append(edits, Edit{Start: offset + e.Start, End: offset + e.End, New: e.New})
		}
		if offset, after = offset+len(old), after[len(updated):]; offset == len(before) {
			return edits
		}
	}
}
