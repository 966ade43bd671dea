package e2e

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// served starts a program that serves until the test ends, and returns the first URL that it prints.
func (u *user) served(program string, args ...string) (url string, cmd *exec.Cmd) {
	u.Helper()
	cmd = u.command(program, args...)
	cmd.Stderr = nil
	messages, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		u.Fatalf("%s did not start: %v", program, err)
	}
	u.Cleanup(func() { _ = cmd.Wait() })
	said := ""
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if said += lines.Text(); strings.HasPrefix(lines.Text(), "Serving") {
			return regexp.MustCompile(`http://\S+`).FindString(lines.Text()), cmd
		}
	}
	u.Fatalf("%v did not serve: %s", args, said)
	return "", nil
}

func (u *user) web(args ...string) string {
	u.Helper()
	url, _ := u.served(honeBinary, append([]string{"web"}, args...)...)
	return url
}

// point is across and down the window.
type point [2]float64

// betweenClicks lets the page react to the first click of a pair, as it would to a hand's.
const betweenClicks = 150 * time.Millisecond

// browser is one tab, with a mouse and a keyboard.
type browser interface {
	navigate(url string) error
	evaluate(script string) (json.RawMessage, error)
	resize(width, height int) error
	hover(at point) error
	click(at point, times int) error
	drag(from, to point) error
	// key takes a letter, or one of package kb's keys.
	key(letter rune) error
	// pick gives files to the page's file chooser.
	pick(files []string) error
}

// webPage is a tab of a real browser. Any warning or error in its console fails the test.
type webPage struct {
	testing.TB
	browser browser

	lock sync.Mutex
	// expected are parts of the messages that the test has provoked.
	expected []string
}

func newWebPage(t testing.TB) *webPage { return webPageIn(t, startChromium) }

func webPageIn(t testing.TB, start func(testing.TB, func(string)) browser) *webPage {
	t.Helper()
	p := &webPage{TB: t}
	p.browser = start(t, func(message string) {
		p.lock.Lock()
		defer p.lock.Unlock()
		// Servers end with the test, while the page may still be asking.
		if t.Context().Err() == nil && !slices.ContainsFunc(p.expected, func(part string) bool { return strings.Contains(message, part) }) {
			t.Errorf("the console says: %s", message)
		}
	})
	return p
}

func eachBrowser(t *testing.T, test func(t *testing.T, p *webPage)) {
	t.Parallel()
	t.Run("chromium", func(t *testing.T) { test(t, newWebPage(t)) })
	t.Run("firefox", func(t *testing.T) { test(t, webPageIn(t, startFirefox)) })
}

// expect allows the browser's own report of a request that the test makes fail.
func (p *webPage) expect(part string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.expected = append(p.expected, part)
}

func (p *webPage) must(err error) *webPage {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
	return p
}

// withJSON fills in an expression's %s with values as JSON.
func withJSON(expression string, values ...any) string {
	parts := strings.Split(expression, "%s")
	for i, value := range values {
		encoded, _ := json.Marshal(value)
		parts[i] += string(encoded)
	}
	return strings.Join(parts, "")
}

func evaluate[T any](p *webPage, expression string) (value T) {
	p.Helper()
	encoded, err := p.browser.evaluate(expression)
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	if err != nil {
		p.Fatalf("%v in: %s", err, expression)
	}
	return value
}

// until waits for the page to be idle, as a picture always is, and for an expression to be true.
func (p *webPage) until(condition string) *webPage {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		if evaluate[bool](p, `(document.querySelector("main")?.ariaBusy == "false" || !!document.rootElement) && !!(`+condition+`)`) {
			return p
		} else if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s\nat %.3000s", condition, evaluate[string](p, `location.href + "\n" + document.body?.innerText`))
		}
	}
}

// open loads a page afresh, even if only its fragment is new.
func (p *webPage) open(url string) *webPage {
	p.Helper()
	return p.must(p.browser.navigate("about:blank")).must(p.browser.navigate(url)).until("true")
}

const textsOf = `[...document.querySelectorAll(%s)].filter((e) => e.checkVisibility()).map((e) => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim())`

// texts returns the text of each visible element that a selector matches.
func (p *webPage) texts(selector string) []string {
	p.Helper()
	return evaluate[[]string](p.until("true"), withJSON(textsOf, selector))
}

// shows waits for phrases in the elements that a selector matches.
func (p *webPage) shows(selector string, phrases ...string) *webPage {
	p.Helper()
	return p.until(withJSON(`%s.every((phrase) => `+textsOf+`.join("\n").includes(phrase))`, phrases, selector))
}

func (p *webPage) lacks(selector string) *webPage {
	p.Helper()
	return p.until(withJSON(textsOf+`.length == 0`, selector))
}

// middleOf finds the first element that a selector matches and that has some text.
func (p *webPage) middleOf(selector, text string) point {
	p.Helper()
	find := withJSON(`[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
	return evaluate[point](p.until(find), `{ const e = `+find+`; e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getBoundingClientRect(); [box.left + box.width / 2, box.top + box.height / 2] }`)
}

func (p *webPage) click(selector, text string) *webPage {
	p.Helper()
	return p.must(p.browser.click(p.middleOf(selector, text), 1))
}

func (p *webPage) doubleClick(at point) *webPage {
	p.Helper()
	return p.must(p.browser.click(at, 2))
}

// framePoint is the middle of a row of the first flame graph, some share of the way across. A negative depth counts from the bottom.
func (p *webPage) framePoint(depth int, across float64) point {
	p.Helper()
	const rowHeight = 20
	box := evaluate[[4]float64](p.until(`document.querySelector("canvas")`), `{ const e = document.querySelector("canvas"); e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect(); [box.left, box.top, box.width, box.bottom] }`)
	if depth < 0 {
		box[1] = box[3]
	}
	return point{box[0] + across*box[2], box[1] + (float64(depth)+0.5)*rowHeight}
}

func (p *webPage) clickFrame(depth int, across float64) *webPage {
	p.Helper()
	return p.must(p.browser.click(p.framePoint(depth, across), 1))
}

func (p *webPage) hoverFrame(depth int, across float64) *webPage {
	p.Helper()
	return p.must(p.browser.hover(p.framePoint(depth, across)))
}

// frameColour returns the red, green and blue of a point in the flame graph.
func (p *webPage) frameColour(depth int, across float64) [3]float64 {
	p.Helper()
	// Reading the page's own canvas again and again would draw a warning.
	return evaluate[[3]float64](p.until(`document.querySelector("canvas")`), withJSON(`{ const canvas = document.querySelector("canvas"), pen = new OffscreenCanvas(1, 1).getContext("2d");
		pen.drawImage(canvas, -Math.round(%s * canvas.width), -(%s * 20 + 3)); [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3) }`, across, depth))
}

func (p *webPage) press(keys ...string) *webPage {
	p.Helper()
	for _, key := range keys {
		p.until("true")
		for _, letter := range key {
			p.must(p.browser.key(letter))
		}
	}
	return p
}

// choose picks from a menu, by the start of the option's text.
func (p *webPage) choose(menu, option string) *webPage {
	p.Helper()
	find := withJSON(`[...document.querySelector('select[data-key="' + %s + '"]')?.options ?? []].find((o) => o.text.startsWith(%s))`, menu, option)
	evaluate[bool](p.until(find), `{ const o = `+find+`; o.selected = true; o.closest("select").dispatchEvent(new Event("change")) }`)
	return p
}

func (p *webPage) back() *webPage {
	p.Helper()
	evaluate[bool](p.until("true"), `new Promise((done) => { addEventListener("popstate", () => done(true), {once: true}); history.back() })`)
	return p
}

func (p *webPage) url() string { return evaluate[string](p.until("true"), "location.href") }
