package view

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// Tags is the cost of each value of each label.
type Tags struct {
	Summary
	Keys []TagKey `json:"tags"`
}

// TagKey is a label, and the cost of all the samples that have it.
type TagKey struct {
	Key string `json:"key"`
	Amount
	Values []TagValue `json:"values"`
	// Omitted counts the values that the limit left out.
	Omitted int `json:"omitted"`
}

// TagValue is one value of a TagKey.
type TagValue struct {
	profile.Tag
	Amount
}

// NewTags lists the labels by name, and their values costliest first. Values that cost nothing come last.
func NewTags(p, base *profile.Profile, q profile.Query) (*Tags, error) {
	main, before, summary, err := prepare(p, base, q)
	if err != nil {
		return nil, err
	}
	both := sidesOf(main, before)
	sums := map[string]map[profile.Tag]pair{}
	for i, side := range both {
		byLabel := map[profile.Label]int64{}
		for sample, value := range side.Values[side.metric] {
			for _, label := range side.Labels.Row(sample) {
				byLabel[label] += value
			}
		}
		for label, value := range byLabel {
			tag := side.Tag(label)
			if label.Text == 0 && label.Number == 0 && label.Unit == 0 {
				// The format cannot tell this from no label.
				continue
			}
			if sums[tag.Key] == nil {
				sums[tag.Key] = map[profile.Tag]pair{}
			}
			sum := sums[tag.Key][tag]
			sum[i] += value
			sums[tag.Key][tag] = sum
		}
	}
	tags := &Tags{Keys: []TagKey{}}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		key, total := TagKey{Key: name}, pair{}
		for tag, sum := range sums[name] {
			key.Values, total = append(key.Values, TagValue{tag, both.amount(sum)}), pair{total[0] + sum[0], total[1] + sum[1]}
		}
		slices.SortFunc(key.Values, func(a, b TagValue) int {
			return cmp.Or(compareAmounts(a.Amount, b.Amount), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Unit, b.Unit))
		})
		key.Amount = both.amount(total)
		key.Values, key.Omitted = limit(key.Values, q.Limit)
		tags.Keys = append(tags.Keys, key)
	}
	tags.Summary = summary()
	return tags, nil
}
