package e2e

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/hone/hone/internal/testenv"
)

// chromium is a browser that is driven through the DevTools protocol.
type chromium struct{ ctx context.Context }

func startChromium(t testing.TB, complain func(message string)) browser {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(testenv.Tool(t, "chromium")),
		chromedp.DisableGPU, chromedp.WindowSize(1300, 900), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// This keeps the browser's own traffic from leaving the machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	bounded, expire := context.WithTimeout(context.Background(), 20*time.Minute)
	allocator, release := chromedp.NewExecAllocator(bounded, options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		release()
		expire()
		watching.Wait()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Type != "debug" && m.Type != "info" {
				complain(m.Text + " " + m.URL)
			}
		}
	})
	return chromium{ctx}
}

func (c chromium) navigate(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }

func (c chromium) evaluate(script string) (json.RawMessage, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[json.RawMessage](script, chromedp.EvalAwaitPromise))
}

func (c chromium) resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromium) hover(at point) error {
	return chromedp.Do(c.ctx, chromedp.MouseEvent("mouseMoved", at[0], at[1]))
}

func (c chromium) click(at point, times int) error {
	err := c.hover(at)
	for i := 1; i <= times && err == nil; i++ {
		if i > 1 {
			time.Sleep(betweenClicks)
		}
		err = chromedp.Do(c.ctx, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(i)))
	}
	return err
}

func (c chromium) drag(from, to point) error {
	return chromedp.Do(c.ctx, chromedp.DragAndDropXY(from[0], from[1], to[0], to[1]))
}

func (c chromium) key(letter rune) error {
	if letter < ' ' || letter > '~' {
		return chromedp.Do(c.ctx, chromedp.KeyEvent(string(letter)))
	}
	// KeyEvent would type the letter even where the page has taken it as a command.
	for _, event := range []input.DispatchKeyEventParams{{Type: "keyDown", Key: string(letter), Text: string(letter)}, {Type: "keyUp", Key: string(letter)}} {
		if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, event); err != nil {
			return err
		}
	}
	return nil
}

func (c chromium) pick(files []string) error {
	return chromedp.Do(c.ctx, chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), files))
}

// drop drags files or folders onto the page, which WebDriver has no way to do.
func (p *webPage) drop(files ...string) *webPage {
	p.Helper()
	// A drop on an element that is being replaced reaches no listener.
	p.until("true")
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: files, DragOperationsMask: 1}
		_, err := chromedp.Call(p.browser.(chromium).ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 200, Y: 300, Data: data})
		p.must(err)
	}
	return p
}
