package run

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Pattern selects benchmarks as go test's -bench does: "|" separates alternatives,
// and "/" the levels of sub-benchmarks.
type Pattern [][]*regexp.Regexp

// ParsePattern compiles a -bench pattern.
func ParsePattern(text string) (Pattern, error) {
	pattern := Pattern{nil}
	start, brackets, parens := 0, 0, 0
	for i := 0; i <= len(text); i++ {
		c := byte('/')
		if i < len(text) {
			c = text[i]
		}
		switch {
		case c == '\\' && i+1 < len(text):
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(brackets-1, 0)
		case c == '(' && brackets == 0:
			parens++
		case c == ')' && brackets == 0:
			parens--
		case i == len(text) || (c == '/' || c == '|') && brackets == 0 && parens == 0:
			level, err := regexp.Compile(strings.ReplaceAll(text[start:i], " ", "_"))
			if err != nil {
				return nil, fmt.Errorf("--bench %q is not a regular expression: %w", text, err)
			}
			pattern[len(pattern)-1] = append(pattern[len(pattern)-1], level)
			if c == '|' {
				pattern = append(pattern, nil)
			}
			start = i + 1
		}
	}
	return pattern, nil
}

// MatchesTop reports whether a top-level benchmark, or something under it, could be selected.
func (p Pattern) MatchesTop(name string) bool {
	for _, levels := range p {
		if levels[0].MatchString(name) {
			return true
		}
	}
	return false
}

// Matches reports whether a measured target is selected. Its name may be given with or
// without the CPU count, or just as hone printed it, and then also after its package.
func (p Pattern) Matches(t *Target, text string) bool {
	names := []string{t.Name, t.FullName()}
	if t.Procs == 1 && strings.HasSuffix(strings.TrimSuffix(text, "$"), "-1") {
		names[1] += "-1"
	}
	for _, name := range names {
		if text == name || text == t.Package+"."+name {
			return true
		}
		parts := strings.Split(name, "/")
		for _, levels := range p {
			matches := len(levels) <= len(parts)
			for i := 0; matches && i < len(levels); i++ {
				matches = levels[i].MatchString(parts[i])
			}
			if matches {
				return true
			}
		}
	}
	return false
}

// ExactPattern is the -bench pattern of one name.
func ExactPattern(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// PatternFor returns the plainest --bench that selects a target and none of the others.
func PatternFor(t *Target, others []*Target) string {
	counted := fmt.Sprint(t.Name, "-", t.Procs)
	for _, text := range []string{t.Name, ExactPattern(t.Name), counted, ExactPattern(counted), t.Package + "." + t.Name} {
		pattern, _ := ParsePattern(text)
		if pattern.Matches(t, text) && !slices.ContainsFunc(others, func(other *Target) bool { return pattern.Matches(other, text) }) {
			return text
		}
	}
	return t.Package + "." + counted
}
