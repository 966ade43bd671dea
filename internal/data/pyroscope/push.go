package pyroscope

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

// Pyroscope's default limits on what is pushed.
const (
	mostSamples = 16_000
	// burst is the most that the rate limit ever lets through at once, unzipped and with the labels.
	burst          = 2 << 20
	bytesPerSecond = 4e6
	// oldest leaves room for a slow push, and for clocks that differ, within the server's hour.
	oldest = 50 * time.Minute
)

// Series is a profile to push.
type Series struct {
	// Kind is one of run's kinds of profile.
	Kind    string
	Labels  map[string]string
	Profile *profile.Profile
}

// Pushed says what was sent.
type Pushed struct {
	Profiles int `json:"profiles"`
	// Requests is more than Profiles if some had to be split.
	Requests int `json:"requests"`
	// Redated is set if profiles were too old for the server, and so were given the present time.
	Redated bool `json:"redated"`
	// First and Last are the earliest and the latest time that they were sent with.
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}

// Push sends profiles, in pieces that the server accepts. After an error, Pushed says how far it got.
func (c *Client) Push(ctx context.Context, all []Series) (pushed Pushed, err error) {
	// The server takes two profiles of one series and millisecond for copies of each other.
	taken := map[int64]bool{}
	for _, series := range all {
		at := time.Unix(0, series.Profile.TimeNanos)
		if age := time.Since(at); age > oldest || age < 0 {
			at, pushed.Redated = time.Now().Add(-time.Second), pushed.Redated || series.Profile.TimeNanos != 0
		}
		pieces, err := split(series.Profile, burst-series.overhead())
		if err != nil {
			return pushed, err
		}
		for _, piece := range pieces {
			for taken[at.UnixMilli()] {
				at = at.Add(time.Millisecond)
			}
			taken[at.UnixMilli()], piece.TimeNanos = true, at.UnixNano()
			if err := c.pushPiece(ctx, series, piece); err != nil {
				return pushed, err
			}
			pushed.note(at)
		}
		pushed.Profiles++
	}
	return pushed, nil
}

func (p *Pushed) note(at time.Time) {
	if p.Requests++; p.Requests == 1 || at.Before(p.First) {
		p.First = at
	}
	if at.After(p.Last) {
		p.Last = at
	}
}

// overhead is what the server counts besides the profile: the labels, with room for those that hone and it add.
func (s Series) overhead() int {
	size := 16 << 10
	for name, value := range s.Labels {
		size += len(name) + len(value)
	}
	return size
}

// split halves a profile until each part is within the limits.
func split(p *profile.Profile, mostBytes int) ([]*profile.Profile, error) {
	if p = p.Compacted(); p.Len() <= mostSamples && len(pprof.Encode(p)) <= mostBytes {
		return []*profile.Profile{p}, nil
	} else if p.Len() == 1 {
		return nil, fmt.Errorf("one of its stacks alone is over Pyroscope's limit of %d bytes", burst)
	}
	var pieces []*profile.Profile
	for _, firstHalf := range []bool{true, false} {
		some, err := split(p.Select(func(s int) ([]uint32, bool) { return p.Stacks.Row(s), s < p.Len()/2 == firstHalf }), mostBytes)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, some...)
	}
	return pieces, nil
}

func (c *Client) pushPiece(ctx context.Context, series Series, piece *profile.Profile) error {
	labels := maps.Clone(series.Labels)
	labels["__name__"] = series.Kind
	if name, ok := map[string]string{run.ProfileCPU: "process_cpu", run.ProfileHeap: "memory"}[series.Kind]; ok {
		labels["__name__"] = name
	}
	// Otherwise the server takes allocations for a running total, and keeps only their rise since the last push.
	labels["__delta__"] = "false"
	var encoded message
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		encoded = encoded.bytes(1, message{}.text(1, name).text(2, labels[name]))
	}
	var zipped bytes.Buffer
	if err := pprof.Write(&zipped, piece); err != nil {
		return err
	}
	began := time.Now()
	if _, err := c.call(ctx, "push.v1.PusherService/Push", "proto", message{}.bytes(1, encoded.bytes(2, message{}.bytes(1, zipped.Bytes())))); err != nil {
		return err
	}
	return sleep(ctx, time.Duration(float64(len(pprof.Encode(piece)))/bytesPerSecond*float64(time.Second))-time.Since(began))
}
