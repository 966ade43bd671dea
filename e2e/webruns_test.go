package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv"
)

func TestWebHistoryJoinsOnlyLikeWithLike(t *testing.T) {
	testenv.Slow(t, "this drives a browser through many steps")
	t.Parallel()
	u, p := inModule(t, "main.go", "package main\nfunc main() {}\n"), newWebPage(t)
	u.hone("run", ".", "--", "-password=hunter2")
	u.hone("run", ".", "--", "-password=other")
	u.with("GOGC=50").hone("run", ".", "--", "-password=hunter2")
	u.hone("run", ".", "--", "-password=hunter2")
	target := serve(t, func(http.ResponseWriter, *http.Request) {})
	u.load(target+"?n=1", "-H", "Authorization: Bearer hunter2")
	u.load(target + "?n=hunter2")
	u.load(target+"?n=1", "--rate=100")
	u.load(target+"?n=1", "-H", "Authorization: Bearer renewed")

	url := u.web()
	like := func(want string) {
		t.Helper()
		sameLines(t, "the history", strings.Join(p.texts(".plots + .sheet tbody th"), " "), want)
	}
	p.open(url+"#view=history&src=@4").shows(".plot figcaption", "real", "peak memory").shows(".wraps", "GOGC: 50", "arguments: #").isUsable()
	like("@4 @1")
	p.press("6").shows("main a", "Compare with @1").back().click(".sheet a", "@2").shows(".wraps", "GOGC: 50 · arguments: #")
	like("@2")
	p.open(url+"#view=history&src=@8").shows(".plot figcaption", "requests/s", "p99 latency").shows(".wraps", "rate: 100/s", "request: #")
	like("@8 @5")

	manifests, _ := filepath.Glob(filepath.Join(u.store, "runs", "*", "*.json"))
	for _, name := range manifests {
		content, _ := os.ReadFile(name)
		outcome{TB: t, stdout: string(content)}.lacks("hunter2")
	}
	if len(manifests) < 8 {
		t.Errorf("the store has the manifests %v", manifests)
	}
}

func TestWebComparesAsTheTerminalDoes(t *testing.T) {
	testenv.Slow(t, "this drives a browser through many steps")
	t.Parallel()
	u := inModule(t, "m.go", allocating("m", `import "os"`, `1 + len(os.Getenv("PAD"))`),
		"m_test.go", benchmarkOf("m", "Work", "Work()"), "other_test.go", benchmarkOf("m", "Idle", ""))
	u.hone("ab", "--bench=Work", "--count=6", "-benchtime=100x", "--explain=false", "--env", "PAD=", "--env", "PAD=x", "--env", "PAD=xxx")
	u.bench("--bench=Work")
	u.bench("--bench=Idle")
	url, p, text := u.web(), newWebPage(t), u.hone("compare", "@1")

	// From the baseline, the offer is still the comparison as it was made.
	p.open(url+"#view=compare&src=@1/0").click("main a", "Compare PAD=xxx with PAD=").shows(".verdicts tr", "Work worse 1 4", "Work worse 1 2")
	for _, variant := range []string{"PAD=xxx", "PAD=x "} {
		p.choose("After", "@1 "+variant).shows("h1", strings.TrimSpace("@1 "+variant))
		text.says(p.texts(".headline")...).says(p.texts(".verdicts td.figure")...)
		for _, evidence := range p.texts(".verdicts td.muted") {
			text.says(strings.Split(evidence, ", ")...)
		}
	}
	p.click("button", "Swap").shows(".verdicts tr", "Work better 2 1", "Work worse 2 4")
	p.press("7").shows(".wraps", "variant: PAD=x", "variant: PAD=xxx").until(`document.querySelectorAll(".plot:first-child .point").length == 1`)

	u.exits(2, "compare", "@2", "@3").says("no benchmark in common")
	p.open(url+"#view=compare&src=@3&base=@2").shows("main", "no benchmark in common", "measured different things").lacks(".card")
}

func TestWebFollowsNewRunsAndSaysWhatIsNotThere(t *testing.T) {
	testenv.Slow(t, "this drives a browser through many steps")
	eachBrowser(t, func(t *testing.T, p *webPage) {
		benchmarks := func(times int) []string {
			return []string{"m.go", allocating("m", "", fmt.Sprint(times)) + "func Steady() { sink = new([4]int) }\n"}
		}
		u := inModule(t, append(benchmarks(1), "m_test.go", benchmarkOf("m", "Steady", "Steady()"), "work_test.go", benchmarkOf("m", "Work", "Work()"))...)
		u.bench("--save=mine", "--bench=Work")
		url := u.web()
		total := func(src string) outcome {
			return fetched(t, "GET", url+"api/table?metric=alloc_objects&target="+decode[struct{ Usual string }](fetched(t, "GET", url+"api/outline?src=@1", "")).Usual+"&src="+src, "")
		}
		total("@mine").says(`"total":1,`)
		p.open(url+"#view=table&src=@last&metric=alloc_objects").shows(".total", "Allocations 1 per op")
		u.write(benchmarks(3)...)
		u.bench("--save=mine", "--bench=Work")
		p.shows("h1", "@2").shows(".total", "Allocations 3 per op")
		total("@mine").says(`"total":3,`)

		p.open(url+"#view=history&src=@1").shows(".listed", "@2")
		u.write(benchmarks(5000)...)
		u.bench()
		p.shows(".listed", "@3").press("8").shows(".listed", "@3")
		u.hone("runs", "name", "@1", "first")
		p.shows(".listed", "@first")

		p.expect("status of 422")
		p.open(url+"#src=@1&target=absent").shows(".alerts", "@1 did not measure absent, so this is BenchmarkWork").isUsable()
		p.open(url+"#src=@1&metric=absent").shows(".alerts", "no profile of absent")
		p.open(url+"#src=@9").shows(".alerts", "There is no run @9").click(".listed a", "@2").shows("h1", "@2").lacks(".alerts li")
		p.open(url+"#src=@1&base=@9&view=findings").shows(".alerts", "There is no run @9")
		for _, view := range []string{"findings", "flame", "graph", "table", "source"} {
			p.open(url+"#src=@1&metric=alloc_space&ignore=absent&view="+view).shows(".alerts", `--ignore "absent" matches nothing`)
			if said := strings.Count(p.texts("body")[0], "matches nothing"); said != 1 {
				t.Errorf("%s says it %d times", view, said)
			}
		}
		p.open(u.saved("@1", "--focus=absent")).shows(".alerts", `--focus "absent" matches nothing`)
	})
}

func TestWebOpensManyFilesAndFolders(t *testing.T) {
	t.Parallel()
	u, p := inModule(t, "all/notes.txt", "not a profile\n", "all/.hidden/a.folded", "main;work 1000\n", "none/.keep", ""), newWebPage(t)
	var files []string
	// A browser lists a folder in batches of 100.
	for i := range 120 {
		name := fmt.Sprintf("all/deeper/%d.folded", i)
		u.write(name, fmt.Sprintf("main;work%d 1\n", i))
		files = append(files, filepath.Join(u.dir, name))
	}
	p.open(u.web()+"#view=table").drop(files[:17]...).shows("h1", "17 profiles").shows(".total", "Samples 17").expect("status of 422")
	p.drop(filepath.Join(u.dir, "all")).shows("dialog", "120 files opened, and 1 did not", "notes.txt").click("dialog button", "Close").shows(".total", "Samples 120")
	p.drop(filepath.Join(u.dir, "none")).shows("dialog", "no files").click("dialog button", "Close").back().shows(".total", "Samples 17")
	// Each file can still be a side.
	p.press("6").choose("Before", "3.folded").shows(".difference .total", "1 → 17")

	unnamed := profile.NewBuilder(profile.Info{}, profile.Metric{})
	unnamed.Add(unnamed.Stack(profile.Call{Function: "main.nameless"}), nil, 7)
	u.write("unnamed.prof", encodeProfile(t, unnamed))
	p.press("4").drop(filepath.Join(u.dir, "unnamed.prof")).shows("tbody tr", "7 100.0% main.nameless")
}
