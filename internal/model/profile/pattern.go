package profile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/symbol"
)

// pattern matches names as a regular expression and also as plain text, so that
// "(*T).M" and "Map[...]" can be pasted from a report.
type pattern struct {
	text  string
	regex *regexp.Regexp
	err   error
}

func newPattern(text string) pattern {
	regex, err := regexp.Compile(text)
	return pattern{text, regex, err}
}

func (p pattern) matches(name string) bool {
	return strings.Contains(name, p.text) || strings.Contains(symbol.Short(name), p.text) ||
		p.regex != nil && p.regex.MatchString(name)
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
