package hotspot

import (
	"regexp"
	"strings"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/symbol"
)

// listCommand lists one function, by its brief name unless that would also find another.
func listCommand(pass *engine.Pass, function string) string {
	name := symbol.Brief(function)
	if pass.CPU != nil {
		matched, _ := pass.CPU.MatchName(name)
		for i, isMatched := range matched {
			if isMatched && symbol.Short(pass.CPU.Functions[i].Name) != symbol.Short(function) {
				name = symbol.Short(function)
			}
		}
	}
	return "hone list " + symbol.ShellWord(name) + pass.Selector
}

// topCommand shows what is under one function, in all its generic instances.
func topCommand(pass *engine.Pass, function string) string {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(symbol.Short(function)), regexp.QuoteMeta("[...]"), `\[.*\]`)
	return "hone top --focus " + symbol.ShellWord("^"+pattern+"$") + pass.Selector
}
