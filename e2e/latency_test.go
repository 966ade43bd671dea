package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

const depotDir = "testdata/depot"

var buildDepot = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(filepath.Dir(honeBinary), "depot.exe")
	if out, err := exec.Command("go", "build", "-C", depotDir, "-o", binary).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return binary, nil
})

// depot is a service that times its own delays. It serves no profile but the trace.
type depot struct {
	*user
	plain, secure, grpc string
}

func runDepot(t testing.TB, flags ...string) {
	binary, err := buildDepot()
	cmd := exec.CommandContext(t.Context(), binary, flags...)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
}

// startDepot starts two: the one that is measured, and the one that it calls.
func startDepot(t testing.TB, flags ...string) (d depot) {
	for range 2 {
		other := d
		d = depot{in(t, depotDir), freeAddress(t), freeAddress(t), freeAddress(t)}
		runDepot(t, append([]string{"-listen", d.plain, "-secure", d.secure, "-grpc", d.grpc, "-other", other.secure, "-other-grpc", other.grpc}, flags...)...)
		await(t, "the depot", func() bool { return isOpen(d.plain) })
	}
	return d
}

// traced is what hone said of a depot, and the nanoseconds that the depot counted meanwhile.
type traced struct {
	*user
	finding.Target
	truth map[string]float64
}

func (d depot) load(path string, flags ...string) traced {
	return d.attach(append(flags, "--load", d.plain+path, "-d500ms")...)
}

func (d depot) attach(flags ...string) traced {
	got := traced{user: d.user, Target: d.hone(append([]string{"attach", d.plain, "--seconds=2", "--json"}, flags...)...).report().Targets[0]}
	response, err := http.Get("http://" + d.plain + "/truth")
	if err == nil {
		defer response.Body.Close()
		err = json.NewDecoder(response.Body).Decode(&got.truth)
	}
	if err != nil || got.Latency == nil {
		d.Fatalf("%v; got %+v", err, got.Target)
	}
	checkPartsAddUp(d, got.Target)
	return got
}

func checkPartsAddUp(t testing.TB, target finding.Target) {
	var parts, slowParts, findings float64
	for _, part := range target.Latency.Parts {
		parts, slowParts = parts+part.Share, slowParts+finding.Value(part.SlowShare)
	}
	for _, f := range target.Findings {
		findings += finding.Value(f.LatencyShare)
	}
	if !near(parts, 1, 0.001) || target.Latency.SlowNS != nil && !near(slowParts, 1, 0.001) || findings > 1.001 {
		t.Errorf("the parts add up to %v, those of the slowest to %v, and the findings to %v", parts, slowParts, findings)
	}
}

// has checks that the line of a part has a finding, whose share is within a tenth of the truth.
func (d traced) has(part string, kind finding.Kind, phrases ...string) finding.Finding {
	d.Helper()
	lines := strings.Split(d.read("handlers.go"), "\n")
	line := 1 + slices.IndexFunc(lines, func(text string) bool { return strings.Contains(text+" ", "// part "+part+" ") })
	want := expectation{file: "handlers.go", line: line, text: fmt.Sprintf("%s %q", kind, phrases)}
	i := slices.IndexFunc(d.Findings, want.matches)
	if i < 0 {
		d.Errorf("line %d has no %s:\n%s", line, want.text, d.hone("why").stdout)
		return finding.Finding{}
	}
	f, truth := d.Findings[i], d.truth[part]/d.truth["all"]
	share := *f.LatencyShare
	for _, site := range f.Related {
		if share -= *site.LatencyShare; site.Line == line {
			share = *site.LatencyShare
			break
		}
	}
	// The depot's clock also counts the waits for a core on a busy machine, which hone tells apart.
	apart := 0.0
	for _, p := range d.Latency.Parts {
		if p.Kind == finding.CPUQueue || p.Kind == finding.OtherWaits || p.Kind == finding.Running {
			apart += p.Share
		}
	}
	d.Logf("%s: %.1f%% of the latency, and in truth %.1f%%", part, 100*share, 100*truth)
	if math.Abs(share-truth) > 0.1*truth+apart*truth {
		d.Errorf("%s has %.3f of the latency, and in truth %.3f:\n%s", part, share, truth, d.hone("why").stdout)
	}
	return f
}

func TestElapsedTimeOfServicesWithKnownDelays(t *testing.T) {
	testenv.Slow(t, "it builds gRPC, and traces for a minute")
	t.Run("a pool and a retry", func(t *testing.T) {
		target := startDepot(t).load("/stock", "-c12")
		queue := target.has("queue", finding.PoolWait, "allows 2 for each host", "main.go")
		target.has("call", finding.IOWait, "once for each request")
		retry := target.has("retry", finding.Sleep, "slowest requests")
		if target.Findings[0].Key != queue.Key || finding.Value(retry.SlowShare) < 0.6 || target.Per != "request" {
			t.Errorf("got %+v", target.Target)
		}
		target.hone("top", "--metric=wall", "--tag=state=sleep").says("time.Sleep", "per request").lacks("getConn")
		target.hone("list", "stock", "--metric=wall").says("narrow.Do")
		target.hone("export", "--metric=wall", "--format=folded").says("main.stock;time.Sleep")
	})
	t.Run("calls by gRPC and HTTP2", func(t *testing.T) {
		target := startDepot(t).load("/mixed", "-c4")
		target.has("rpc", finding.SerialCalls, "None needs another's result")
		target.has("h2", finding.SerialCalls)
	})
	t.Run("calls that overlap", func(t *testing.T) {
		startDepot(t).load("/fan", "-c4").has("slowest", finding.IOWait)
	})
	t.Run("a lock", func(t *testing.T) {
		target := startDepot(t).load("/cached", "-c4")
		target.has("lock", finding.LockContention, "the holder waits for the network in http.(*Client).Get")
		target.has("held", finding.IOWait)
	})
	naps := func(target traced, requests float64) {
		target.has("short", finding.Sleep, "once for each request")
		target.has("long", finding.Sleep, "once for each request")
		if l := target.Latency; l.Unit != "request" || !near(l.MeanNS*l.Count, target.truth["all"], 0.1) || l.Count > requests {
			target.Errorf("%v requests took %v ns each, and in truth %v in all", l.Count, l.MeanNS, target.truth["all"])
		}
	}
	const most = 4 * 2 / 0.040
	for name, flags := range map[string][]string{"bodies": {"--body=text"}, "a connection each": {"-H", "Connection: close"}} {
		t.Run(name, func(t *testing.T) { naps(startDepot(t).load("/naps", append(flags, "-c4")...), most+4) })
	}
	for name, flags := range map[string][]string{"h2": nil, "grpc": nil, "grpc with workers": {"-workers=8"}} {
		t.Run(name, func(t *testing.T) {
			d := startDepot(t, flags...)
			runDepot(t, "-drive", strings.Fields(name)[0], "-other", d.secure, "-other-grpc", d.grpc)
			naps(d.attach("--wall"), most+4)
		})
	}
}

const checkoutSource = "../examples/checkout"

func TestElapsedTimeInTheBrowserAndInAComparison(t *testing.T) {
	testenv.Slow(t, "it loads a server many times, and drives a browser")
	example, address := in(t, checkoutSource), freeAddress(t)
	u := inModule(t, "main.go", example.read("main.go"), "stock.go", example.read("stock.go"))
	load := []string{"--load", address + "/checkout", "-c16", "-d2s", "--", "-listen", address}
	u.git("init", "-q")
	u.commit()
	target := u.hone(append([]string{"run", "--json", "."}, load...)...).report().Targets[0]
	// The stand-in's own requests would make the mean a fifth of this.
	if checkPartsAddUp(t, target); !near(target.Latency.MeanNS, *target.Load.Latency.Mean, 0.3) || target.Findings[0].Kind != finding.PoolWait {
		t.Errorf("a request takes %v, and the first finding is %s", target.Latency.MeanNS, target.Findings[0].Kind)
	}
	p := newWebPage(t)
	for _, url := range []string{u.web(), u.saved()} {
		p.open(url).shows(".stacks", "Mean", "Slowest 1%", "pool-wait main.go:").shows(".histogram", "p99").isUsable()
		p.click(".elapsed .key a", "serial-calls").shows(".card.selected", "4 times for each request").shows(".excerpt .marked", "price(item)")
		p.click(".timeline .lane a", "sleep").shows(".card.selected", "A slow request").shows(".excerpt .marked", "time.Sleep").shows(".excerpt .bar", "Elapsed time").isUsable()
	}
	u.write("main.go", strings.Replace(u.read("main.go"), "MaxConnsPerHost: 4", "MaxIdleConnsPerHost: 64", 1))
	u.hone(append([]string{"ab", "--program", ".", "--count=11", "-d=400ms"}, slices.Delete(load, 3, 4)...)...).says("Better", "pool-wait: ", "→ next to nothing per request")
}

func TestATraceFileIsASource(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", `package m
import ("testing"; "time")
func pause() { time.Sleep(200 * time.Millisecond) }
func TestPause(*testing.T) { done := make(chan bool); go func() { pause(); close(done) }(); <-done }
`)
	u.tool("go", "test", "-vet=off", "-trace=trace.out")
	target := u.hone("why", "trace.out", "--json").report().Targets[0]
	if f := target.Findings[0]; f.Kind != finding.Sleep || f.Line != 3 || *f.LatencyShare < 0.5 || f.SlowShare != nil || target.Latency.Unit != "program" {
		t.Errorf("got %+v", target)
	}
	u.hone("list", "pause", "trace.out").says("time.Sleep(200")
	u.hone("top", "trace.out", "--base=trace.out", "--tag=state=sleep").says("wall")
	u.hone("export", "trace.out", "-o", "wall.pb.gz")
	u.hone("why", "wall.pb.gz").says("time.Sleep is called once")
	u.write("new.out", "go 1.99"+u.read("trace.out")[7:])
	u.exits(2, "why", "new.out").says("Go 1.99", "upgrade hone")
}
