package pyroscope

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
)

// Pyroscope's default limits on queries.
const (
	longestQuery = day
	lookBack     = 7 * day
	mostNodes    = 1 << 20
)

// Fetch returns one metric over the query's range, merged over all that its selector matches.
func (c *Client) Fetch(ctx context.Context, metric string) (*profile.Profile, error) {
	stock, err := c.profileTypes(ctx)
	if err != nil {
		return nil, err
	}
	p, err := c.fetchType(ctx, stock.idOf(metric))
	if err == nil && p == nil {
		err = c.explainEmpty(ctx, metric, stock)
	}
	return p, err
}

// together holds the profile types that were one of Go's profiles, before Pyroscope took it apart.
var together = [][]string{{"samples", "cpu"}, {"alloc_objects", "alloc_space"}, {"block:contentions", "block"}, {"mutex:contentions", "mutex"}}

// IsInAll reports whether FetchAll covers a metric.
func IsInAll(metric string) bool {
	return slices.ContainsFunc(slices.Concat(together...), func(covered string) bool { return usualTypes.idOf(covered) == usualTypes.idOf(metric) })
}

// FetchAll returns those of the CPU, allocation, block and mutex profiles that the server has.
// It leaves out memory in use and goroutines, whose merged totals mean nothing.
func (c *Client) FetchAll(ctx context.Context) (all []*profile.Profile, err error) {
	stock, err := c.profileTypes(ctx)
	if err != nil {
		return nil, err
	}
	for _, metrics := range together {
		var columns []*profile.Profile
		for _, metric := range metrics {
			if id := stock.idOf(metric); len(stock) == 0 || slices.Contains(stock, id) {
				p, err := c.fetchType(ctx, id)
				if err != nil {
					return nil, err
				} else if p != nil {
					columns = append(columns, p)
				}
			}
		}
		// Time alone will do for the CPU. The others need their counts.
		if len(columns) == len(metrics) || len(columns) == 1 && columns[0].MetricIndex("cpu") >= 0 {
			joined, err := profile.SideBySide(columns...)
			if err != nil {
				return nil, err
			}
			all = append(all, joined)
		}
	}
	if all == nil {
		return nil, c.explainEmpty(ctx, "cpu", stock)
	}
	return all, nil
}

// fetchType returns nil if there is no data.
func (c *Client) fetchType(ctx context.Context, id string) (*profile.Profile, error) {
	if strings.Count(id, ":") < 4 {
		return nil, nil
	}
	var pieces []*profile.Profile
	limits := queryLimits{longestQuery.Milliseconds(), mostNodes}
	// Both ends of a range count, so each piece ends a millisecond before the next begins.
	for from, until := c.From.UnixMilli(), c.Until.UnixMilli(); from < until; {
		end := min(from+limits.length, until)
		p, err := c.selectMerge(ctx, id, from, end-1, limits.nodes)
		if limits.learn(err, end-from) {
			continue
		} else if err != nil {
			return nil, err
		}
		if from = end; p != nil && p.Len() > 0 {
			pieces = append(pieces, p)
		}
	}
	if pieces == nil {
		return nil, nil
	}
	merged, err := profile.Merge(pieces...)
	if err != nil {
		return nil, err
	}
	merged.AddsUpSnapshots = strings.Contains(id, ":inuse_") || strings.HasPrefix(id, "goroutine")
	merged.TimeNanos, merged.DurationNanos, merged.Warnings = c.From.UnixNano(), int64(c.Until.Sub(c.From)), c.caveats(merged)
	// For the CPU the server makes up a period of one second.
	if merged.PeriodType.Name == "cpu" {
		merged.Period = 0
	}
	return merged, nil
}

// queryLimits are what one query may ask for: milliseconds, and nodes of the call tree.
type queryLimits struct{ length, nodes int64 }

// learn lowers a limit if an error says that this server's is lower, and reports whether it did.
func (l *queryLimits) learn(err error, asked int64) bool {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return false
	}
	if strings.Contains(refused.message, "time range exceeds") && asked > time.Minute.Milliseconds() {
		l.length = asked / 2
		return true
	}
	if allowed := regexp.MustCompile(`nodes limit \d+ is greater than allowed (\d+)`).FindStringSubmatch(refused.message); allowed != nil {
		if nodes, _ := strconv.ParseInt(allowed[1], 10, 64); 0 < nodes && nodes < l.nodes {
			l.nodes = nodes
			return true
		}
	}
	return false
}

func (c *Client) selectMerge(ctx context.Context, id string, from, until, nodes int64) (*profile.Profile, error) {
	const (
		formatField, pprofFormat = 6, 4
		pprofField, profileField = 5, 1
	)
	request := message{}.text(1, id).text(2, c.Selector).number(3, from).number(4, until).number(5, nodes)
	reply, err := c.call(ctx, "querier.v1.QuerierService/SelectMergeStacktraces", "proto", request.number(formatField, pprofFormat))
	if err != nil {
		return nil, err
	}
	encoded, err := fieldOf(reply, pprofField)
	if encoded != nil {
		encoded, err = fieldOf(encoded, profileField)
	} else if err == nil {
		// A server from before that format answers with a flame graph. Its own call takes the same fields.
		if encoded, err = c.call(ctx, "querier.v1.QuerierService/SelectMergeProfile", "proto", request); err != nil {
			return nil, err
		}
	}
	var p *profile.Profile
	const sampleField = 2
	if sample, _ := fieldOf(encoded, sampleField); err == nil && sample != nil {
		p, err = pprof.Read(bytes.NewReader(encoded), len(encoded))
	} else if err == nil {
		_, err = fieldOf(encoded, sampleField)
	}
	if err != nil {
		return nil, fmt.Errorf("the reply to the query for %s is damaged: %w", c.Query, err)
	}
	return p, nil
}

func (c *Client) caveats(p *profile.Profile) (warnings []string) {
	if time.Since(c.From) > lookBack {
		warnings = append(warnings, "by default Pyroscope looks back only 7 days, and leaves out what is older without saying so")
	}
	if p.AddsUpSnapshots {
		warnings = append(warnings, "Pyroscope adds up every snapshot in the range, so the shares are right, but the amounts were never there all at once")
	}
	if slices.ContainsFunc(p.Functions, func(f profile.Function) bool { return f.Name == "other" && f.File == "" }) {
		warnings = append(warnings, `Pyroscope cut the smallest stacks short, and calls their ends "other"; a narrower selector or range keeps more of them`)
	}
	return warnings
}
