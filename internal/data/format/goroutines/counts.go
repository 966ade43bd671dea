package goroutines

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/data/format/legacy"
	"github.com/hone/hone/internal/data/format/lines"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// countsHeader reads "goroutine profile: total 9". Other profiles, such as threadcreate, have the same form.
func countsHeader(line lines.Line) (kind string, total int64, ok bool) {
	kind, digits, _ := strings.Cut(line.Text, " profile: total ")
	total, err := strconv.ParseInt(digits, 10, 64)
	return kind, total, err == nil
}

func isCountsHeader(line lines.Line) bool {
	_, _, ok := countsHeader(line)
	return ok
}

// hidesWait reports whether the first named frame has the runtime's above it, and does not itself tell what they wait for.
// Parking takes two frames at least.
func hidesWait(addresses []uint64, first uint64, function string) bool {
	hidden := slices.Index(addresses, first)
	return hidden >= 2 && function != "time.Sleep" && !strings.Contains(function, ".runtime_") && !symbol.IsRuntime(function)
}

// IsCounts reports whether the text is a profile written with debug=1.
func IsCounts(text []lines.Line) bool { return slices.ContainsFunc(text, isCountsHeader) }

// ReadCounts reads counted stacks, with the names and labels that the comments hold.
func ReadCounts(text []lines.Line) (*profile.Profile, error) {
	kind, _, _ := countsHeader(text[slices.IndexFunc(text, isCountsHeader)])
	b := newBuilder(kind)
	var skipped lines.Skipped
	var count, sum, promised int64
	var addresses []uint64
	var named []uint32
	var labels []profile.Label
	flush := func() {
		if len(named) == 0 {
			for _, address := range addresses {
				named = append(named, b.Location(profile.Location{Address: address, Mapping: profile.NoMapping}, nil))
			}
		}
		if count != 0 {
			b.Add(named, labels, count)
		}
		sum += count
		addresses, named, labels = nil, nil, nil
	}
	for _, line := range text {
		digits, pcs, isRecord := strings.Cut(line.Text, " @")
		number, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
		if _, total, ok := countsHeader(line); ok {
			promised += total
		} else if isRecord && err == nil {
			flush()
			count = number
			for field := range strings.FieldsSeq(pcs) {
				pc, err := strconv.ParseUint(field, 0, 64)
				if err != nil {
					return nil, line.Errorf("%q is not an address", field)
				}
				// An address is where a call returns to; one less is inside the call.
				addresses = append(addresses, max(pc, 1)-1)
			}
		} else if set, ok := strings.CutPrefix(line.Text, "# labels: "); ok {
			labels = userLabels(b, set)
		} else if address, call, ok := legacy.FrameComment(line.Text); ok {
			if len(named) == 0 && kind == "goroutine" && hidesWait(addresses, address, call.Function) {
				labels = append(labels, b.Label(profile.StateLabel, profile.StateInRuntime))
			}
			var frames []profile.Frame
			if call.Function != "" {
				function := b.Function(profile.Function{Name: call.Function, SystemName: call.Function, File: call.File})
				frames = []profile.Frame{{Function: function, Line: int32(call.Line)}}
			}
			named = append(named, b.Location(profile.Location{Address: address, Mapping: profile.NoMapping}, frames))
		} else {
			skipped.Add(line)
		}
		if err := line.CheckDepth(max(len(addresses), len(named))); err != nil {
			return nil, err
		}
	}
	flush()
	p := b.Profile().Compacted()
	if sum != promised {
		p.Warnings = append(p.Warnings, fmt.Sprintf("its stacks add up to %d but its heading says %d, so it may be cut short", sum, promised))
	}
	return skipped.Warn(p, "part of a "+kind+" profile"), nil
}
