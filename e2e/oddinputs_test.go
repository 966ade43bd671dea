package e2e

import (
	"bytes"
	"net/http"
	"net/http/pprof"
	"strings"
	"testing"

	reference "github.com/google/pprof/profile"
)

func TestAMarkedFunctionIsTheSameFunction(t *testing.T) {
	t.Parallel()
	u := inModule(t, "marked", "main;f_[j];read_[k] 3\nmain;f_[i] 2\nmain;f;read 1\n", "plain", "main;f;read 4\nmain;f 2\n")
	if got, want := u.hone("top", "marked").stdout, u.hone("top", "plain").stdout; strings.Replace(got, "marked", "plain", 1) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	u.hone("top", "marked", "--base=plain").lacks("new", "gone")
	u.hone("export", "marked", "-o", "marked.pb.gz")
	if got := u.hone("export", "marked.pb.gz", "--format=folded").stdout; got != u.read("marked") {
		t.Errorf("it came back as\n%s", got)
	}
}

func TestASampleTypeNeedsNoName(t *testing.T) {
	t.Parallel()
	p := workProfile(3, "main.f", 5)
	p.SampleType, p.PeriodType = []*reference.ValueType{{}}, nil
	var file bytes.Buffer
	if err := p.Write(&file); err != nil {
		t.Fatal(err)
	}
	u := inModule(t, "odd.pb.gz", file.String())
	for _, line := range []string{"top", "top --metric=samples", "top odd.pb.gz", "peek f1", "list f1", "traces", "tags", "graph", "flame", "export --format=speedscope"} {
		u.hone(append(strings.Fields(line), "odd.pb.gz")...).says("samples")
	}
	u.exits(2, "why", "odd.pb.gz").says(`has only "samples"`)
	u.hone("web", "odd.pb.gz", "-o", "odd.html")
	u.hone("pprof", "-raw", "odd.pb.gz").lacks("samples")
}

func TestMetricsThatAreNotFiniteAreShown(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", `package m

import ("math"; "testing")

func BenchmarkOdd(b *testing.B) {
	for b.Loop() {}
	b.ReportMetric(math.NaN(), "hits/miss")
	b.ReportMetric(math.Inf(1), "speedup")
}
`, "old.txt", "BenchmarkOdd 1 5 ns/op 2 hits/miss 1 speedup\nBenchmarkOdd 1 5 ns/op 2 hits/miss -Inf speedup\n", "new.txt", "BenchmarkOdd 1 5 ns/op NaN hits/miss 1 speedup\n")
	u.hone("bench", "-benchtime=10x", "-count=2", "--format=bench").says("NaN hits/miss +Inf speedup")
	u.hone("why").says("NaN hits/miss, in 2 of 2 samples", "+Inf speedup")
	u.hone("why", "--json").says("NaN hits/miss").target("BenchmarkOdd")
	u.hone("compare", "@1", "@1").says("Odd NaN NaN", "Odd +Inf +Inf")
	u.hone("compare", "old.txt", "new.txt").says("Odd 2 NaN", "samples of -Inf are left out").lacks("not in new")
	decode[any](u.hone("compare", "old.txt", "new.txt", "--json").says(`"value": null`, `"value_non_finite": "NaN"`))
	for _, format := range []string{"csv", "markdown", "svg"} {
		u.hone("compare", "@1", "@1", "--format", format).says("only finite figures")
		u.hone("compare", "new.txt", "--format", format)
	}
}

func TestAttachUnderAPrefix(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	for _, prefix := range []string{"/admin/debug/pprof/", "/ops/", "/bare/debug/pprof/"} {
		mux.HandleFunc(prefix, pprof.Index)
	}
	mux.HandleFunc("/admin/debug/pprof/profile", pprof.Profile)
	mux.Handle("/ops/heap", pprof.Handler("heap"))
	mux.Handle("/right/", http.StripPrefix("/right", http.HandlerFunc(pprof.Index)))
	u, url := in(t, t.TempDir()), serve(t, mux.ServeHTTP)
	u.hone("attach", url+"/admin", "--seconds=1").says("Saved as", "no heap, block, mutex or goroutine profile", "http.StripPrefix").lacks("login")
	u.hone("top", "--metric=cpu")
	u.hone("attach", url+"/ops", "--seconds=1", "--profiles=heap,goroutine").says("Saved as", "no goroutine profile")
	u.hone("attach", url+"/right", "--seconds=1", "--profiles=goroutine").lacks("index page")
	u.exits(2, "attach", url+"/bare").says("index page")
	u.exits(2, "top", url+"/admin/debug/pprof/heap").says("index page")
}
