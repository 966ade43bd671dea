package pprof

import (
	"errors"
	"io"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// ErrSkippedTooMuch means that the profile has to be read again, with Read.
var ErrSkippedTooMuch = errors.New("the metric needs stacks that were skipped")

// ReadSparse is Read for a caller that will use one metric; "" is the default one. Samples that have none of it
// get no stack and no labels. In a heap profile that is most of them, since most memory has been freed.
func ReadSparse(r io.Reader, sizeHint int, metric string) (*profile.Profile, error) {
	s := &sparse{byDefault: metric == ""}
	p, err := read(r, sizeHint, s)
	if err != nil || p.Len() == 0 {
		return p, err
	}
	chosen, _, err := p.ChooseMetric(metric)
	if err != nil {
		return nil, ErrSkippedTooMuch
	}
	for sample, value := range p.Values[s.column] {
		if value == 0 && p.Values[chosen][sample] != 0 {
			return nil, ErrSkippedTooMuch
		}
	}
	return p, nil
}

// sparse has to guess the metric's column, since names come at the end of the file.
type sparse struct {
	byDefault bool
	column    int
}

// guess takes the default metric if that has been named by now, as Go's runtime does, and otherwise the last.
func (s *sparse) guess(d *decoder, columns int) {
	s.column = slices.IndexFunc(d.sampleTypes, func(t [11]uint64) bool { return t[1] != 0 && t[1] == d.header[fieldDefaultType] })
	if !s.byDefault || s.column < 0 || s.column >= columns {
		s.column = max(columns-1, 0)
	}
}

func (s *sparse) skips(values []int64) bool { return s.column < len(values) && values[s.column] == 0 }
