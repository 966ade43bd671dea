package e2e

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/testenv"
)

// checkSVG requires well-formed XML with one script, and returns the text that shows.
func checkSVG(t testing.TB, svg string) string {
	t.Helper()
	var text strings.Builder
	scripts, element := 0, ""
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatalf("%v in:\n%.2000s", err, svg)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if element = token.Name.Local; element == "script" {
				scripts++
			}
		case xml.CharData:
			if element == "text" || element == "title" {
				text.WriteString(string(token) + "\n")
			}
		}
	}
	if scripts != 1 {
		t.Errorf("the picture has %d scripts", scripts)
	}
	return text.String()
}

const awkwardName = `a<b>&"c"'d' ]]></script><script>alert(1)</script>\`

func TestPicturesNeedNoToolsAndShowNamesAsText(t *testing.T) {
	t.Parallel()
	u := inModule(t, "cpu.prof", cpuProfile(t, map[string]int64{
		awkwardName: 50, strings.Repeat("<&\"", 200): 10, "bad\xff\x00\x1b\uffff": 10, "main.Sum[go.shape.struct { A int }]": 30,
	})).with("PATH=")
	for _, view := range []string{"graph", "flame"} {
		u.hone(view, "cpu.prof", "--title", "<Tom & Jerry>", "-o", "picture.svg")
		outcome{TB: t, stdout: checkSVG(t, u.read("picture.svg"))}.says(awkwardName, "<Tom & Jerry>", `bad\ufffd\x00\x1b`, "main.Sum[...]").lacks("go.shape")
		// Namespaces are names, not addresses.
		outcome{TB: t, stdout: strings.ReplaceAll(u.read("picture.svg"), "http://www.w3.org/", "")}.lacks("://")
		u.hone(view, "cpu.prof", "--focus=absent").says("There are no samples.")
	}
	u.hone("graph", "cpu.prof", "-o", "graph.dot")
	drawn := in(t, u.dir).tool(testenv.Tool(t, "dot"), "-Tsvg", "graph.dot")
	outcome{TB: t, stdout: html.UnescapeString(drawn)}.says(`a<b>&"c"'d'`)
}

func TestEveryViewShowsABaseAndNegativeValues(t *testing.T) {
	t.Parallel()
	u := inModule(t, "old.prof", cpuProfile(t, map[string]int64{"main.grew": 10, "main.left": 5}),
		"new.prof", cpuProfile(t, map[string]int64{"main.grew": 20, "main.came": 1}),
		"signed.prof", cpuProfile(t, map[string]int64{"main.grew": 10, "main.left": -5}),
		"old.txt", "goroutine 1 [sleep]:\nmain.f()\n\tf.go:1\n", "new.txt", "goroutine 1 [select]:\nmain.f()\n\tf.go:1\n")
	for _, view := range [][]string{{"top"}, {"list", "e"}, {"peek", "main.main"}, {"traces"}, {"graph"}, {"flame"}} {
		u.hone(append(view, "new.prof", "--base=old.prof")...).says("+100%", "gone", "new")
		u.hone(append(view, "signed.prof")...).says("-5 ns", "10 ns")
	}
	u.hone("list", "left", "new.prof", "--base=old.prof").says("5 ns → 0 ns (gone)")
	u.hone("tags", "new.txt", "--base=old.txt").says("0 1 new select", "1 0 gone sleep")

	svg := u.hone("flame", "new.prof", "--base=old.prof").stdout
	for name, wantRed := range map[string]bool{"grew": true, "came": true, "left": false} {
		fill := regexp.MustCompile(`<title>main\.` + name + `: [^>]*><rect [^>]*fill="#(..)..(..)"`).FindStringSubmatch(svg)
		if fill == nil || fill[1] > fill[2] != wantRed {
			t.Errorf("main.%s is filled %v", name, fill)
		}
	}
}

func TestGraphMarksRecursionInliningAndGaps(t *testing.T) {
	t.Parallel()
	u := inModule(t, "a.folded", "main;walk;walk;leaf 100\nmain;rare1;leaf2 4\nmain;rare2;leaf2 4\nmain;rare3;leaf2 4\n",
		"dump.txt", "goroutine 1 [running]:\nmain.small(...)\n\tf.go:1\nmain.main()\n\tf.go:9 +0x1\n")
	u.hone("graph", "a.folded", "-nodefraction=0.05", "-o", "g.dot")
	for _, edge := range []string{`walk → walk: 100 .*style=solid`, `main → leaf2: 12 .*style=dotted`} {
		if !regexp.MustCompile(edge).MatchString(u.read("g.dot")) {
			t.Errorf("there is no %s in\n%s", edge, u.read("g.dot"))
		}
	}
	// The hot path starts where most cost enters, even at a function that is also called.
	u.stdin = "main;work;leaf 1\nwork;leaf 9\n"
	if svg := u.hone("graph", "-").stdout; !regexp.MustCompile(`"node hot"[^>]*><title>work`).MatchString(svg) || strings.Count(svg, `"node hot"`) != 2 {
		t.Errorf("the hot path is not work and leaf:\n%.3000s", svg)
	}
	u.hone("graph", "dump.txt").says("1 inline")
	u.exits(2, "graph", "a.folded", "--node-fraction=5").says("from 0 to 1")
	u.exits(2, "graph", "a.folded", "-o", "g.png").says("cannot write png")
}

// inBrowser opens each picture in a frame, and runs a function's body on it with its document as d. It returns what they return.
func inBrowser(t *testing.T, picturesAndScripts ...string) []string {
	browser := testenv.Tool(t, "chromium")
	page := `<!DOCTYPE html><meta charset="utf-8"><script>const tests = [];
		const fire = (target, type, init) => target.dispatchEvent(new (type == "wheel" ? WheelEvent : MouseEvent)(type, {bubbles: true, cancelable: true, ...init}));
		onload = () => tests.forEach((test, i) => {
			const out = document.body.appendChild(document.createElement("output"));
			try { out.textContent = test(frames[i].document) } catch (error) { out.textContent = error.stack }
		})</script><body>`
	mux := http.NewServeMux()
	for i := 0; i < len(picturesAndScripts); i += 2 {
		page += fmt.Sprintf(`<iframe src="/%d.svg" width="1400" height="900"></iframe><script>tests.push((d) => {%s})</script>`, i, picturesAndScripts[i+1])
		mux.HandleFunc(fmt.Sprintf("/%d.svg", i), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "image/svg+xml")
			_, _ = io.WriteString(w, picturesAndScripts[i])
		})
	}
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	server := httptest.NewServer(mux)
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// The resolver rule keeps the browser's own traffic from leaving the machine.
	dom, err := exec.CommandContext(ctx, browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir(), "--dump-dom", server.URL).Output()
	var results []string
	for _, match := range regexp.MustCompile(`(?s)<output>(.*?)</output>`).FindAllSubmatch(dom, -1) {
		results = append(results, html.UnescapeString(string(match[1])))
	}
	if err != nil || 2*len(results) != len(picturesAndScripts) {
		t.Fatalf("the browser gave %v and\n%s", err, dom)
	}
	return results
}

func TestPicturesRespondInABrowser(t *testing.T) {
	t.Parallel()
	u := inModule(t, "a.folded", "main;p.(*T).walk;p.(*T).walk;leaf 60\nmain;other;leaf 15\nmain;other 25\n", "b.folded", "main;other 50\n")
	const flame = `const box = (name) => [...d.querySelectorAll("#frames g")].find((g) => g.textContent == name).firstChild;
		const width = (name) => Math.round(100 * box(name).getBBox().width / box("all").getBBox().width);
		const status = () => d.querySelector("#status").textContent;
		const search = (text) => { const input = d.querySelector("input"); input.value = text; input.dispatchEvent(new Event("input")); return status() };
		const upright = () => box("main").getBBox().y < box("all").getBBox().y;`
	results := inBrowser(t,
		u.hone("flame", "a.folded").stdout, flame+`const seen = [width("other"), upright(), search("(*T).walk"), search("lea.|other")];
			fire(box("other"), "click"); seen.push(width("other"), search("leaf"));
			d.querySelector("#reset").click(); d.querySelector("#flip").click(); seen.push(width("other"), upright());
			const other = box("other"); fire(other, "mouseover"); return [...seen, other.parentNode.querySelector("title").textContent].join("|")`,
		u.hone("flame", "a.folded", "--reverse", "--inverted").stdout, flame+`return [width("leaf"), upright()].join("|")`,
		u.hone("flame", "a.folded", "--base=b.folded").stdout, flame+`return search("other")`,
		u.hone("graph", "a.folded").stdout, `const svg = d.documentElement, at = () => d.querySelector("#graph").getCTM(), start = at();
			fire(svg, "pointerdown", {clientX: 10, clientY: 10}); fire(svg, "pointermove", {clientX: 60, clientY: 10, buttons: 1}); fire(svg, "click");
			const moved = Math.round(at().e - start.e);
			fire(svg, "wheel", {deltaY: -200});
			fire([...d.querySelectorAll(".node")].find((n) => n.textContent.startsWith("other")), "click");
			return [moved, at().a > start.a, d.querySelectorAll(".node.faded").length, d.querySelectorAll(".hot").length].join("|")`)
	sameLines(t, "the browser", strings.Join(results, "\n"),
		"40|true|Matched: 60 (60.0%)|Matched: 100 (100.0%)|100|Matched: 75 (75.0%); 37.5% of this frame|40|false|40 (40.0%)  other\n"+
			"75|false\nMatched: 50 → 40 (-20%)\n50|true|1|3")
}

func TestRealPicturesHaveNoOverlapsOrClippedText(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus", "pprof"))
	const faults = `const boxes = [...d.querySelectorAll(".node rect, .label")].map((e) => [e, e.getBBox()]), faults = [];
		boxes.forEach(([e, a], i) => boxes.slice(0, i).forEach(([, b]) => {
			if (a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height) faults.push("overlap " + e.parentNode.firstChild.textContent);
		}));
		const texts = d.querySelectorAll(".node text, #frames text");
		for (const text of texts) {
			const a = text.getBBox(), b = text.parentNode.querySelector("rect").getBBox();
			if (a.x < b.x || a.x + a.width > b.x + b.width) faults.push("clipped " + text.textContent);
		}
		return texts.length > 10 ? faults.join() : "too few labels"`
	var tests []string
	for _, file := range []string{"parca-go-allocs.pb.gz", "pyroscope-rust-cpu.pb.gz", "pyroscope-java-cpu.pb.gz", "parca-go-heap-diff.pb.gz", "pprofutils-go-cpu-uncompressed.pb"} {
		tests = append(tests, u.hone("graph", file).stdout, faults, u.hone("flame", file).stdout, faults)
	}
	for i, result := range inBrowser(t, tests...) {
		if result != "" {
			t.Errorf("picture %d: %s", i, result)
		}
	}
}
