package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/hone/hone/internal/testenv"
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

// webPage is a tab of a real browser. Any warning or error in its console fails the test.
type webPage struct {
	testing.TB
	ctx context.Context

	lock sync.Mutex
	// expected are parts of the messages that the test has provoked.
	expected []string
}

func newWebPage(t testing.TB) *webPage {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(testenv.Tool(t, "chromium")),
		chromedp.DisableGPU, chromedp.WindowSize(1300, 900), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// This keeps the browser's own traffic from leaving the machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	bounded, expire := context.WithTimeout(context.Background(), 20*time.Minute)
	allocator, release := chromedp.NewExecAllocator(bounded, options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	p := &webPage{TB: t, ctx: ctx}
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		release()
		expire()
		watching.Wait()
	})
	p.do()
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			p.lock.Lock()
			if m.Type != "debug" && m.Type != "info" && !slices.ContainsFunc(p.expected, func(part string) bool { return strings.Contains(m.Text, part) }) {
				t.Errorf("the console has a message of type %s: %s %s", m.Type, m.Text, m.URL)
			}
			p.lock.Unlock()
		}
	})
	return p
}

// expect allows the browser's own report of a request that the test makes fail.
func (p *webPage) expect(part string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.expected = append(p.expected, part)
}

func (p *webPage) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.Fatal(err)
	}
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

func evaluate[T any](p *webPage, expression string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%v in: %s", err, expression)
	}
	return value
}

// until waits for the page to be idle, and for an expression to be true.
func (p *webPage) until(condition string) *webPage {
	p.Helper()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		if evaluate[bool](p, `document.querySelector("main")?.ariaBusy == "false" && !!(`+condition+`)`) {
			return p
		} else if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s\nat %.3000s", condition, evaluate[string](p, `location.href + "\n" + document.body.innerText`))
		}
	}
}

// open loads a page afresh, even if only its fragment is new.
func (p *webPage) open(url string) *webPage {
	p.Helper()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
	return p.until("true")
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

// click presses the mouse on the first element that a selector matches and that has some text.
func (p *webPage) click(selector, text string) *webPage {
	p.Helper()
	find := withJSON(`[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
	at := evaluate[[2]float64](p.until(find), `{ const e = `+find+`; e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getBoundingClientRect(); [box.left + box.width / 2, box.top + box.height / 2] }`)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
	return p
}

// framePoint is the middle of a row of the first flame graph, some share of the way across.
func (p *webPage) framePoint(depth int, across float64) (x, y float64) {
	p.Helper()
	const rowHeight = 20
	box := evaluate[[3]float64](p.until(`document.querySelector("canvas")`), `{ const e = document.querySelector("canvas"); e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect(); [box.left, box.top, box.width] }`)
	return box[0] + across*box[2], box[1] + (float64(depth)+0.5)*rowHeight
}

func (p *webPage) clickFrame(depth int, across float64) *webPage {
	p.Helper()
	p.do(chromedp.MouseClickXY(p.framePoint(depth, across)))
	return p
}

func (p *webPage) hoverFrame(depth int, across float64) *webPage {
	p.Helper()
	x, y := p.framePoint(depth, across)
	p.do(chromedp.MouseEvent("mouseMoved", x, y))
	return p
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
			if letter < ' ' || letter > '~' {
				p.do(chromedp.KeyEvent(string(letter)))
				continue
			}
			// KeyEvent would type the letter even where the page has taken it as a command.
			for _, event := range []input.DispatchKeyEventParams{{Type: "keyDown", Key: string(letter), Text: string(letter)}, {Type: "keyUp", Key: string(letter)}} {
				if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, event); err != nil {
					p.Fatal(err)
				}
			}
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
