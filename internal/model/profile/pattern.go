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

// MatchName marks the functions that a NAME argument means: those of a .go file, else a full name, else
// the ending of a name or the name as reports print it, else a regular expression.
func (p *Profile) MatchName(name string) ([]bool, error) {
	if IsGoFile(name) {
		return p.matchFile(name)
	}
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

// IsGoFile reports whether a NAME is a file's. No function's can end so, as go is a keyword.
func IsGoFile(name string) bool { return strings.HasSuffix(name, ".go") }

// matchFile takes a whole path, or else the end of one.
func (p *Profile) matchFile(name string) ([]bool, error) {
	exact := slices.ContainsFunc(p.Functions, func(f Function) bool { return f.File == name })
	matched := make([]bool, len(p.Functions))
	for i, function := range p.Functions {
		matched[i] = function.File == name || !exact && strings.HasSuffix(function.File, "/"+name)
	}
	if !slices.Contains(matched, true) {
		return nil, fmt.Errorf("nothing in the profile is from %s; hone top --by file shows its files", name)
	}
	return matched, nil
}
