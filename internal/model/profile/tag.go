package profile

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/model/units"
)

// keepTagged returns a filter that keeps, or drops, the samples that match KEY=VALUE.
func keepTagged(keep bool) func(*Profile, pattern) (*Profile, bool) {
	return func(p *Profile, tag pattern) (*Profile, bool) {
		matches, found := p.tagMatcher(tag.text), false
		selected := p.Select(func(s int) ([]uint32, bool) {
			tagged := matches(p.Labels.Row(s))
			found = found || tagged
			return p.Stacks.Row(s), tagged == keep
		})
		return selected, found
	}
}

// tagMatcher tests a sample's labels against KEY=VALUE. VALUE is a number, a range such as
// 64b:4kb, or a list of regular expressions of which one must match. With no KEY, each
// expression must match some label, written as key:text.
func (p *Profile) tagMatcher(tag string) func([]Label) bool {
	key, value, keyed := strings.Cut(tag, "=")
	if !keyed {
		key, value = "", tag
	}
	low, high, numeric := parseRange(value)
	inRange := func(l Label) bool {
		number := float64(l.Number) * baseUnits(p.Strings[l.Unit])
		return l.Text == 0 && (key == "" || p.Strings[l.Key] == key) && low <= number && number <= high
	}
	var tests []func(Label) bool
	for text := range strings.SplitSeq(value, ",") {
		pat, known := newPattern(text), map[Label]bool{}
		tests = append(tests, func(l Label) bool {
			if l.Text == 0 || key != "" && p.Strings[l.Key] != key {
				return false
			}
			matched, ok := known[l]
			if !ok {
				matched = pat.matches(p.Strings[l.Text]) || key == "" && pat.matches(p.Strings[l.Key]+":"+p.Strings[l.Text])
				known[l] = matched
			}
			return matched
		})
	}
	return func(labels []Label) bool {
		passed := 0
		for _, test := range tests {
			if slices.ContainsFunc(labels, test) {
				passed++
			}
		}
		return passed == len(tests) || key != "" && passed > 0 || numeric && slices.ContainsFunc(labels, inRange)
	}
}

// keepLabels returns a filter that keeps, or removes, the labels whose key matches.
func keepLabels(keep bool) func(*Profile, pattern) (*Profile, bool) {
	return func(p *Profile, pat pattern) (*Profile, bool) {
		matched, found := map[uint32]bool{}, false
		edited := *p
		edited.Labels = Rows[Label]{}
		for s := range p.Len() {
			for _, l := range p.Labels.Row(s) {
				if _, known := matched[l.Key]; !known {
					matched[l.Key] = pat.matches(p.Strings[l.Key])
					found = found || matched[l.Key]
				}
				if matched[l.Key] == keep {
					edited.Labels.Items = append(edited.Labels.Items, l)
				}
			}
			edited.Labels.Add()
		}
		return &edited, found
	}
}

// Tag is a label with its strings filled in. With no Text it is numeric.
type Tag struct {
	Key    string `json:"key"`
	Text   string `json:"text,omitempty"`
	Number int64  `json:"number,omitempty"`
	Unit   string `json:"unit,omitempty"`
}

// Tag spells out a label. Go gives no unit for sizes, so their keys imply it.
func (p *Profile) Tag(l Label) Tag {
	tag := Tag{p.Strings[l.Key], p.Strings[l.Text], l.Number, p.Strings[l.Unit]}
	if tag.Text == "" && tag.Unit == "" && (tag.Key == "bytes" || tag.Key == "request" || tag.Key == "alignment") {
		tag.Unit = "bytes"
	}
	return tag
}

// Filter returns the KEY=VALUE that selects this tag and no other value of its key.
func (t Tag) Filter() string {
	if t.Text != "" {
		// A comma would start another pattern.
		return t.Key + "=^" + strings.ReplaceAll(regexp.QuoteMeta(t.Text), ",", `\x2c`) + "$"
	}
	return t.Key + "=" + strconv.FormatFloat(float64(t.Number)*baseUnits(t.Unit), 'f', 0, 64)
}

// baseUnits is how many bytes or nanoseconds a label's unit is, or 1.
func baseUnits(unit string) float64 {
	return max(units.Nanoseconds(unit), unitSizes[strings.ToLower(unit)], 1)
}

// WithTagFrames adds a frame for each key, above the root or below the leaf of every stack.
// The frame's name is the label's value as describe writes it, and its file is the key.
func (p *Profile) WithTagFrames(roots, leaves []string, describe func(Tag) string) *Profile {
	extended := *p
	extended.Functions, extended.Locations = slices.Clip(p.Functions), slices.Clip(p.Locations)
	extended.Frames = Rows[Frame]{slices.Clip(p.Frames.Items), slices.Clip(p.Frames.Ends)}
	added := map[Function]uint32{}
	appendFrames := func(stack []uint32, sample int, keys []string) []uint32 {
		for _, key := range slices.Backward(keys) {
			var values []string
			for _, l := range p.Labels.Row(sample) {
				if p.Strings[l.Key] == key {
					values = append(values, describe(p.Tag(l)))
				}
			}
			function := Function{Name: strings.Join(values, ","), File: key}
			if _, ok := added[function]; !ok {
				added[function] = uint32(len(extended.Locations))
				extended.Locations = append(extended.Locations, Location{Mapping: NoMapping})
				extended.Frames.Add(Frame{Function: uint32(len(extended.Functions))})
				extended.Functions = append(extended.Functions, function)
			}
			stack = append(stack, added[function])
		}
		return stack
	}
	extended.Stacks = Rows[uint32]{}
	for s := range p.Len() {
		extended.Stacks.Items = append(appendFrames(extended.Stacks.Items, s, leaves), p.Stacks.Row(s)...)
		extended.Stacks.Items = appendFrames(extended.Stacks.Items, s, roots)
		extended.Stacks.Add()
	}
	return &extended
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
	"": 1, "b": 1, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30, "tb": 1 << 40, "byte": 1, "bytes": 1,
	"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9,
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
