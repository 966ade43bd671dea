package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

func TestABriefFitsAndCountsWhatItLeaves(t *testing.T) {
	for _, targets := range []int{1, 4, 300} {
		for _, text := range []string{"A cause.", strings.Repeat("é\x00\"", 5000)} {
			const each = 40
			report := &finding.Report{Warnings: slices.Repeat([]string{text}, 20)}
			for i := range targets {
				target := finding.Target{Name: fmt.Sprint("B", i, text), Package: text, Per: run.PerOp, Status: run.StatusOK, Warnings: report.Warnings, Hollow: text, Waiting: text}
				for j := range each {
					// Only the last target has a first finding of its own.
					key := fmt.Sprint(j, i == targets-1)
					target.Findings = append(target.Findings, finding.Finding{Key: key, Kind: finding.Escape, File: text, Function: text, Source: text, Cause: text, Advice: text, CPUShare: new(1.0 / each)})
				}
				report.Targets = append(report.Targets, target)
			}
			b, shown := NewBrief(report, 10), 0
			for _, target := range b.Targets {
				shown += len(target.Findings)
			}
			if size := sizeOf(b); size >= 8000 || shown == 0 || shown+b.FindingsLeft != targets*each || len(b.Targets)+b.TargetsLeft != targets {
				t.Fatalf("%d targets of %d bytes a text: %d bytes, with %d findings and %d left, %d targets and %d left", targets, len(text), size, shown, b.FindingsLeft, len(b.Targets), b.TargetsLeft)
			}
			if last := b.Targets[len(b.Targets)-1]; len(text) < 100 && last.Findings[0].Key != "0 true" {
				t.Errorf("of %d targets, the one with news is left out for %s", targets, last.Name)
			}
		}
	}
}
