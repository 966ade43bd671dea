package results

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
)

// Judge compares the sides. If they have nothing in common it returns an error, and also the comparison, whose warnings may say why.
func (s *Set) Judge(layout Layout, threshold float64) (*compare.Comparison, error) {
	in, err := s.Arrange(layout)
	if err != nil {
		return nil, err
	}
	c := compare.New(in, threshold)
	if len(c.Labels) > 1 && !slices.ContainsFunc(c.Rows, compare.Row.Compared) {
		return c, fmt.Errorf("%s has no benchmark in common with the rest; names are kept apart by package and CPU count", c.Labels[0])
	}
	if s.Interleaved != nil {
		c.Run = new(s.Interleaved.Ref())
	} else if len(c.Labels) > 1 {
		c.Warnings = append(c.Warnings, "The sides were not interleaved, so a change in the machine's speed would look like a change in the code. hone ab rules that out.")
	}
	return c, nil
}
