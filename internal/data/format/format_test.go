package format_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/model/profile"
	_ "github.com/hone/hone/internal/testenv/randomprofile" // for its seed
)

// samples are small files of each text format, with what they hold.
var samples = map[string]struct{ text, want string }{
	"folded": {"BMain;é x;leaf 2.5\nBMain 1e1\n", "[leaf é x BMain] 2.5; [BMain] 10; "},
	"perf": {"my app 2 10/11 [001] 5.25: 7 cycles:u:\n\tff01 sys_read+0x4 ([kernel.kallsyms])\n\t 4a0 main.(*T).M (/bin/app)\n\n" +
		"my app 2 10/11 [001] 5.26: 3 cycles:u:\n\t 4b0 f(int, char) (/bin/app (deleted))\n", "[sys_read main.(*T).M my_app_2] 7; [f my_app_2] 3; "},
	"dump": {"goroutine 1 gp=0xc0 m=nil [select, 3 minutes]:\nmain.(*T).M({0x1, 0x2})\n\t/a b/f.go:3 +0x1d\n...7 frames elided...\nmain.main()\n\t/f.go:9 +0x2\n\n" +
		"goroutine 2 [sleep]:\nmain.g(...)\n\t/f.go:5\ncreated by main.main in goroutine 1\n\t/f.go:8 +0x3\n", "[main.(*T).M main.main] 1; [main.g] 1; "},
	"counts": {"goroutine profile: total 3\n3 @ 0x11 0x21 0x31\n# labels: {\"k\":\"v\"}\n#\t0x10\tmain.f+0x1\t/f.go:3\n#\t0x20\tmain.main+0x1\t/f.go:9\n", "[main.f main.main] 3; "},
	"heap":   {"heap profile: 1: 64 [2: 128] @ heap/2\n1: 64 [2: 128] @ 0x11 0x21\n#\t0x10\tmain.f+0x1\t/f.go:3\n", "[main.f] 64; "},
	"raw": {"PeriodType: cpu nanoseconds\nPeriod: 1\nSamples:\ncpu/nanoseconds\n   5: 1 \n                k:[v]\nLocations\n     1: 0x10 M=1 main.f /a b/f.go:3:0 s=1\n" +
		"             main.main /f.go:9:0 s=8\nMappings\n1: 0x0/0x0/0x0 /bin/app  [FN]\n", "[main.f main.main] 5; "},
}

func describe(text string) (string, error) {
	p, err := format.Read(strings.NewReader(text), format.DefaultLimit)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	last := len(p.Metrics) - 1
	for s, value := range p.Values[last] {
		var names []string
		for _, call := range p.AppendCalls(nil, s) {
			names = append(names, call.Function)
		}
		fmt.Fprintf(&all, "%v %v; ", names, p.Metrics[last].Scale(value))
	}
	return all.String() + strings.Join(p.Warnings, "; "), nil
}

func TestTextReadsTheSameHoweverItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, sample := range samples {
		crlf := strings.ReplaceAll(sample.text, "\n", "\r\n")
		for form, text := range map[string]string{
			"as it is": sample.text, "CRLF": crlf, "CR": strings.ReplaceAll(sample.text, "\n", "\r"), "BOM": "\uFEFF" + sample.text, "UTF-16LE": utf16(unicode.LittleEndian, crlf), "UTF-16BE": utf16(unicode.BigEndian, sample.text),
			"blank lines": "\n" + strings.ReplaceAll(sample.text, "\n", "\n \n"), "no final newline": strings.TrimRight(sample.text, "\n"),
		} {
			if got, err := describe(text); got != sample.want {
				t.Errorf("%s, %s: got %q, %v", name, form, got, err)
			}
		}
		if got, err := describe("Fetching the profile\n" + sample.text); !strings.HasPrefix(got, sample.want+"skipped 1 line") {
			t.Errorf("%s, after a stray line: got %q, %v", name, got, err)
		}
	}
}

func TestTextThatIsNoProfileIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"\n \n": "empty", "Dear all,\nsee page 3\nThanks\n": "not folded stacks", "BenchmarkX-2 100 5 ns/op\n": "hone compare",
		"a;b 1e300\n": "too large", strings.Repeat("a;", profile.MaxStackDepth) + "a 1\n": "100000 frames",
		"Period: 1\nSamples:\ncpu/ns\n 1: 1\n": "cut short", "heap profile: nonsense\n": "damaged",
	} {
		if _, err := describe(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.30q: err = %v, want %q", text, err, cause)
		}
	}
	if got, _ := describe("goroutine profile: total 3\n1 @ 0x11\n"); !strings.Contains(got, "cut short") {
		t.Errorf("got %q", got)
	}
}

func TestDamagedTextIsRefusedOrSafeToUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range []string{"folded", "perf", "dump", "counts", "heap", "raw"} {
			for range 5 {
				text := samples[name].text
				from := rapid.IntRange(0, len(text)).Draw(t, "from")
				to := rapid.IntRange(from, min(from+12, len(text))).Draw(t, "to")
				text = text[:from] + rapid.StringOfN(rapid.RuneFrom([]rune("\n\t :;()[]#@-09x")), 0, 3, 3).Draw(t, "patch") + text[to:]
				if p, err := format.Read(strings.NewReader(text), format.DefaultLimit); err == nil {
					if _, err := view.NewPicture(p, nil, profile.Query{}); err != nil {
						t.Fatalf("%q was accepted, but cannot be shown: %v", text, err)
					}
				}
			}
		}
	})
}
