package e2e

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect"
	reference "github.com/google/pprof/profile"
	googlev1 "github.com/grafana/pyroscope/api/gen/proto/go/google/v1"
	pushv1 "github.com/grafana/pyroscope/api/gen/proto/go/push/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/push/v1/pushv1connect"
	querierv1 "github.com/grafana/pyroscope/api/gen/proto/go/querier/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/querier/v1/querierv1connect"
	typesv1 "github.com/grafana/pyroscope/api/gen/proto/go/types/v1"
)

// fleet is a server on Pyroscope's own generated handlers, which keeps its default limits.
type fleet struct {
	querierv1connect.UnimplementedQuerierServiceHandler
	url string
	// longestQuery can be lowered. An old server lacks the pprof format of SelectMergeStacktraces.
	longestQuery          time.Duration
	old                   bool
	tenant, authorization string

	mu sync.Mutex
	// busy is how many more requests get a 429.
	busy   int
	stored []storedSeries
	// repaid is when the rate limit will have its whole burst to give again.
	repaid time.Time
}

// admits keeps the default rate limit: 4 MiB a second, in bursts of up to 2 MiB.
func (f *fleet) admits(size int) bool {
	const perSecond, burst = 4 << 20, time.Second / 2
	owed := max(time.Until(f.repaid), 0) + time.Duration(size)*time.Second/perSecond
	if owed <= burst {
		f.repaid = time.Now().Add(owed)
	}
	return owed <= burst
}

// storedSeries has one sample type, as Pyroscope keeps them.
type storedSeries struct {
	labels  map[string]string
	at      int64
	profile *reference.Profile
}

func startFleet(t testing.TB, f *fleet) *fleet {
	if f.longestQuery == 0 {
		f.longestQuery = 24 * time.Hour
	}
	mux := http.NewServeMux()
	mux.Handle(querierv1connect.NewQuerierServiceHandler(f))
	mux.Handle(pushv1connect.NewPusherServiceHandler(f))
	server := httptest.NewServer(http.StripPrefix("/prefix", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		switch f.busy--; {
		case r.Header.Get("Authorization") != f.authorization || r.Header.Get("X-Scope-OrgID") != f.tenant:
			http.Error(w, "who are you?", http.StatusUnauthorized)
		case f.busy >= 0:
			_ = connect.NewErrorWriter().Write(w, r, connect.NewError(connect.CodeResourceExhausted, fmt.Errorf("push rate limit exceeded")))
		default:
			mux.ServeHTTP(w, r)
		}
	})))
	t.Cleanup(server.Close)
	f.url = server.URL + "/prefix"
	return f
}

func (f *fleet) query(parameters string) string { return "pyroscope+" + f.url + "?" + parameters }

func invalid(format string, args ...any) error {
	return connect.NewError(connect.CodeInvalidArgument, fmt.Errorf(format, args...))
}

func (f *fleet) Push(_ context.Context, request *connect.Request[pushv1.PushRequest]) (*connect.Response[pushv1.PushResponse], error) {
	for _, series := range request.Msg.Series {
		labels, labelBytes := map[string]string{}, 0
		for _, pair := range series.Labels {
			labels[pair.Name], labelBytes = pair.Value, labelBytes+len(pair.Name)+len(pair.Value)
		}
		for _, sample := range series.Samples {
			p, err := reference.ParseData(sample.RawProfile)
			var unzipped bytes.Buffer
			switch {
			case err != nil || p.WriteUncompressed(&unzipped) != nil || labels["__name__"] == "" || labels["service_name"] == "":
				return nil, invalid("malformed: %v, %v", labels, err)
			case !f.admits(labelBytes + unzipped.Len()):
				return nil, connect.NewError(connect.CodeResourceExhausted, fmt.Errorf("push rate limit exceeded"))
			case unzipped.Len() > 4<<20 || len(p.Sample) > 16_000:
				return nil, invalid("the profile exceeds the size limit")
			case time.Since(time.Unix(0, p.TimeNanos)) > time.Hour:
				return nil, invalid("the profile is outside of the ingestion window")
			}
			// The first profile of a running total only sets its start.
			if labels["__name__"] != "memory" || labels["__delta__"] == "false" {
				f.store(labels, time.Unix(0, p.TimeNanos), p)
			}
		}
	}
	return connect.NewResponse(&pushv1.PushResponse{}), nil
}

func (f *fleet) store(labels map[string]string, at time.Time, p *reference.Profile) {
	for i, sampleType := range p.SampleType {
		one, own := p.Copy(), maps.Clone(labels)
		one.SampleType, one.DefaultSampleType = one.SampleType[i:i+1], ""
		for _, sample := range one.Sample {
			sample.Value, sample.Label, sample.NumLabel, sample.NumUnit = sample.Value[i:i+1], nil, nil, nil
		}
		if labels["__name__"] == "process_cpu" {
			one.Period = int64(time.Second)
		}
		own["__profile_type__"] = fmt.Sprint(labels["__name__"], ":", sampleType.Type, ":", sampleType.Unit, ":", p.PeriodType.Type, ":", p.PeriodType.Unit)
		if !slices.ContainsFunc(f.stored, func(s storedSeries) bool { return s.at == at.UnixMilli() && maps.Equal(s.labels, own) }) {
			f.stored = append(f.stored, storedSeries{own, at.UnixMilli(), one})
		}
	}
}

func (f *fleet) matching(selector string, start, end int64) (found []storedSeries, err error) {
	start = max(start, time.Now().Add(-7*24*time.Hour).UnixMilli())
	if time.Duration(end-start)*time.Millisecond > f.longestQuery {
		return nil, invalid("the query time range exceeds the limit (max_query_length)")
	}
	for _, s := range f.stored {
		differs := func(matcher []string) bool { return s.labels[matcher[1]] != matcher[2] }
		if start <= s.at && s.at <= end && !slices.ContainsFunc(regexp.MustCompile(`(\w+)="([^"]*)"`).FindAllStringSubmatch(selector, -1), differs) {
			found = append(found, s)
		}
	}
	return found, nil
}

func (f *fleet) merged(id, selector string, start, end int64) (*googlev1.Profile, error) {
	found, err := f.matching(selector+`__profile_type__="`+id+`"`, start, end)
	var profiles []*reference.Profile
	for _, s := range found {
		profiles = append(profiles, s.profile)
	}
	reply := &googlev1.Profile{}
	if len(profiles) == 0 {
		return reply, err
	}
	merged, err := reference.Merge(profiles)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	_ = merged.WriteUncompressed(&encoded)
	return reply, reply.UnmarshalVT(encoded.Bytes())
}

func (f *fleet) SelectMergeStacktraces(_ context.Context, r *connect.Request[querierv1.SelectMergeStacktracesRequest]) (*connect.Response[querierv1.SelectMergeStacktracesResponse], error) {
	p, err := f.merged(r.Msg.ProfileTypeID, r.Msg.LabelSelector, r.Msg.Start, r.Msg.End)
	allowed := int64(1 << 20)
	if f.old {
		allowed = 50_000
	}
	switch {
	case r.Msg.GetMaxNodes() > allowed:
		return nil, invalid("max flamegraph nodes limit %d is greater than allowed %d", r.Msg.GetMaxNodes(), allowed)
	case f.old || r.Msg.Format != querierv1.ProfileFormat_PROFILE_FORMAT_PPROF:
		return connect.NewResponse(&querierv1.SelectMergeStacktracesResponse{Flamegraph: &querierv1.FlameGraph{Total: 1}}), err
	}
	return connect.NewResponse(&querierv1.SelectMergeStacktracesResponse{Pprof: &querierv1.PprofProfile{Profile: p}}), err
}

func (f *fleet) SelectMergeProfile(_ context.Context, r *connect.Request[querierv1.SelectMergeProfileRequest]) (*connect.Response[googlev1.Profile], error) {
	if !f.old {
		return nil, invalid("this call is deprecated")
	}
	p, err := f.merged(r.Msg.ProfileTypeID, r.Msg.LabelSelector, r.Msg.Start, r.Msg.End)
	return connect.NewResponse(p), err
}

func (f *fleet) values(name, selector string, start, end int64) (values []string, err error) {
	found, err := f.matching(selector, start, end)
	for _, s := range found {
		values = append(values, s.labels[name])
	}
	return slices.Compact(slices.Sorted(slices.Values(values))), err
}

func (f *fleet) LabelValues(_ context.Context, r *connect.Request[typesv1.LabelValuesRequest]) (*connect.Response[typesv1.LabelValuesResponse], error) {
	names, err := f.values(r.Msg.Name, fmt.Sprint(r.Msg.Matchers), r.Msg.Start, r.Msg.End)
	return connect.NewResponse(&typesv1.LabelValuesResponse{Names: names}), err
}

func (f *fleet) ProfileTypes(_ context.Context, r *connect.Request[querierv1.ProfileTypesRequest]) (*connect.Response[querierv1.ProfileTypesResponse], error) {
	ids, err := f.values("__profile_type__", "", r.Msg.Start, r.Msg.End)
	reply := &querierv1.ProfileTypesResponse{}
	for _, id := range ids {
		reply.ProfileTypes = append(reply.ProfileTypes, &typesv1.ProfileType{ID: id})
	}
	return connect.NewResponse(reply), err
}
