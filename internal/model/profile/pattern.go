package profile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/symbol"
)

// pattern matches names as a regular expression and also as plain text, so that
// "(*T).M" and "Map[...]" can be pasted from a report, alone or with "|" between them.
type pattern struct {
	text    string
	plain   []string
	regexes []*regexp.Regexp
	// err says why the text as a whole is no regular expression.
	err error
}

func newPattern(text string) pattern {
	p := pattern{text: text, plain: []string{text}}
	regex, err := regexp.Compile(text)
	if p.err = err; err == nil {
		p.regexes = append(p.regexes, regex)
	}
	for _, part := range alternatives(text) {
		if part == "" || part == text {
			continue
		}
		p.plain = append(p.plain, part)
		if regex, err := regexp.Compile(part); err == nil && p.err != nil {
			p.regexes = append(p.regexes, regex)
		}
	}
	return p
}

// alternatives splits text at each "|" that is neither escaped nor within brackets.
func alternatives(text string) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '|':
			if depth == 0 {
				parts, start = append(parts, text[start:i]), i+1
			}
		}
	}
	return append(parts, text[start:])
}

func (p pattern) matches(name string) bool {
	for _, spelling := range symbol.Spellings(name) {
		if slices.ContainsFunc(p.plain, func(text string) bool { return strings.Contains(spelling, text) }) {
			return true
		}
	}
	return slices.ContainsFunc(p.regexes, func(regex *regexp.Regexp) bool { return regex.MatchString(name) })
}

// MatchName marks the functions that a NAME argument means: a full name, else
// the ending of a name or the name as reports print it, else a regular expression.
func (p *Profile) MatchName(name string) ([]bool, error) {
	pat := newPattern(name)
	endsWith := func(full string) bool {
		return strings.HasSuffix(full, "."+name) || strings.HasSuffix(full, "/"+name) || symbol.Brief(full) == name
	}
	for _, test := range []func(string) bool{func(full string) bool { return full == name }, endsWith, pat.matches} {
		matched := make([]bool, len(p.Functions))
		for i, function := range p.Functions {
			short := symbol.Short(function.Name)
			matched[i] = test(function.Name) || short != function.Name && (test(short) || test(strings.ReplaceAll(short, "[...]", "")))
		}
		if slices.Contains(matched, true) {
			return matched, nil
		}
	}
	if pat.err != nil {
		return nil, fmt.Errorf("no function in the profile is named %q, and it is not a regular expression either: %w", name, pat.err)
	}
	return nil, fmt.Errorf("no function in the profile matches %q; hone top shows their names", name)
}
