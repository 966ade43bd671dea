package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/format/benchtext"
)

// logs are the ways in which a log dresses its line number n.
var logs = map[string]func(n int, line string) string{
	"indented":   func(_ int, line string) string { return "    " + line },
	"no indents": func(_ int, line string) string { return strings.TrimSpace(line) },
	"spaces":     func(_ int, line string) string { return strings.ReplaceAll(line, "\t", "\u00a0   ") },
	"quoted":     func(_ int, line string) string { return "> " + line },
	"coloured":   func(_ int, line string) string { return "\x1b[1;31m" + line + "\x1b[0m\x1b[K" },
	"compose":    func(_ int, line string) string { return "\x1b[36mweb-1  | \x1b[0m" + line },
	"actions": func(n int, line string) string {
		return fmt.Sprintf("Benchmarks\tRun go test\t2026-03-10T14:59:%02d.%dZ %s", n, n*997, line)
	},
	"kubelet": func(n int, line string) string {
		return fmt.Sprintf("[pod/web-7f9c/app] 2026-03-10T14:00:%02d+01:00 stderr F %s", n, line)
	},
	"journal": func(n int, line string) string { return fmt.Sprintf("Mar %2d 23:59:59 host app[812]: %s", 8+n, line) },
	"uptime":  func(n int, line string) string { return fmt.Sprintf("[%6.2f] %s", float64(n*n*n), line) },
}

func logged(text string, dress func(int, string) string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for n := range lines {
		lines[n] = dress(n, lines[n])
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestGoProfilesReadTheSameFromALog(t *testing.T) {
	for log, dress := range logs {
		for _, name := range []string{"dump", "counts", "heap"} {
			if got, err := describe(logged(samples[name].text, dress)); got != samples[name].want {
				t.Errorf("%s, %s: got %q, %v", name, log, got, err)
			}
		}
	}
	dump := samples["dump"]
	for form, text := range map[string]string{"one entry": "2026/03/10 14:00:00 stuck: " + dump.text, "syslog": strings.ReplaceAll(dump.text, "\t", "#011")} {
		if got, err := describe(text); got != dump.want {
			t.Errorf("%s: got %q, %v", form, got, err)
		}
	}
}

func TestWritersThatShareALogAreUntangled(t *testing.T) {
	text := logged(samples["dump"].text, func(n int, line string) string {
		return fmt.Sprintf("web-1 | 14:00:%02d %s\ndb-1  | ready on 10.0.0.1:5432 (primary)\nweb-2 | 14:00:%02[1]d %[2]s", n, line)
	})
	if got, err := describe(text); !strings.HasPrefix(got, "[main.(*T).M main.main] 2; [main.g] 2; skipped 12 lines") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTextTellsWhatTheHiddenFramesWaitFor(t *testing.T) {
	const frame = "\nmain.f()\n\t/f.go:3 +0x1\n"
	for text, want := range map[string]string{
		"goroutine 1 [chan send, 3 minutes]:" + frame:                                    "runtime.chansend",
		"goroutine 1 [chan receive (nil chan)]:" + frame:                                 "runtime.chanrecv",
		"goroutine 1 [select, locked to thread]:" + frame:                                "runtime.selectgo",
		"goroutine 1 [runnable]:" + frame:                                                "",
		"goroutine profile: total 1\n1 @ 0x11 0x21 0x31\n#\t0x30\tmain.f+0x1\t/f.go:3\n": "runtime.gopark",
		"goroutine profile: total 1\n1 @ 0x31 0x41\n#\t0x30\tmain.f+0x1\t/f.go:3\n":      "",
	} {
		p, err := format.Read(strings.NewReader(text), format.DefaultLimit)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.WaitFunction(0); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func describeResults(t *testing.T, text string) string {
	file, err := benchtext.Read(strings.NewReader(text), "results")
	var all strings.Builder
	if err != nil || benchtext.WriteResults(&all, file.Results) != nil {
		t.Fatal(err)
	}
	return strings.Join(append(strings.Fields(all.String()), file.Warnings...), " ")
}

func TestBenchmarkResultsReadTheSameFromALog(t *testing.T) {
	const want = "goos: linux pkg: m BenchmarkA-2 100 5 ns/op NaN ratio BenchmarkB/n=1-2 7 1.5 ns/op +Inf x"
	for _, text := range []string{
		"goos: linux\npkg: m\nBenchmarkA-2 \t 100\t 5 ns/op\t NaN ratio\n\nBenchmarkB/n=1-2 \thello\n 7\t 1.5 ns/op\t +Inf x\nPASS\n",
		`{"Action":"output","Package":"m","Output":"goos: linux\npkg: m\nBenchmarkA-2 \t"}` + "\n" +
			`{"Action":"output","Package":"m","Output":"100 5 ns/op NaN ratio\nBenchmarkB/n=1-2 7 1.5 ns/op +Inf x\n"}`,
	} {
		for log, dress := range logs {
			if got := describeResults(t, logged(text, dress)); got != want {
				t.Errorf("%s: got %q", log, got)
			}
		}
	}
	if got := describeResults(t, "BenchmarkA 1 5 ns/op\n# BenchmarkA 1 9 ns/op\n"); got != "BenchmarkA 1 5 ns/op" {
		t.Errorf("with a comment: got %q", got)
	}
	if got := describeResults(t, "job-1 | BenchmarkA 1 5 ns/op\njob-2 | BenchmarkA 1 9 ns/op\n"); !strings.Contains(got, "2 different prefixes") {
		t.Errorf("with two writers: got %q", got)
	}
}
