package profile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// keepTagged clears keep for the samples that do not match KEY=VALUE, and reports
// whether any does. VALUE is a list of regular expressions, or a number or range
// such as 64b:4kb. With no KEY, any label may match.
func (p *Profile) keepTagged(tag string, keep []bool) (found bool, err error) {
	key, value, keyed := strings.Cut(tag, "=")
	if !keyed {
		key, value = "", tag
	}
	low, high, numeric := parseRange(value)
	textMatches := make([]bool, len(p.Strings))
	for alternative := range strings.SplitSeq(value, ",") {
		pat := newPattern(alternative)
		for i, text := range p.Strings[1:] {
			textMatches[i+1] = textMatches[i+1] || pat.matches(text)
		}
		if pat.err != nil && !slices.Contains(textMatches, true) {
			return false, fmt.Errorf("--tag %q: %w", tag, pat.err)
		}
	}
	matches := func(l Label) bool {
		if keyed && p.Strings[l.Key] != key {
			return false
		}
		if l.Text != 0 {
			return textMatches[l.Text]
		}
		number := float64(l.Number) * max(nanoseconds[p.Strings[l.Unit]], 1)
		return numeric && low <= number && number <= high
	}
	for s := range keep {
		tagged := slices.ContainsFunc(p.Labels.Row(s), matches)
		found = found || tagged
		keep[s] = keep[s] && tagged
	}
	return found, nil
}

func parseRange(text string) (low, high float64, ok bool) {
	from, to, isRange := strings.Cut(text, ":")
	if !isRange {
		to = from
	}
	low, lowOK := parseQuantity(from, math.Inf(-1))
	high, highOK := parseQuantity(to, math.Inf(1))
	return low, high, lowOK && highOK && from+to != ""
}

var unitSizes = map[string]float64{
	"": 1, "b": 1, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30, "ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9,
}

func parseQuantity(text string, ifEmpty float64) (float64, bool) {
	if text == "" {
		return ifEmpty, true
	}
	parts := regexp.MustCompile(`^([+-]?\d+)([a-z]*)$`).FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	size, known := unitSizes[parts[2]]
	return number * size, err == nil && known
}
