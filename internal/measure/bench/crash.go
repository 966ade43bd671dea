package bench

import (
	"path/filepath"
	"regexp"
	"strings"
)

const mostCrashLines = 24

// describeExit picks the useful part of what a test binary printed before it died.
func describeExit(output string, exitErr error, dir, pkg string) string {
	starts := regexp.MustCompile(`(?m)^(panic|fatal error): `).FindAllStringIndex(output, -1)
	if starts == nil {
		how := "The test binary exited before the benchmark ended."
		if exitErr != nil {
			how = "The test binary ended with " + exitErr.Error() + "."
		}
		lines := strings.Split(strings.TrimSpace(output), "\n")
		return strings.TrimSpace(how + "\n" + strings.Join(lines[max(len(lines)-mostCrashLines, 0):], "\n"))
	}
	report := output[starts[len(starts)-1][0]:]
	message, _, _ := strings.Cut(report, "\n\n")
	stacks := stuckGoroutines(report, dir, pkg)
	if stacks == "" {
		return firstLines(report)
	}
	return firstLines(message) + "\n" + stacks
}

// stuckGoroutines returns the first goroutines of a dump that run the package's code,
// without the frames of the runtime and the test harness.
func stuckGoroutines(dump, dir, pkg string) string {
	frame := regexp.MustCompile(`(?m)^(\S.*)\(.*\)\n\t(.+:\d+)`)
	var stacks []string
	for block := range strings.SplitSeq(dump, "\n\n") {
		ours := strings.Contains(block, filepath.ToSlash(dir)+"/") || strings.Contains(block, "\t"+pkg+"/")
		if !strings.HasPrefix(block, "goroutine ") || !ours || strings.Contains(block, "testing.honeBenchmark(") || len(stacks) == 2 {
			continue
		}
		header, _, _ := strings.Cut(block, "\n")
		stack := regexp.MustCompile(` gp=.*? \[`).ReplaceAllString(header, " [")
		for _, match := range frame.FindAllStringSubmatch(block, -1) {
			if !strings.HasPrefix(match[1], "runtime.") && !strings.HasPrefix(match[1], "testing.") && match[1] != "panic" {
				stack += "\n  " + match[1] + "  " + strings.TrimPrefix(match[2], filepath.ToSlash(dir)+"/")
			}
		}
		stacks = append(stacks, firstLines(stack))
	}
	return strings.Join(stacks, "\n")
}

func firstLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > mostCrashLines {
		lines = append(lines[:mostCrashLines], "…")
	}
	return strings.Join(lines, "\n")
}

// dedent removes the indentation that package testing gives to log lines.
func dedent(output string) string {
	return firstLines(strings.ReplaceAll("\n"+output, "\n    ", "\n"))
}
