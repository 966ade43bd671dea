package pyroscope

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/units"
)

// stock is the profile types that a server has, each written name:sample type:unit:period type:unit.
type stock []string

// usualTypes are those of Go's profiles. Goroutines have two, from scraping and from the SDK.
var usualTypes = stock{
	"process_cpu:cpu:nanoseconds:cpu:nanoseconds", "process_cpu:samples:count:cpu:nanoseconds",
	"memory:alloc_space:bytes:space:bytes", "memory:alloc_objects:count:space:bytes", "memory:inuse_space:bytes:space:bytes", "memory:inuse_objects:count:space:bytes",
	"block:delay:nanoseconds:contentions:count", "block:contentions:count:contentions:count",
	"mutex:delay:nanoseconds:contentions:count", "mutex:contentions:count:contentions:count",
	"goroutine:goroutine:count:goroutine:count", "goroutines:goroutine:count:goroutine:count",
}

// idOf returns the profile type for one of hone's metrics, a sample type or the start of an ID. If there is none it returns the metric.
func (s stock) idOf(metric string) string {
	wanted := ":" + cmp.Or(map[string]string{"": "cpu", "block": "block:delay", "mutex": "mutex:delay"}[metric], metric) + ":"
	matches := func(id string) bool {
		parts := strings.Split(id, ":")
		return strings.HasPrefix(":"+id+":", wanted) || len(parts) > 1 && ":"+parts[1]+":" == wanted
	}
	usualHere := slices.DeleteFunc(slices.Clone(usualTypes), func(id string) bool { return !slices.Contains(s, id) })
	for _, candidates := range []stock{usualHere, s, usualTypes} {
		if i := slices.IndexFunc(candidates, matches); i >= 0 {
			return candidates[i]
		}
	}
	return metric
}

// list calls a procedure that lists what exists, for as much of the end of the range as one query may span.
func (c *Client) list(ctx context.Context, procedure string, request map[string]any, reply any) error {
	end := min(c.Until.UnixMilli(), time.Now().UnixMilli())
	request["start"], request["end"] = min(max(c.From.UnixMilli(), end-longestQuery.Milliseconds()), end), end
	for {
		encoded, _ := json.Marshal(request)
		body, err := c.call(ctx, "querier.v1.QuerierService/"+procedure, "json", encoded)
		limits := queryLimits{}
		if limits.learn(err, end-request["start"].(int64)) {
			request["start"] = end - limits.length
			continue
		} else if err != nil {
			return err
		}
		return json.Unmarshal(body, reply)
	}
}

func (c *Client) profileTypes(ctx context.Context) (s stock, err error) {
	var reply struct{ ProfileTypes []struct{ ID string } }
	err = c.list(ctx, "ProfileTypes", map[string]any{}, &reply)
	for _, t := range reply.ProfileTypes {
		s = append(s, t.ID)
	}
	return s, err
}

// explainEmpty asks what the server does have, to say which part of the query found nothing.
func (c *Client) explainEmpty(ctx context.Context, metric string, s stock) error {
	var services, types struct{ Names []string }
	err := errors.Join(
		c.list(ctx, "LabelValues", map[string]any{"name": "service_name"}, &services),
		c.list(ctx, "LabelValues", map[string]any{"name": "__profile_type__", "matchers": []string{c.Selector}}, &types))
	some := func(names []string) string {
		const most = 12
		if slices.Sort(names); len(names) > most {
			names = append(names[:most], fmt.Sprint(len(names)-most, " more"))
		}
		return units.List(names, "and")
	}
	why := "Check the selector's labels and the range"
	switch {
	case time.Since(c.Until) > lookBack:
		why = "By default it looks back only 7 days"
	case c.From.After(time.Now()):
		why = "That range is in the future"
	case err == nil && len(services.Names) == 0:
		why = "It has nothing at all towards the end of that range; check the range, and the tenant"
	case len(services.Names) > 0 && c.Service != "" && !slices.Contains(services.Names, c.Service):
		why = "Its services are " + some(services.Names)
	case len(types.Names) > 0 && !slices.Contains(types.Names, s.idOf(metric)):
		why = "For that selector it has " + some(types.Names)
	case len(s) > 0 && !slices.Contains(s, s.idOf(metric)):
		why = "Its profile types are " + some(s)
	case len(services.Names) > 0 && c.Service == "":
		why += "; its services are " + some(services.Names)
	}
	return fmt.Errorf("there is no %s profile for %s. %s", cmp.Or(metric, "cpu"), c.Query, why)
}
