// Package pyroscope reads from and writes to a Pyroscope server. Its API is Connect, in which a call is one POST.
package pyroscope

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/model/units"
)

const scheme = "pyroscope+"

// Query is a server, and the profiles that are wanted from it.
type Query struct {
	// Server has no parameters, but may have credentials.
	Server        url.URL
	Tenant, Token string
	// Service is set if one was named. Selector includes it.
	Service, Selector string
	// Metric is one of hone's names, a sample type, or a whole profile type. It may be empty.
	Metric      string
	From, Until time.Time
}

// IsQuery reports whether a SOURCE is a Pyroscope query.
func IsQuery(spec string) bool { return strings.HasPrefix(spec, scheme) }

// parameters maps each spelling that a query may use to its meaning.
var parameters = map[string]string{
	"service": "service", "service_name": "service", "selector": "selector", "query": "selector", "metric": "metric", "type": "metric",
	"from": "from", "until": "until", "to": "until", "tenant": "tenant", "token": "token",
}

// Parse reads pyroscope+https://host?service=NAME&from=now-1h, with or without its prefix.
func Parse(spec string, now time.Time) (*Query, error) {
	address, rawQuery, _ := strings.Cut(strings.TrimPrefix(spec, scheme), "?")
	server, err := remote.Parse(address)
	if err != nil {
		return nil, err
	}
	// A selector and a time zone are typed with + and ;, which a form's encoding would lose.
	given, err := url.ParseQuery(strings.NewReplacer("+", "%2B", ";", "%3B").Replace(rawQuery))
	if err != nil {
		return nil, errors.New("the query has a % that is not an escape; write it as %25")
	}
	values := map[string]string{}
	for name, all := range given {
		if parameters[name] == "" {
			// A stray token would be a name with no value.
			if all[0] == "" {
				name = "…"
			}
			return nil, fmt.Errorf("a Pyroscope query has no parameter %q; it takes %s", name, units.List(slices.Compact(slices.Sorted(maps.Values(parameters))), "and"))
		}
		if _, twice := values[parameters[name]]; twice || len(all) > 1 {
			return nil, fmt.Errorf("the query gives its %s twice", parameters[name])
		}
		values[parameters[name]] = all[0]
	}
	q := &Query{Server: *server, Tenant: values["tenant"], Token: values["token"], Service: values["service"], Metric: values["metric"]}
	if err := q.setSelector(strings.TrimSpace(values["selector"])); err != nil {
		return nil, err
	}
	return q, q.setRange(values["from"], values["until"], now)
}

// setSelector takes matchers with or without braces, and also Pyroscope's own form, with a profile type before them.
func (q *Query) setSelector(selector string) error {
	if before, inside, ok := strings.Cut(selector, "{"); ok && !strings.ContainsAny(before, `="`) {
		if selector, ok = strings.CutSuffix(inside, "}"); !ok {
			return errors.New(`the selector has no closing brace; quote the whole query for the shell, and write & within it as %26`)
		}
		q.Metric = cmp.Or(q.Metric, strings.TrimSpace(before))
	}
	var matchers []string
	if q.Service != "" {
		matchers = append(matchers, "service_name="+strconv.Quote(q.Service))
	}
	if selector = strings.Trim(selector, " ,"); selector != "" {
		matchers = append(matchers, selector)
	}
	q.Selector = "{" + strings.Join(matchers, ",") + "}"
	return nil
}

func (q *Query) setRange(from, until string, now time.Time) (err error) {
	const usual, longest = time.Hour, 90 * day
	if q.Until, err = parseTime(cmp.Or(until, "now"), now); err != nil {
		return err
	}
	if q.From = q.Until.Add(-usual); from != "" {
		if q.From, err = parseTime(from, now); err != nil {
			return err
		}
	}
	if length := q.Until.Sub(q.From); length < time.Millisecond || length > longest {
		return fmt.Errorf("the range %s must run forwards, and for 90 days at most", q.Range())
	}
	return nil
}

const day = 24 * time.Hour

func parseTime(text string, now time.Time) (time.Time, error) {
	if text == "now" {
		return now, nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && number > 0 {
		const firstMillisecond = 1e11 // 1973 in milliseconds, and 5138 in seconds
		if number < firstMillisecond {
			number *= 1000
		}
		return time.UnixMilli(number), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	ago := strings.TrimPrefix(strings.TrimPrefix(text, "now"), "-")
	if days, ok := strings.CutSuffix(ago, "d"); ok {
		if hours, err := time.ParseDuration(days + "h"); err == nil && 0 <= hours && hours < 10_000*time.Hour {
			return now.Add(-24 * hours), nil
		}
	} else if length, err := time.ParseDuration(ago); err == nil && !strings.ContainsAny(ago[:1], "+-") {
		return now.Add(-length), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as now-1h, now-2d, 2026-01-31T09:00:00Z or seconds since 1970", text)
}

// Range words the time range.
func (q *Query) Range() string {
	return "from " + q.From.UTC().Format(time.RFC3339) + " to " + q.Until.UTC().Format(time.RFC3339)
}

// String describes the query, without its secrets.
func (q *Query) String() string {
	return q.Selector + " on " + remote.Redact(&q.Server) + " " + q.Range()
}
