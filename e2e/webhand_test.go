package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv"
)

// stacksProfile is a profile of bytes from lines such as "main.main@m.go:3;main.f@m.go:9 100".
func stacksProfile(t testing.TB, lines ...string) string {
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "space", Unit: "bytes"})
	for _, line := range lines {
		var stack string
		var value int64
		var calls []profile.Call
		_, _ = fmt.Sscan(line, &stack, &value)
		for frame := range strings.SplitSeq(stack, ";") {
			var call profile.Call
			_, _ = fmt.Sscan(strings.NewReplacer("@", " ", ":", " ").Replace(frame), &call.Function, &call.File, &call.Line)
			calls = append([]profile.Call{call}, calls...)
		}
		b.Add(b.Stack(calls...), nil, value)
	}
	return encodeProfile(t, b)
}

func TestWebCallersAndCalleesAreThoseOfPeek(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		u := inModule(t, "a.folded", "main;rec;rec;rec;leaf 90\nmain;rec;leaf 10\n")
		u.hone("peek", "rec", "a.folded").says("called by 100 100.0% main 90 90.0% rec", "calls 100 100.0% leaf 90 90.0% rec")
		for _, url := range []string{u.web("a.folded"), u.saved("a.folded")} {
			p.open(url+"#view=flame&mode=sandwich&fn=rec").shows(".caption", "With recursion")
			p.hoverFrame(-1, 0.5).shows(".tip", "rec Here: 100 (100.0%)").hoverFrame(-2, 0.2).shows(".tip", "main Here: 100 (100.0%)")
			p.hoverFrame(-2, 0.8).shows(".tip", "rec Here: 90 (90.0%)")
			p.press(kb.ArrowDown).shows(".tip", "leaf Here: 100 (100.0%)").press(kb.ArrowRight).shows(".tip", "rec Here: 90 (90.0%)")
		}
	})
}

var shownNames = []string{
	"main.main@m.go:3;example.com/chi/v5.(*Mux).Route@mux.go:10 6000",
	"main.main@m.go:4;gopkg.in/yaml%2ev3.Parse@yaml.go:20;main.(*List[go.shape.int]).Push@m.go:8 2000",
	"main.main@m.go:5;main.(*T).M@m.go:12 1500",
	"main.main@m.go:5;main.(*T).M@m.go:13 500",
}

func TestFiltersTakeNamesAsShown(t *testing.T) {
	t.Parallel()
	u := inModule(t, "a.prof", stacksProfile(t, shownNames...))
	for pattern, left := range map[string]float64{
		"chi.(*Mux).Route": 6000, "yaml.v3.Parse": 2000, "(*List).Push": 2000, "(*T).M|^example": 8000, "List[...]|Route$": 8000, "x(ab|Push|c)y": 0,
	} {
		if got := decode[struct {
			Left float64 `json:"filtered_total"`
		}](u.hone("top", "a.prof", "--json", "--focus", pattern)).Left; got != left {
			t.Errorf("%s leaves %v, want %v", pattern, got, left)
		}
	}
}

func TestWebSearchesWhatItShows(t *testing.T) {
	testenv.Slow(t, "this drives a browser through many steps")
	eachBrowser(t, func(t *testing.T, p *webPage) {
		u := inModule(t, "a.prof", stacksProfile(t, shownNames...), "old.prof", stacksProfile(t, append(shownNames, shownNames[2])...),
			"cpu.prof", cpuProfile(t, map[string]int64{"main.work": 3e9}), "dump.txt", waitingDump)
		for _, url := range []string{u.saved("a.prof"), u.web("a.prof")} {
			p.open(url+"#view=flame").press("/", "chi.(*Mux)", kb.Enter).shows(".matched", "Matched 6,000 B (60.0%)").press("4").shows("td.name", "chi.(*Mux).Route")
			p.choose("Group by", "Line").press("/", "m.go:13", kb.Enter).until(`document.querySelectorAll("td.name").length == 1`)
			p.click("td.name", "m.go:13").shows(".selection", "line 13", "flat 500 B").choose("Group by", "Function").shows(".selection", "flat 2,000 B")
			p.press(kb.Escape, kb.Escape, "3", "/", "^main.*[Mh]$").shows(".matched", "2 matches").press(kb.Enter).shows(".matched", "1 of 2").isUsable()
			p.press("n").shows(".matched", "2 of 2").click("button", "›").shows(".matched", "1 of 2").press("/", "absent").shows(".matched", "No box matches")
		}
		p.press(kb.Escape, kb.Escape, "4", "f").click("dialog input[name=ignore]", "").press("(*T).M", kb.Enter).shows(".total", "leave 8,000 B")
		p.click("td.name", "Route").press("I").shows(".total", "leave 2,000 B")

		// A frame that did not change is as pale as one that does not match.
		p.open(u.web("a.prof", "--base=old.prof")+"#view=flame").press("/", "route", kb.Enter).shows(".matched", "6,000 B → 6,000 B")
		if border := p.frameColour(2, 0.001); border[1] > border[0]-60 {
			t.Errorf("the match has no border, but %v", border)
		}

		p.open(u.web("cpu.prof", "dump.txt"))
		advice := strings.Fields(p.texts(".list-title + .card .fix")[0])
		p.press("/", strings.Join(advice[1:4], " "), kb.Enter).shows(".card", "goroutine-pileup").until(`document.querySelectorAll(".card").length == 1`)
	})
}

// fan is stacks with more functions than a window has room for.
func fan(blades int) (stacks string) {
	for i := range blades {
		stacks += fmt.Sprintf("main.main;main.branch%02d;main.blade%02[1]d %d\n", i, 1000-i)
	}
	return stacks
}

func TestWebOpensWhatWasUnderTheFirstClick(t *testing.T) {
	testenv.Slow(t, "this drives a browser through many steps")
	eachBrowser(t, func(t *testing.T, p *webPage) {
		u := inModule(t, "a.prof", stacksProfile(t, shownNames...), "fan.folded", fan(30))
		url := u.web("a.prof")
		opened := func(name string) { p.shows("header [aria-current]", "Source").shows(".bar h2", name).lacks(".chip") }
		// The selection's bar comes up where these rows were.
		p.open(url + "#view=flame&flip=1").doubleClick(p.framePoint(-2, 0.9))
		opened("main.main")
		p.open(url + "#view=flame&flip=1").doubleClick(p.framePoint(-3, 0.998))
		opened("(*T).M")
		p.open(url + "#view=flame&mode=sandwich&fn=main.(*T).M").doubleClick(p.framePoint(-2, 0.5))
		opened("main.main")

		p.open(url+"#view=table&by=package").doubleClick(p.middleOf("td.name", "yaml.v3")).shows(".total", "leave 2,000 B").shows("td.name", "yaml.v3.Parse")
		p.open(url+"#view=table&by=file").doubleClick(p.middleOf("td.name", "mux.go")).shows(".chip", "Focus mux.go").shows(".total", "leave 6,000 B")

		// A box at the window's edge is brought to the middle by the first click.
		p.open(u.web("fan.folded") + "#view=graph").until(`document.querySelector(".node")`)
		box := evaluate[struct {
			Name string
			At   point
		}](p, `[...document.querySelectorAll(".node")].map((e) => [e.textContent.split(":")[0], e.getBoundingClientRect()])
			.map(([name, box]) => ({name, at: [box.left + 5, box.top + 10]})).filter(({at}) => at[0] < innerWidth - 2).sort((a, b) => b.at[0] - a.at[0])[0]`)
		p.doubleClick(box.At)
		opened(box.Name)
	})
}

func TestWebTakesKeysStraightAfterAClick(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		u := inModule(t, "fan.folded", fan(60), "dump.txt", waitingDump)
		const scrolled = `document.querySelector("main .scroller").scrollTop > 300`
		url := u.web("fan.folded")
		p.open(url).click("header a", "Table").shows("td.name", "blade").press(kb.PageDown).until(scrolled)
		p.open(url+"#view=table").click("th a", "Cum").press(kb.PageDown).until(scrolled)
		p.open(url+"#view=table").click("td.name", "blade01").press(kb.PageDown).until(scrolled).press(kb.Enter).shows(".bar h2", "blade01")
		p.click("header a", "Call graph").shows(".node.selected", "blade01").press(kb.Enter).shows(".bar h2", "blade01")
		p.press("2").clickFrame(2, 0.005).shows(".selection", "branch00").press(kb.Enter).shows(".bar h2", "branch00")
		p.open(u.web("dump.txt")).click(".card .own a", "f.go:5").press(kb.Enter).shows(".bar h2", "main.wait")
	})
}

func TestWebOpensADifferenceOnItsGreatestChange(t *testing.T) {
	testenv.Slow(t, "this drives a browser through many steps")
	t.Parallel()
	deep := "main.main;" + strings.Repeat("main.step;", 70) + "main.grew;runtime.mallocgc "
	u, p := inModule(t, "old.folded", fan(30)+deep+"1\nmain.main 5\n", "new.folded", fan(30)+deep+"500\nmain.main 9\n"), newWebPage(t)
	p.open(u.web("new.folded", "--base=old.folded")).press("5").shows(".bar h2", "main.grew")
	p.press("2").until(`document.querySelector(".frames").scrollTop > 500`)
	p.press("3").until(`[...document.querySelectorAll(".node")].filter((e) => e.textContent.includes("mallocgc")).map((e) => e.getBoundingClientRect())
		.some((box) => box.left > 0 && box.right < innerWidth && box.bottom < innerHeight)`)

	u.write("m.go", allocating("m", "", "1"), "m_test.go", benchmarkOf("m", "Idle", ""), "work_test.go", benchmarkOf("m", "Work", "Work()"))
	u.bench()
	u.write("m.go", allocating("m", "", "5000"))
	u.bench()
	// Idle's time is noise, so the order is checked against what was measured.
	want, most := "", 0.0
	for _, row := range u.comparison("compare", "@1", "@2").Rows {
		if change := math.Abs(*row.Value-*row.Base) / max(*row.Value, *row.Base); row.Unit == "ns/op" && change > most {
			want, most = row.Name, change
		}
	}
	p.open(u.web("@2", "--base=@1")).shows(".list-title", "Benchmark"+want)
}

func TestEdgesThroughHiddenFramesAreDotted(t *testing.T) {
	t.Parallel()
	u, p := inModule(t, "a.folded", "main;wrapper;work 9\nmain;other 5\n"), newWebPage(t)
	u.hone("graph", "a.folded", "--hide=wrapper", "--format=dot").says("style=dotted", "style=solid")
	const dotted = `[...document.querySelectorAll(".edge")].filter((e) => getComputedStyle(e.querySelector("path")).strokeDasharray != "none").map((e) => e.textContent.split(":")[0]).join()`
	p.open(u.web("a.folded")+"#view=graph").until(dotted+`== ""`).click(".node", "wrapper").press("H").until(dotted+`== "main → work"`).shows(".legend", "Dotted")
}

func TestSearchesInFilesTotalAsTheTerminalDoes(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		stacks := []string{"main.main;main.wide 900000000"}
		for i := range 500 {
			stacks = append(stacks, fmt.Sprintf("main.main;main.blade%03d;main.tip 17", i))
		}
		u := inModule(t, "a.prof", stacksProfile(t, stacks...))
		picture := func(args ...string) *webPage {
			u.hone(append([]string{"flame", "a.prof", "-o", "flame.svg"}, args...)...)
			return p.open("file://" + filepath.ToSlash(u.dir) + "/flame.svg")
		}
		for search, total := range map[string]string{"blade": "8,500 B (0.0%)", "blade00|wide": "858 MiB (100.0%)", "absent": "0 B (0.0%)"} {
			u.hone("top", "a.prof", "--focus", search).says(strings.Split(total, " (")[0])
			p.open(u.saved("a.prof")+"#view=flame&mode=inverted").press("/", search).shows(".matched", "Matched "+total)
			picture().press("/", search).shows("#status", "Matched: "+total)
		}
		// Without the narrow frames, one function's total is still known.
		picture("--node-fraction=0.01").press("/", "tip").shows("#status", "Matched: 8,500 B").press(kb.Escape, "/", "blade").shows("#status", "at least 17 B")

		// None of these may throw.
		p.must(p.browser.drag(p.middleOf("#frames g", "main.wide"), p.middleOf("#frames g", "main.main"))).doubleClick(p.middleOf("#frames g", "main.wide"))
		picture("--focus=absent").press("/", "a", kb.Escape)
		for _, focus := range []string{"main", "absent"} {
			u.hone("graph", "a.prof", "--focus", focus, "-o", "graph.svg")
			p.open("file://"+filepath.ToSlash(u.dir)+"/graph.svg").doubleClick(point{300, 300}).press("0", "+", kb.Escape).shows("#caption", "Drag to pan")
		}
	})
}
