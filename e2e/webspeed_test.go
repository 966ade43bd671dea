//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/testenv"
)

// painted resolves once a condition holds and the browser has then drawn a frame.
const painted = `new Promise(function poll(done) {
	if (%s) requestAnimationFrame(() => setTimeout(() => done(true))); else setTimeout(poll, 1, done) })`

// firstFlame times a program from its start to its flame graph on screen, in a browser that is already open. It leaves the page up.
func firstFlame(u *user, p *webPage, path, drawn, program string, args ...string) (seconds float64, stop func()) {
	p.must(p.browser.navigate("about:blank"))
	address := freeAddress(u)
	began := time.Now()
	cmd := u.started(program, append([]string{args[0], strings.Replace(args[1], "ADDRESS", address, 1)}, args[2:]...)...)
	await(u, "the server", func() bool { return isOpen(address) })
	p.must(p.browser.navigate("http://" + address + path))
	evaluate[bool](p, fmt.Sprintf(painted, drawn))
	return time.Since(began).Seconds(), func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

// responding records, for the next click or key, the milliseconds to the next frame drawn, and to the one after the server's refinement.
const responding = `window.response = new Promise((done) => addEventListener(%q, async (event) => {
	const since = async (wait) => { await wait; return performance.now() - event.timeStamp };
	const first = await since(` + painted + `);
	done([first, await since(` + painted + `)]) }, {once: true, capture: true})); true`

func response(p *webPage, event, changed string, act func()) (first, refined float64) {
	evaluate[bool](p.until("true"), fmt.Sprintf(responding, event, changed, `document.querySelector("main").ariaBusy == "false"`))
	act()
	times := evaluate[[2]float64](p, "window.response")
	return times[0], times[1]
}

func BenchmarkWebBesidePprof(b *testing.B) {
	file, pprof := testenv.Data(b, "large", "compiler-heap.pb.gz"), testenv.Pprof(b)
	for _, metric := range []string{"inuse_space", "alloc_space"} {
		b.Run(metric, func(b *testing.B) {
			u, p := in(b, b.TempDir()), newWebPage(b)
			figures := map[string][]float64{}
			add := func(name string, value float64) { figures[name] = append(figures[name], value) }
			for b.Loop() {
				seconds, stop := firstFlame(u, p, "/#view=flame", `document.querySelector("main[aria-busy=false] canvas")`,
					honeBinary, "web", "--listen=ADDRESS", "--metric="+metric, file)
				add("hone-s", seconds)
				// The first few frames are nearly as wide as the whole, and the later ones need finer frames.
				for _, depth := range []int{1, 3, 5, 7, 9} {
					zoomed := fmt.Sprintf(`new URLSearchParams(location.hash).get("zoom")?.split(".").length == %d`, depth)
					first, refined := response(p, "click", zoomed, func() { p.clickFrame(depth, 0.01) })
					add("zoom-ms", first)
					add("zoom-refined-ms", refined)
				}
				p.press("0", "/")
				for _, letter := range "ssa.n" {
					first, refined := response(p, "keydown", `document.querySelector(".matched b")`, func() { p.press(string(letter)) })
					add("search-ms", first)
					add("search-exact-ms", refined)
				}
				p.must(p.browser.navigate("about:blank"))
				stop()

				seconds, stop = firstFlame(u, p, "/ui/flamegraph", `document.querySelector(".boxbg")`,
					pprof, "-no_browser", "-http=ADDRESS", "-symbolize=none", "-sample_index="+metric, file)
				add("peer-s", seconds)
				p.must(p.browser.navigate("about:blank"))
				stop()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(figures["peer-s"])/median(figures["hone-s"]), "times-sooner")
			for name, values := range figures {
				if b.ReportMetric(median(values), name); strings.HasSuffix(name, "-ms") {
					b.ReportMetric(slices.Max(values), "worst-"+name)
				}
			}
		})
	}
}
