package e2e

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/hone/hone/internal/testenv"
)

// firefox is a browser that is driven through WebDriver BiDi, which it speaks with no driver.
type firefox struct {
	ctx     context.Context
	socket  *websocket.Conn
	replies chan bidiMessage
	lastID  int
	tab     string
}

type object = map[string]any

// bidiMessage is a reply, an error or an event.
type bidiMessage struct {
	Type, Message string
	Result        json.RawMessage
	Params        struct{ Level, Text string }
}

// With no names to resolve, the browser's own traffic cannot leave the machine.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("general.smoothScroll", false);
`

func startFirefox(t testing.TB, complain func(message string)) browser {
	t.Helper()
	testenv.Slow(t, "it repeats a test in Firefox")
	home := testenv.WriteFiles(t, t.TempDir(), "user.js", firefoxPreferences)
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, testenv.Tool(t, "firefox-esr"), "--headless", "--no-remote", "--profile", home, "--remote-debugging-port=0", "about:blank")
	cmd.Env = append(cmd.Environ(), "HOME="+home)
	messages, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatalf("Firefox did not start: %v", err)
	}
	f := &firefox{ctx: ctx, replies: make(chan bidiMessage, 1)}
	var reading sync.WaitGroup
	t.Cleanup(func() {
		// Once it is asked to close, it stops writing to its profile before that is removed.
		if f.tab == "" || f.call("browser.close", object{}, nil) != nil {
			cancel()
		}
		_ = cmd.Wait()
		cancel()
		reading.Wait()
	})
	said, address := "", ""
	for lines := bufio.NewScanner(messages); address == "" && lines.Scan(); said += lines.Text() {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	reading.Go(func() { _, _ = io.Copy(io.Discard, messages) })
	if f.socket, _, err = websocket.Dial(ctx, address+"/session", nil); err != nil { //nolint:bodyclose // Dial says not to.
		t.Fatalf("%v, after Firefox said: %s", err, said)
	}
	f.socket.SetReadLimit(-1)
	reading.Go(func() { f.listen(complain) })
	if err := f.begin(); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *firefox) listen(complain func(message string)) {
	defer close(f.replies)
	for {
		var m bidiMessage
		if wsjson.Read(f.ctx, f.socket, &m) != nil {
			return
		}
		if m.Type != "event" {
			f.replies <- m
		} else if m.Params.Level == "warn" || m.Params.Level == "error" {
			complain(m.Params.Text)
		}
	}
}

func (f *firefox) begin() error {
	var tree struct{ Contexts []struct{ Context string } }
	if err := f.call("session.new", object{"capabilities": object{}}, nil); err != nil {
		return err
	}
	if err := f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil); err != nil {
		return err
	}
	if err := f.call("browsingContext.getTree", object{}, &tree); err != nil {
		return err
	}
	f.tab = tree.Contexts[0].Context
	return f.resize(1300, 800)
}

// call sends one command at a time, so the next reply is its own.
func (f *firefox) call(method string, params object, result any) error {
	f.lastID++
	if err := wsjson.Write(f.ctx, f.socket, object{"id": f.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	switch reply := <-f.replies; {
	case reply.Type != "success":
		return fmt.Errorf("%s failed: %s", method, reply.Message)
	case result != nil:
		return json.Unmarshal(reply.Result, result)
	}
	return nil
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

// remoteValue is a primitive, or a reference to something in the page.
type remoteValue struct {
	Value            any
	Handle, SharedID string
}

func (f *firefox) script(method string, params object) (remoteValue, error) {
	var outcome struct {
		Result           remoteValue
		ExceptionDetails *struct{ Text string }
	}
	params["target"], params["awaitPromise"] = object{"context": f.tab}, true
	err := f.call(method, params, &outcome)
	if outcome.ExceptionDetails != nil {
		err = fmt.Errorf("the script threw %s", outcome.ExceptionDetails.Text)
	}
	return outcome.Result, err
}

func (f *firefox) evaluate(script string) (json.RawMessage, error) {
	result, err := f.script("script.evaluate", object{"expression": script, "resultOwnership": "root"})
	if err != nil {
		return nil, err
	} else if result.Handle == "" {
		return json.Marshal(result.Value)
	}
	// The protocol has its own notation for arrays and objects.
	result, err = f.script("script.callFunction", object{"functionDeclaration": "(value) => JSON.stringify(value)", "arguments": []object{{"handle": result.Handle}}})
	return fmt.Append(nil, result.Value), err
}

func (f *firefox) resize(width, height int) error {
	return f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": width, "height": height}}, nil)
}

func (f *firefox) perform(device string, actions ...object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func moveTo(at point) object { return object{"type": "pointerMove", "x": at[0], "y": at[1]} }

var pointerDown, pointerUp = object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}

func (f *firefox) hover(at point) error { return f.perform("pointer", moveTo(at)) }

func (f *firefox) click(at point, times int) error {
	actions := []object{moveTo(at), pointerDown, pointerUp}
	// Firefox counts clicks by the clock, so on a busy machine a pause could part them.
	for range times - 1 {
		actions = append(actions, pointerDown, pointerUp)
	}
	return f.perform("pointer", actions...)
}

func (f *firefox) drag(from, to point) error {
	return f.perform("pointer", moveTo(from), pointerDown, moveTo(to), pointerUp)
}

var webDriverKeys = map[string]string{
	kb.Enter: "\ue006", kb.Escape: "\ue00c", kb.PageDown: "\ue00f", kb.ArrowLeft: "\ue012", kb.ArrowUp: "\ue013", kb.ArrowRight: "\ue014", kb.ArrowDown: "\ue015",
}

func (f *firefox) key(letter rune) error {
	value := cmp.Or(webDriverKeys[string(letter)], string(letter))
	return f.perform("key", object{"type": "keyDown", "value": value}, object{"type": "keyUp", "value": value})
}

func (f *firefox) pick(files []string) error {
	picker, err := f.script("script.evaluate", object{"expression": `document.querySelector("input[type=file]")`})
	if err != nil {
		return err
	}
	return f.call("input.setFiles", object{"context": f.tab, "element": object{"sharedId": picker.SharedID}, "files": files}, nil)
}
