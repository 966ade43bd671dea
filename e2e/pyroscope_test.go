package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	reference "github.com/google/pprof/profile"

	"github.com/hone/hone/internal/model/finding"
)

// workProfile has one sample of the given time for each of count functions, all under main.main.
func workProfile(count int, name string, nanoseconds int64) *reference.Profile {
	cpu := &reference.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p := &reference.Profile{SampleType: []*reference.ValueType{cpu}, PeriodType: cpu}
	for i := range count + 1 {
		function := &reference.Function{ID: uint64(i + 1), Name: fmt.Sprint(name, i)}
		p.Function, p.Location = append(p.Function, function), append(p.Location, &reference.Location{ID: function.ID, Line: []reference.Line{{Function: function}}})
		if i > 0 {
			p.Sample = append(p.Sample, &reference.Sample{Location: []*reference.Location{p.Location[i], p.Location[0]}, Value: []int64{nanoseconds}})
		}
	}
	p.Function[0].Name = "main.main"
	return p
}

func TestARunSurvivesTheTripThroughPyroscope(t *testing.T) {
	t.Parallel()
	f := startFleet(t, &fleet{tenant: "shop", authorization: "Bearer hunter2", busy: 2})
	example := in(t, "../examples/ranks")
	u := inModule(t, "main.go", example.read("main.go"))
	u.hone("run", ".", "--", "-passes=10")
	u.exits(2, "push", f.url).says("401", "HONE_PYROSCOPE_TOKEN", "tenant")
	f.busy = 2
	u = u.with("HONE_PYROSCOPE_TOKEN=hunter2")
	query := decode[struct{ Query string }](u.hone("push", f.url, "--tenant=shop", "--service=ranks", "--label=env=ci", "--json").lacks("hunter2")).Query
	for _, metric := range []string{"cpu", "alloc_space", "inuse_space"} {
		if got, want := u.cum("main.countBridges", query, "--metric="+metric), u.cum("main.countBridges", "--metric="+metric); got != want {
			t.Errorf("%s came back as %v, and was %v", metric, got, want)
		}
	}
	u.hone("top", query+"&metric=inuse_space").says("adds up every snapshot")
	u.exits(2, "why", query+"&metric=inuse_space").says("cannot say how much is held")
	u.hone("web", query, "-o", "fleet.html")
	if page := u.read("fleet.html"); len(page) < 10_000 || strings.Contains(page, "hunter2") {
		t.Errorf("the page has %d bytes, or the token", len(page))
	}

	stored, target := u.hone("why", "--json").report().Targets[0], u.hone("why", query+`&selector=env="ci"`, "--json").report().Targets[0]
	first := target.Findings[0]
	if first.Kind != finding.MapAccess || !strings.Contains(first.Cause, "field id") || target.CPUSamples != stored.CPUSamples || finding.Value(first.Bytes) == 0 {
		t.Errorf("from %d samples of %d, the first finding is %+v", target.CPUSamples, stored.CPUSamples, first)
	}
	if slices.ContainsFunc(target.Findings, func(f finding.Finding) bool { return f.Kind.IsHeld() }) {
		t.Error("a sum of snapshots passed for what is held")
	}
	u.hone("why", query, "--base", query).says("Since the base", "Nothing differs")
	u.hone("export", query, "-o", "fleet.pgo")
	if graph := u.tool("go", "tool", "preprofile", "-i", "fleet.pgo"); !strings.Contains(graph, "main.countBridges") {
		t.Errorf("go finds no hot call in the exported profile:\n%s", graph)
	}
}

func TestPyroscopeQueriesAreSplitAndCountEachProfileOnce(t *testing.T) {
	t.Parallel()
	until := time.Now().Truncate(time.Second)
	for _, f := range []*fleet{{}, {old: true, longestQuery: 7 * time.Hour}} {
		// Every boundary between pieces falls on a profile.
		for hours := 1; hours <= 9*24; hours++ {
			f.store(map[string]string{"__name__": "process_cpu", "service_name": "api"}, until.Add(-time.Duration(hours)*time.Hour), workProfile(1, "main.work", 1000+int64(1/hours)*500))
		}
		startFleet(t, f)
		u := in(t, t.TempDir())
		over := func(from, to int) string {
			return f.query(fmt.Sprintf("service=api&from=%d&until=%d", until.Unix()-3600*int64(from), until.Unix()-3600*int64(to)))
		}
		if got := u.cum("main.work1", over(72, 0)); got != 72*1000+500 {
			t.Errorf("three days hold %v ns", got)
		}
		u.hone("top", over(1, 0), "--base", over(2, 1)).says("+50%").lacks("warning")
		u.hone("top", over(1, 0), "--base", over(3, 1)).says("covers 1h0m0s and the base 2h0m0s")
		u.hone("top", over(9*24, 0)).says("looks back only 7 days")
		for _, view := range []string{"flame", "graph", "traces", "tags"} {
			u.hone(view, over(2, 0))
		}
	}
}

func TestAnEmptyAnswerFromPyroscopeIsExplained(t *testing.T) {
	t.Parallel()
	f := &fleet{authorization: "Basic bWU6aHVudGVyMg=="}
	f.store(map[string]string{"__name__": "process_cpu", "service_name": "api"}, time.Now().Add(-time.Minute), workProfile(1, "main.work", 1))
	startFleet(t, f)
	u := in(t, t.TempDir())
	for parameters, why := range map[string]string{
		"service=apo":                           "Its services are api",
		"service=api&metric=alloc_space":        "For that selector it has process_cpu:cpu",
		`service=api&selector=env="x"`:          "Check the selector's labels",
		"service=api&from=now-3h&until=now-2h":  "nothing at all",
		"service=api&from=now-10d&until=now-9d": "only 7 days",
	} {
		u.exits(2, "top", strings.Replace(f.query(parameters), "://", "://me:hunter2@", 1)).says(why).lacks("hunter2")
	}
	u.exits(2, "why", "--user=me:hunter2", f.query("service=apo")).says("Its services are api")
	u.exits(2, "top", "-H", "Authorization: "+f.authorization, "pyroscope+"+f.url+"/grafana").says("404", "not of Grafana")
}

func TestPushSplitsWhatIsTooLargeAndRedatesWhatIsTooOld(t *testing.T) {
	t.Parallel()
	f, u := startFleet(t, &fleet{}), in(t, t.TempDir())
	for service, p := range map[string]*reference.Profile{"many": workProfile(40_000, "main.f", 1), "long": workProfile(3200, "main."+strings.Repeat("x", 1000), 1)} {
		var file bytes.Buffer
		p.TimeNanos = time.Now().Add(-3 * time.Hour).UnixNano()
		_ = p.Write(&file)
		u.write("cpu.pprof", file.String())
		u.exits(2, "push", f.url, "cpu.pprof").says("--service")
		pushed := decode[struct{ Requests int }](u.hone("push", f.query("service="+service), "cpu.pprof", "--json").says("older than an hour"))
		if got := u.cum("main.main", f.query("service="+service)); got != float64(len(p.Sample)) || pushed.Requests < 2 {
			t.Errorf("%s: %v of %d samples came back, from %d requests", service, got, len(p.Sample), pushed.Requests)
		}
	}
}
