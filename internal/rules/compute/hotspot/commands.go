package hotspot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// listCommand lists one function, by its brief name unless that would also find another.
func listCommand(pass *engine.Pass, function string) string {
	name := symbol.Brief(function)
	// A large profile has thousands of findings and of functions, so only those with the same words are matched.
	words, namesakes := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".(*)", r) }), &profile.Profile{}
	ending := name[strings.LastIndexByte(name, '.')+1:]
	for _, f := range cmp.Or(pass.CPU, namesakes).Functions {
		if (strings.HasSuffix(f.Name, ending) || strings.HasSuffix(f.Name, "]")) && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(f.Name, word) }) {
			namesakes.Functions = append(namesakes.Functions, f)
		}
	}
	matched, _ := namesakes.MatchName(name)
	for i, isMatched := range matched {
		if isMatched && symbol.Short(namesakes.Functions[i].Name) != symbol.Short(function) {
			name = symbol.Short(function)
		}
	}
	return "hone list " + symbol.ShellWord(name) + pass.Selector
}

// topCommand shows what is under one function, in all its generic instances.
func topCommand(pass *engine.Pass, function string) string {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(symbol.Short(function)), regexp.QuoteMeta("[...]"), `\[.*\]`)
	return "hone top --focus " + symbol.ShellWord("^"+pattern+"$") + pass.Selector
}
