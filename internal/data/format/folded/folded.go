// Package folded reads folded stacks: "main;work;leaf 12", or "main;work;leaf 12 15" for before and after.
package folded

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/data/format/lines"
	"github.com/hone/hone/internal/model/profile"
)

const (
	mostDecimals = 9
	// largestSum leaves room in 63 bits for merging.
	largestSum = 1 << 61
)

// cutCount takes the number off the end of a line.
func cutCount(text string) (rest string, count float64, ok bool) {
	rest, last := lines.CutLast(text, " \t")
	if last == "" || strings.Trim(last, "0123456789.eE+-") != "" {
		return text, 0, false
	}
	count, err := strconv.ParseFloat(last, 64)
	rest = strings.TrimSpace(rest)
	return rest, count, err == nil && rest != ""
}

func isComment(text string) bool { return text[0] == '#' || strings.HasPrefix(text, "//") }

// Is reports whether the text is mostly folded stacks. Any text may have lines that
// end in a number, so without a semicolon among them, all must.
func Is(text []lines.Line) bool {
	stacks, others, nested := 0, 0, false
	for _, line := range text {
		if isComment(line.Text) {
			continue
		}
		if stack, _, ok := cutCount(line.Text); ok {
			stacks++
			nested = nested || strings.Contains(stack, ";")
		} else {
			others++
		}
	}
	return stacks > 0 && (others == 0 || nested && stacks >= others)
}

type entry struct {
	lines.Line
	stack string
	count float64
}

// Read reads the stacks. If every line has two counts, the first becomes the profile's Base.
func Read(text []lines.Line) (*profile.Profile, error) {
	var skipped lines.Skipped
	var after, before []entry
	for _, line := range text {
		stack, count, ok := cutCount(line.Text)
		if !ok || isComment(line.Text) {
			skipped.Add(line)
			continue
		}
		after = append(after, entry{line, stack, count})
		if stack, count, ok = cutCount(stack); ok {
			before = append(before, entry{line, stack, count})
		}
	}
	var base *profile.Profile
	var err error
	if len(before) == len(after) {
		for i := range after {
			after[i].stack = before[i].stack
		}
		if base, err = build(before); err != nil {
			return nil, err
		}
	}
	p, err := build(after)
	if err != nil {
		return nil, err
	}
	p.Base = base
	return skipped.Warn(p, "a stack and a count"), nil
}

func build(entries []entry) (*profile.Profile, error) {
	decimals, sum := 0, 0.0
	for _, e := range entries {
		if sum += math.Abs(e.count); sum > largestSum {
			return nil, e.Errorf("the counts are too large to add up")
		}
		if e.count != math.Trunc(e.count) {
			_, fraction, _ := strings.Cut(strconv.FormatFloat(e.count, 'f', -1, 64), ".")
			decimals = min(max(decimals, len(fraction)), mostDecimals)
		}
	}
	for sum*math.Pow10(decimals) > largestSum {
		decimals--
	}
	metric, scale := profile.Metric{Name: "samples", Unit: "count"}, math.Pow10(decimals)
	if decimals > 0 {
		metric.Divisor = scale
	}
	b := profile.NewBuilder(profile.Info{}, metric)
	locations := map[string]uint32{}
	var stack []uint32
	for _, e := range entries {
		if err := e.CheckDepth(strings.Count(e.stack, ";") + 1); err != nil {
			return nil, err
		}
		stack = stack[:0]
		for name := range strings.SplitSeq(e.stack, ";") {
			if name == "" {
				continue
			}
			location, ok := locations[name]
			if !ok {
				location = b.Location(profile.Location{Mapping: profile.NoMapping}, []profile.Frame{{Function: b.Function(profile.MarkedFunction(name))}})
				locations[name] = location
			}
			stack = append(stack, location)
		}
		slices.Reverse(stack)
		b.Add(stack, nil, int64(math.Round(e.count*scale)))
	}
	return b.Profile(), nil
}
