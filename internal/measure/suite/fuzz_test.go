package suite

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/sys/toolchain"
)

const raceReport = raceRule + `WARNING: DATA RACE
Write at 0x01 by goroutine 7:
  p.f()
      /p/f.go:3 +0x1

Previous atomic read at 0x01 by main goroutine:
  [failed to restore the stack]

Goroutine 7 (running) created at:
  p.TestF()
      /p/f_test.go:9 +0x2
` + raceRule

// FuzzToolOutput covers what hone reads from go: a test's output with the race detector's reports in it, and the compiler's log.
func FuzzToolOutput(f *testing.F) {
	f.Add("=== RUN TestF\n" + raceReport + "--- FAIL: TestF\n")
	f.Add(`{"Action":"run","Package":"p","Test":"TestF"}` + "\n" + `{"Action":"fail","Package":"p","FailedBuild":"p"}`)
	f.Add(`{"file":"/f.go"}{"range":{"start":{"line":1,"character":2}},"code":"escape","message":"x escapes to heap","relatedInformation":[` +
		`{"location":{"uri":"file:///f.go"},"message":"escflow: flow: {heap} ← &x:"},{"message":"escflow: from &x (address-of)"},{"message":"inlineLoc"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		s := &Suite{Go: &toolchain.Go{}, Graph: &toolchain.Graph{}}
		_, _ = s.read(strings.NewReader(text))
		var events bytes.Buffer
		for line := range strings.Lines(text) {
			_ = json.NewEncoder(&events).Encode(event{Action: "output", Package: "p", Test: "TestF", Output: line})
		}
		_ = json.NewEncoder(&events).Encode(event{Action: "fail", Package: "p"})
		if outcome, err := s.read(&events); err != nil || outcome.Passed() {
			t.Fatalf("what a test printed hid its failure: %+v, %v", outcome, err)
		}
		diagnostics, _ := reason.Parse(strings.NewReader(text), strings.TrimSpace)
		for _, d := range diagnostics {
			if len(d.At) == 0 {
				t.Fatalf("%+v has no place", d)
			}
		}
	})
}
