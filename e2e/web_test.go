package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/testenv"
)

const escapingCode = `package m

import (
	"bytes"
	"io"
)

var window = make([]byte, 4)

// First returns the first byte.
func First(text []byte) byte {
	input := bytes.NewReader(text)
	io.ReadFull(input, window) // «the start»
	return window[0]
}
`

const escapingBenchmarks = `package m

import "testing"

var text = []byte("some text")

func BenchmarkFirst(b *testing.B) {
	for b.Loop() {
		First(text)
	}
}

func BenchmarkTwice(b *testing.B) {
	for b.Loop() {
		First(text)
		First(text)
	}
}
`

func (u *user) saved(args ...string) string {
	u.Helper()
	file := filepath.Join(u.TempDir(), "report.html")
	u.hone(append([]string{"web", "-o", file}, args...)...)
	return "file://" + filepath.ToSlash(file)
}

// clickThroughRun goes through the views that a server and a saved file both have, on the first run of escapingCode.
func clickThroughRun(p *webPage) {
	p.shows(".heading", "BenchmarkFirst", "example.com/m").shows(".tiles", "48 B/op", "1 allocs/op")
	p.choose("Metric", "Bytes allocated").click(".card .own a", "input := bytes.NewReader(text)")
	p.shows(".card.selected", "48 B, 1 alloc per op", "escape", "Fix").shows(".excerpt .marked", "48 B 12 input := bytes.NewReader(text)")
	p.shows(".excerpt .token-c", "// «the start»").shows(".excerpt .token-k", "func", "return")
	p.click(".card.selected .steps a", "r.Read").shows(".excerpt .bar", "io/io.go").shows(".excerpt .marked", "r.Read(buf[n:])").isUsable()
	p.click(".card.selected .kind", "escape").shows("dialog", "on the heap", "Before", "After").press(kb.Escape).lacks("dialog")
	p.press(kb.ArrowLeft).shows(".excerpt .marked", "ReadAtLeast(r, buf, len(buf))")

	// The finding's function is now the selection, in every view.
	p.click("header a", "Source").shows(".bar", "m.First", "m.go", "cum 48 B (100.0%) per op").shows(".marked", "48 B", "escape").lacks(".instruction")
	p.click(".number button", "12").shows(".instruction", "from bytes.NewReader").shows(".instruction.costly", "48 B", "runtime.newobject", "allocates on the heap").isUsable()
	p.click("header a", "Table").shows("tr.selected", "m.First").shows(".selection", "example.com/m.First", "cum 48 B (100.0%)").isUsable()
	p.click("header a", "Call graph").shows(".node.selected", "First").isUsable()
	p.click(".node", "NewReader").shows(".selection", "bytes.NewReader", "flat 48 B").back().shows(".node.selected", "First")
	p.click(".selection a", "Callers and callees").shows(".caption", "Who calls m.First", "What m.First calls").isUsable()

	// Another benchmark and metric, in the same place.
	p.choose("Benchmark", "BenchmarkTwice").shows(".total", "Bytes allocated 96 B per op").shows(".caption", "Who calls m.First")
	p.press("m").shows(".total", "Allocations 2 per op").shows(".selection", "example.com/m.First", "cum 2 (100.0%)")
	p.click(".segments a", "Inverted").hoverFrame(1, 0.5).shows(".tip", "bytes.NewReader", "Here: 2 (100.0%)").isUsable()
	p.open(p.url()).shows(".total", "Allocations 2 per op").shows(".segments [aria-current]", "Inverted").shows(".selection", "m.First")
	p.press("?").shows("dialog", "Callers and callees").press(kb.Escape).lacks("dialog").press(kb.Escape).lacks(".selection")
}

func TestWebShowsStoredRuns(t *testing.T) {
	testenv.Slow(t, "this measures several runs, and drives a browser")
	eachBrowser(t, func(t *testing.T, p *webPage) {
		u := inModule(t, "m.go", escapingCode, "m_test.go", escapingBenchmarks)
		u.bench("--save=slow")
		u.write("m.go", strings.NewReplacer("input := bytes.NewReader(text)", "// It stays on the stack.\n\tvar input bytes.Reader\n\tinput.Reset(text)",
			"io.ReadFull(input, window)", "input.Read(window); _ = io.EOF").Replace(escapingCode))
		u.bench("--bench=First")
		target := serve(t, func(http.ResponseWriter, *http.Request) {})
		load := u.load(target)

		url := u.web("@slow")
		clickThroughRun(p.open(url))
		clickThroughRun(p.open(u.saved("@1")))
		p.lacks(`header a[data-key="runs"]`)

		// The cards say what the text says, in its order.
		p.open(url)
		text := u.hone("why", "@1", "--bench=First")
		for _, shown := range p.texts(".cards > .card h3 .cost, .cards > .card > p:not(.fix), .list-title, .cards > details > summary, .tiles li") {
			text.says(strings.TrimPrefix(shown, "Gain "))
		}
		if cards, lines := len(p.texts(".cards > .card")), strings.Count(text.stdout, "Fix: "); cards != lines {
			t.Errorf("the page has %d findings and the text %d", cards, lines)
		}

		compares := func() {
			p.shows(".headline", strings.SplitN(u.hone("compare", "@1", "@2").stdout, "\n", 2)[0]).shows(".verdicts tr", "First better 48 B 0 B -100.0%", "not in @2")
			p.shows(".reasons", "stopped allocating").shows(".cards:first-child", "Findings that went", "input := bytes.NewReader(text)")
			p.choose("Metric", "Bytes allocated").shows(".difference .total", "48 B → 0 B (gone)").isUsable()
			if colour := p.frameColour(1, 0.9); colour[2] <= colour[0]+50 {
				t.Errorf("what is gone is not blue, but %v", colour)
			}
			// A function that now costs nothing is listed as it was.
			p.press("5").click(".functions a", "m.First").shows(".line", "48 B gone", "input := bytes.NewReader(text)").isUsable().back().back()
		}
		p.click("header a", "Runs").shows(".listed", "@slow", "BenchmarkFirst, BenchmarkTwice", "load").isUsable().click(".listed a", "with @1")
		compares()
		p.click(".cards .own a", "bytes.NewReader").shows("h1", "@1").shows(".excerpt .marked", "48 B 12").back()
		p.click("button", "Swap").shows(".cards:last-child", "Findings that came", "input := bytes.NewReader(text)")
		p.click("header a", "History").shows(".plot figcaption", "ns/op", "B/op").shows(".listed tbody tr", "48 B 1", "0 B 0", "with @1").isUsable()
		p.until(`document.querySelectorAll(".plot:first-child .point").length == 2`).click(".plot .point", "@2").shows(".tiles", "0 B/op")
		p.open(u.saved("@2", "--base=@1"))
		compares()

		p.open(url+"#view=runs").click(".listed a", "@3").shows(".latency", "p99 "+units.Duration(*load.Latency.P99), "200: "+units.Number(float64(load.Requests))).isUsable()
		if bars := evaluate[[]string](p, `[...document.querySelectorAll(".bucket")].map((e) => e.ariaLabel.split(" ")[0])`); !slices.EqualFunc(bars, load.Histogram,
			func(bar string, bucket run.Bucket) bool { return bar == units.Number(float64(bucket.Count)) }) {
			t.Errorf("the bars are %v, for %v", bars, load.Histogram)
		}
		p.press("2").shows("main", "No profile")

		u.hone("list", "m.First", "@2", "--base=@1", "--bench=First", "--metric=alloc_space").says(" 48 B . gone 12 input := ")

		// The source is in a file unless it is left out.
		for _, args := range [][]string{{"@1"}, {"@2", "--base=@1"}} {
			u.hone(append([]string{"web", "-o", "-"}, args...)...).says("input := bytes.NewReader(text)", "«the start»")
			u.hone(append([]string{"web", "--no-source", "-o", "-"}, args...)...).says("example.com/m.First").lacks("input := ", "«the start»", "window[0]", "CALL ", `"https://`)
		}
		p.open(u.saved("@1", "--no-source", "--metric=alloc_space")).shows(".excerpt", "--no-source").press(kb.Enter).shows("main", "--no-source").shows(".marked", "48 B 12")
	})
}

const labelledDump = `goroutine profile: total 10
6 @ 0x1 0x2
# labels: {"route":"/a,b"}
#	0x1	main.read+0x1	f.go:3
#	0x2	main.main+0x1	f.go:9

4 @ 0x3 0x2
# labels: {"route":"/a"}
#	0x3	main.write+0x1	f.go:5
#	0x2	main.main+0x1	f.go:9
`

func TestWebViewsShareSearchSelectionAndFilters(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		u := inModule(t, "a.folded", "main;p.(*T).walk;p.(*T).walk;leaf 60\nmain;other;leaf 15\nmain;other 25\n", "dump.txt", labelledDump)
		for _, url := range []string{u.saved("a.folded"), u.web("a.folded")} {
			p.open(url+"#view=flame").hoverFrame(3, 0.7).shows(".tip", "leaf", "Here: 15 (15.0%)", "cum 75 (75.0%)")
			p.clickFrame(2, 0.9).shows(".selection", "other", "flat 25 (25.0%)").hoverFrame(3, 0.3).shows(".tip", "Here: 15 (15.0%), 37.5% of other")
			p.open(p.url()).hoverFrame(2, 0.1).shows(".tip", "other").press("0").hoverFrame(2, 0.2).shows(".tip", "walk").back().shows("button", "Reset zoom")
			p.press("0", kb.Escape, kb.ArrowDown, kb.ArrowDown, kb.ArrowRight).shows(".selection", "other").press(kb.Enter).shows("button", "Reset zoom").press("0")

			before := p.frameColour(2, 0.5)
			p.press("/", "(*T).walk").shows(".matched", "Matched 60 (60.0%)")
			if p.frameColour(2, 0.5) == before || p.frameColour(2, 0.5) == p.frameColour(2, 0.95) {
				t.Error("the search marks nothing")
			}
			p.press(kb.Escape, "/", "LEA.", kb.Enter).shows(".matched", "Matched 0 ").press("/", "lea.|other", kb.Enter).shows(".matched", "Matched 100 ")
			p.press("3").shows(".node.match", "leaf", "other").press("4")
			sameLines(t, "the table", strings.Join(p.texts("td.name"), " "), "leaf other")
			p.press(kb.Escape).click("th a", "Cum")
			sameLines(t, "the table", strings.Join(p.texts("td.name"), " "), "main leaf p.(*T).walk other")
			p.click("th a", "Name").press(kb.Escape, "j", "j").shows("tr.selected", "main")

			// Recursion counts once on either side.
			p.click("td", "walk").press("c").shows(".caption", "Who calls p.(*T).walk").press(kb.ArrowDown).shows(".tip", "walk", "Here: 60 (60.0%)")
			p.press(kb.ArrowDown, kb.Enter).shows(".caption", "Who calls leaf")
		}

		p.press("4").click("td", "other").press("I").shows(".total", "the filters leave 60 (60.0%)").shows(".chip", "Ignore other")
		p.press("2").shows(".total", "leave 60").press("f", "absent", kb.Enter).shows("main", "The filters leave nothing").click("main a", "Clear").lacks(".chip")
		p.expect("status of 422")
		p.press("f", "(", "[", kb.Enter).shows("main", "nor a regular expression").back().lacks(".chip")

		p.open(u.web("dump.txt")+"#view=table&fn=main.main").choose("Label", "/a (40").shows(".total", "leave 4 (40.0%)").shows("tr.selected", "main.main")
		p.choose("Label", "/a,b").shows(".total", "leave 6 (60.0%)").shows(".chip", "route=/a,b").choose("Group by", "Line").shows("td.name", "main.read", "f.go:3")

		// Dragging the call graph is a state too.
		p.press("3").until(`document.querySelector(".node")`).must(p.browser.drag(point{100, 400}, point{300, 450}))
		const position = `Math.round(document.querySelector(".node").getBoundingClientRect().left / 10)`
		moved := evaluate[int](p.until(`location.hash.includes("camera=")`), position)
		p.open(p.url()).until(fmt.Sprintf("Math.abs(%s - %d) <= 1", position, moved))
	})
}

// The page is sent only the frames that it can show, and has to ask for the rest.
func TestWebZoomsToFramesTooNarrowToSend(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		stacks := "main;wide 990000\n"
		for i := range 1000 {
			stacks += fmt.Sprintf("main;fan;blade%03d 10\n", i)
		}
		u := inModule(t, "a.folded", stacks)
		p.open(u.web("a.folded")+"#view=flame").press("/", "blade00", kb.Enter).shows(".matched", "Matched 100 (0.0%)")
		if sent := evaluate[int](p, `performance.getEntriesByType("resource").reduce((sum, r) => sum + r.decodedBodySize, 0)`); sent > 3000 {
			t.Errorf("the page was sent %d bytes", sent)
		}
		p.clickFrame(2, 0.996).shows(".selection", "fan").hoverFrame(3, 0.5).shows(".tip", "blade", "Here: 10 (0.0%), 0.1% of fan")
		p.press(kb.Escape, "4").shows("main", "703 cheaper rows").press("/", "blade999").shows("td.name", "blade999")
	})
}

func TestWebWritesFiguresAsTheTextDoes(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		costs := map[string]int64{}
		for i, cost := range []int64{1, 5, 999, 1000, 1005, 1125, 1375, 9995, 10250, 99949, 99950, 100500, 101500, 999499, 999500, 2e9, 1234567890123} {
			costs[fmt.Sprint("main.f", i)] = cost
		}
		u := inModule(t, "cpu.prof", cpuProfile(t, costs), "old.prof", cpuProfile(t, map[string]int64{"main.f1": 8, "main.f3": 1001, "main.f5": 1000, "main.left": 3}))
		for _, args := range [][]string{{"cpu.prof"}, {"cpu.prof", "--base=old.prof"}} {
			var want []string
			for _, line := range strings.Split(strings.TrimSpace(u.hone(append([]string{"top", "--limit=0"}, args...)...).stdout), "\n")[3:] {
				// The page leaves blank what is zero.
				line = strings.Replace(" "+strings.Join(strings.Fields(line), " "), " . 0.0%", "", 1)
				want = append(want, strings.Join(slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == "." }), " "))
			}
			sameLines(t, args, strings.Join(p.open(u.web(args...)+"#view=table").texts("tbody tr"), "\n"), strings.Join(want, "\n"))
		}
	})
}

func TestWebIsPprofsBrowser(t *testing.T) {
	t.Parallel()
	u := inModule(t, "f.go", "package main; func grew() { println(1) }\n", "dump.txt", labelledDump,
		"old.prof", cpuProfile(t, map[string]int64{"main.grew": 10, "main.left": 30}), "new.prof", cpuProfile(t, map[string]int64{"main.grew": 20}))
	p := newWebPage(t)
	serving := func(args ...string) *webPage {
		url, _ := u.served(honeBinary, append([]string{"pprof", "-http=:0", "-no_browser"}, args...)...)
		return p.open(url + "#view=table")
	}
	serving("-diff_base=old.prof", "-normalize", "-ignore=left", "new.prof").shows("tbody tr", "10 ns 40 ns +300%").shows(".chip", "Ignore left")
	serving("-tagroot=route", "-prune_from=main.main", "dump.txt").shows("td.name", "/a,b").shows(".chip", "prune_from main.main")
	u.hone("pprof", "-weblist=grew", "-output=list.html", "new.prof")
	p.open("file://"+filepath.ToSlash(u.dir)+"/list.html").shows(".line", "20 ns 20 ns 1 package main; func grew()").shows(".functions", "main.grew")
	if runtime.GOOS != "windows" {
		u.write("browser.sh", `printf %s "$1" >opened.new; mv opened.new opened`)
		url, _ := u.with("BROWSER=sh browser.sh").served(honeBinary, "pprof", "-http=localhost:0", "new.prof")
		await(t, "the browser", func() bool { opened, _ := os.ReadFile(filepath.Join(u.dir, "opened")); return string(opened) == url })
	}
	u.exits(2, "pprof", "-no_browser", "new.prof").says("is for -http")
	u.exits(2, "pprof", "-weblist=absent", "new.prof").says("absent")
}

const waitingDump = `goroutine profile: total 500
500 @ 0x1 0x2 0x3
#	0x1	runtime.chanrecv1+0x1	runtime/chan.go:3
#	0x2	main.wait+0x1	f.go:5
#	0x3	main.main.func1+0x1	f.go:9
`

func TestWebListsWhatIsHeldApart(t *testing.T) {
	t.Parallel()
	u, p := inModule(t, "cpu.prof", cpuProfile(t, map[string]int64{"main.work": 3e9}), "dump.txt", waitingDump,
		"f.go", "package main\n\nvar c chan int\nfunc wait() {\n<-c\n}\n"), newWebPage(t)
	p.open(u.web("cpu.prof", "dump.txt")).shows(".list-title", "Held").shows(".list-title + .card", "2 500 goroutines", "goroutine-pileup")
	// The gutter has the finding's own metric, although the page is on CPU time.
	p.click(".list-title + .card .own a", "f.go:5").shows(".excerpt", "Goroutines", "500 5 <-c")
	u.hone("why", "cpu.prof", "dump.txt").says(strings.Join(p.texts(".card .rank, .card .cost")[:2], " "), "Held 2 500 goroutines")
}
