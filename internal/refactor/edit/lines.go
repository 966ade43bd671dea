package edit

import (
	"slices"
	"strings"
)

const byteOrderMark = "\uFEFF"

// Plain returns a file as gofmt would read it: with no byte order mark, and each line ended by "\n" alone.
func Plain(saved string) string {
	plain := strings.ReplaceAll(strings.TrimPrefix(saved, byteOrderMark), "\r\n", "\n")
	if !strings.HasSuffix(plain, "\n") {
		plain += "\n"
	}
	return plain
}

// origins gives, for each line of after, its index in before, or -1 if it is new.
func origins(before, after string) (from []int) {
	line, offset := 0, 0
	keepUpTo := func(end int) {
		for range strings.Count(before[offset:end], "\n") {
			from, line = append(from, line), line+1
		}
	}
	for _, e := range changedLines(before, after) {
		keepUpTo(e.Start)
		from = append(from, slices.Repeat([]int{-1}, strings.Count(e.New, "\n"))...)
		line, offset = line+strings.Count(before[e.Start:e.End], "\n"), e.End
	}
	keepUpTo(len(before))
	return from
}

// Restore undoes Plain for an edited text. Lines that did not change keep their bytes, and new ones end as most do.
func Restore(saved, edited string) string {
	body, marked := strings.CutPrefix(saved, byteOrderMark)
	ending := "\n"
	if 2*strings.Count(body, "\r\n") > strings.Count(body, "\n") {
		ending = "\r\n"
	}
	var out strings.Builder
	if marked {
		out.WriteString(byteOrderMark)
	}
	old, lines := strings.SplitAfter(body, "\n"), strings.Split(edited, "\n")
	for i, from := range origins(Plain(saved), edited) {
		if isLast := i == len(lines)-2; from >= 0 && (isLast || strings.HasSuffix(old[from], "\n")) {
			out.WriteString(old[from])
		} else {
			out.WriteString(lines[i] + ending)
		}
	}
	return out.String()
}

// Follow returns where a line of one version of a file is in another, or 0 if the line changed.
func Follow(before, after string, line int) int {
	if before == after || line < 1 {
		return line
	}
	return slices.Index(origins(Plain(before), Plain(after)), line-1) + 1
}
