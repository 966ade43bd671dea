package input

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/hone/hone/internal/data/pyroscope"
	"github.com/hone/hone/internal/model/profile"
)

// now is the same for every query of one command, so that the hour before meets this hour.
var now = sync.OnceValue(time.Now)

func describeQuery(spec string) string {
	q, err := pyroscope.Parse(spec, now())
	if err != nil {
		return "a Pyroscope query"
	}
	return q.String()
}

func (l *Loader) pyroscope(spec string) (*pyroscope.Client, error) {
	q, err := pyroscope.Parse(spec, now())
	if err != nil {
		return nil, err
	}
	return pyroscope.NewClient(q, l.RemoteOptions(), l.Limit)
}

func (l *Loader) query(spec string) (*profile.Profile, error) {
	client, err := l.pyroscope(spec)
	if err != nil {
		return nil, err
	}
	return client.Fetch(context.Background(), cmp.Or(l.Metric, client.Metric))
}

// ReadEveryKind is ReadAll, but a Pyroscope query gives every kind of profile that findings can use, unless it names another metric.
// from has the SOURCE of each profile, as it may be shown.
func (l *Loader) ReadEveryKind(ctx context.Context, specs []string) (profiles []*profile.Profile, from []string, err error) {
	var plain []string
	for _, spec := range specs {
		if !pyroscope.IsQuery(spec) {
			plain = append(plain, spec)
			continue
		}
		client, err := l.pyroscope(spec)
		if err != nil {
			return nil, nil, err
		}
		if metric := cmp.Or(l.Metric, client.Metric); metric != "" && !pyroscope.IsInAll(metric) {
			plain = append(plain, spec)
			continue
		}
		kinds, err := client.FetchAll(ctx)
		if err != nil {
			return nil, nil, err
		}
		for _, p := range kinds {
			profiles, from = append(profiles, p), append(from, Describe(spec))
		}
	}
	read, err := l.ReadAll(plain)
	for _, spec := range plain {
		from = append(from, Describe(spec))
	}
	return append(profiles, read...), from, err
}
