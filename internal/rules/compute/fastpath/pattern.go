package fastpath

import (
	"fmt"
	"go/constant"
	"go/types"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// plainPattern finds a regular expression for what package strings or a short loop does.
func plainPattern(pass *engine.Pass, n program.Node, site *count.Site) (claim engine.Claim, ok bool) {
	call := n.Call()
	v := call.Receiver().Variable()
	made := v.Declaration().Value.Call()
	if !library.Matches(call.Name, "regexp.(*Regexp).*") || !v.Is(types.PackageVar) || v.Uses().Any(program.Node.IsWritten) || !made.Is("regexp.MustCompile") || !made.Arg(0).IsConstant() {
		return claim, false
	}
	text := constant.StringVal(made.Arg(0).Constant())
	pattern, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return claim, false
	}
	asks, instead := plainly(pattern, call.Callee.Name())
	return engine.Claim{
		Subject: "pattern " + v.ID(), Advice: instead, Evidence: []program.Step{made.Step("the pattern")},
		Cause: fmt.Sprintf("The pattern `%s` only %s, but the general matcher runs it: %s, at %s each.",
			text, asks, compute.Times(pass, site.Times, "call"), units.Duration(compute.CostOf(pass, n).Nanoseconds)),
	}, asks != ""
}

// plainly says what a pattern does and what does the same, or "" if it needs a matcher.
func plainly(pattern *syntax.Regexp, method string) (asks, instead string) {
	// A pattern that may begin anywhere is harder to replace.
	const mostPieces, mostWords, mostFields, mostSought = 5, 4, 16, 3
	pieces := flattened(pattern)
	atStart := len(pieces) > 0 && pieces[0].Op == syntax.OpBeginText
	if atStart {
		pieces = pieces[1:]
	}
	atEnd := len(pieces) > 0 && pieces[len(pieces)-1].Op == syntax.OpEndText
	if atEnd {
		pieces = pieces[:len(pieces)-1]
	}
	words := wordsOf(pieces, mostWords)
	isTest := strings.HasPrefix(method, "Match")
	switch {
	case len(pieces) == 0:
	case len(words) > 0 && (isTest || len(words) == 1):
		function := map[[2]bool]string{{}: "strings.Contains", {true}: "strings.HasPrefix", {false, true}: "strings.HasSuffix", {true, true}: "=="}[[2]bool{atStart, atEnd}]
		if !isTest {
			function = "strings.Index, Cut, CutPrefix, CutSuffix, Split or ReplaceAll, as fits"
		}
		return "looks for fixed text", "Use " + function + "."
	case len(pieces) == 1 && classOf(pieces[0]) != nil:
		return "looks for one class of characters", "Use strings.IndexFunc, FieldsFunc, TrimFunc or Map, or a loop over the bytes."
	case atStart && len(pieces) <= mostPieces && isDeterministic(pieces):
		return "checks a few runs of characters in a fixed order", "Check them with a short loop over the bytes."
	case runsIn(pieces) <= map[bool]int{true: mostFields, false: mostSought}[atStart]:
		return "reads runs of characters and fixed text, one after another", "Scan the text with a loop over its bytes, or with strings.Cut and its kin. Keep the pattern in a test, to compare the two."
	}
	return "", ""
}

// runsIn counts the runs of characters and the fixed texts in some pieces, with those that are optional or a choice. A group that repeats, a lazy run or a word's edge counts as too many.
func runsIn(pieces []*syntax.Regexp) (runs int) {
	const tooMany = 1000
	for _, piece := range pieces {
		switch {
		case piece.Op == syntax.OpEndText, piece.Op == syntax.OpEmptyMatch:
		case classOf(piece) != nil, piece.Op == syntax.OpLiteral:
			runs++
		case piece.Op == syntax.OpQuest, piece.Op == syntax.OpAlternate:
			for _, sub := range piece.Sub {
				runs += runsIn(flattened(sub))
			}
		default:
			return tooMany
		}
	}
	return runs
}

func flattened(re *syntax.Regexp) (pieces []*syntax.Regexp) {
	if re.Op != syntax.OpConcat && re.Op != syntax.OpCapture {
		return []*syntax.Regexp{re}
	}
	for _, sub := range re.Sub {
		pieces = append(pieces, flattened(sub)...)
	}
	return pieces
}

// wordsOf returns all the texts that some pieces match, if those are few.
func wordsOf(pieces []*syntax.Regexp, most int) []string {
	words := []string{""}
	for _, piece := range pieces {
		var endings, longer []string
		switch {
		case piece.Op == syntax.OpEmptyMatch:
			endings = []string{""}
		case piece.Op == syntax.OpLiteral && piece.Flags&syntax.FoldCase == 0:
			endings = []string{string(piece.Rune)}
		case piece.Op == syntax.OpAlternate:
			for _, sub := range piece.Sub {
				choice := wordsOf(flattened(sub), most)
				if endings = append(endings, choice...); choice == nil {
					return nil
				}
			}
		}
		for _, word := range words {
			for _, ending := range endings {
				longer = append(longer, word+ending)
			}
		}
		if words = longer; len(words) > most {
			return nil
		}
	}
	return words
}

// classOf returns the ranges of a piece that is one character, or a greedy run of them.
func classOf(piece *syntax.Regexp) []rune {
	if slices.Contains([]syntax.Op{syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat}, piece.Op) && piece.Flags&syntax.NonGreedy == 0 {
		piece = piece.Sub[0]
	}
	if piece.Op == syntax.OpLiteral && len(piece.Rune) == 1 && piece.Flags&syntax.FoldCase == 0 {
		return []rune{piece.Rune[0], piece.Rune[0]}
	} else if piece.Op == syntax.OpCharClass {
		return piece.Rune
	}
	return nil
}

// isDeterministic reports whether a loop could match some pieces without ever going back.
func isDeterministic(pieces []*syntax.Regexp) bool {
	var open []rune
	for _, piece := range pieces {
		class := classOf(piece)
		if piece.Op == syntax.OpLiteral && piece.Flags&syntax.FoldCase == 0 {
			class = []rune{piece.Rune[0], piece.Rune[0]}
		}
		if class == nil || overlaps(open, class) {
			return false
		}
		isOptional := piece.Op == syntax.OpStar || piece.Op == syntax.OpQuest || piece.Op == syntax.OpRepeat && piece.Min == 0
		if !isOptional {
			open = nil
		}
		if isOptional || piece.Op == syntax.OpPlus || piece.Op == syntax.OpRepeat && piece.Min != piece.Max {
			open = append(open, class...)
		}
	}
	return true
}

func overlaps(a, b []rune) bool {
	for x := range slices.Chunk(a, 2) {
		for y := range slices.Chunk(b, 2) {
			if x[0] <= y[1] && y[0] <= x[1] {
				return true
			}
		}
	}
	return false
}
