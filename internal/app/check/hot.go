package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// hotRun returns the newest run with a profile that passes through these packages, or nil.
func (c *checker) hotRun() (*store.Run, error) {
	if c.Hot != "" {
		return c.Loader.OpenRun(c.Hot)
	}
	runs, err := store.Locate(c.Dir)
	if err != nil {
		return nil, err
	}
	numbers, err := runs.Numbers()
	for _, number := range slices.Backward(numbers) {
		// A run that cannot be read is no reason not to run the tests.
		if r, err := runs.Load(number); err == nil && c.passesThrough(r) {
			return r, nil
		}
	}
	return nil, err
}

func (c *checker) passesThrough(r *store.Run) bool {
	last := len(r.Variants) - 1
	if !slices.ContainsFunc(r.Targets, func(t run.Target) bool { return t.Variant == last && len(t.Profiles) > 0 }) {
		return false
	}
	for file := range r.Variants[last].Sources {
		if p := c.Suite.Graph.PackageOf(file); p != nil && slices.ContainsFunc(c.Suite.Graph.Roots, func(root *toolchain.Package) bool { return root.Dir == p.Dir }) {
			return true
		}
	}
	return false
}

// isHot takes a line with a hundredth of the CPU time, a twentieth of the allocation, or any wait worth a finding.
func isHot(line, total finding.Finding) bool {
	const leastCPU, leastAllocation = 0.01, 0.05
	return finding.Value(line.CPUShare) >= leastCPU || line.WaitNS != nil ||
		finding.Value(line.Allocs) >= 0.01 && finding.Value(line.Bytes) >= leastAllocation*finding.Value(total.Bytes)
}

func (c *checker) findHotUntested(ctx context.Context, r *store.Run, coverage suite.Coverage) error {
	c.Progress("reading "+r.Ref(), 0)
	report, err := diagnose.Request{Loader: c.Loader}.Run(ctx, r)
	if err != nil {
		return err
	}
	var hot []HotLine
	for _, target := range report.Targets {
		total := finding.Sum(target.Findings)
		for _, f := range finding.ByLine(target.Findings) {
			isNewest := len(r.Variants) == 1 || target.Variant == r.Variants[len(r.Variants)-1].Label
			if isNewest && coverage[f.Path] != nil && isHot(f, total) {
				hot = append(hot, HotLine{Place{f.File, f.Line, f.Function, f.Source, f.Path}, target.Name, f.Kind, f.CPUShare})
			}
		}
	}
	slices.SortStableFunc(hot, func(a, b HotLine) int { return cmp.Compare(finding.Value(b.CPUShare), finding.Value(a.CPUShare)) })
	seen, edited := map[Place]bool{}, 0
	for _, line := range hot {
		if seen[line.Place] {
			continue
		}
		seen[line.Place] = true
		then, _ := r.Source(line.Path)
		if line.Line = lineNow(source.NewFile(line.Path, then), c.read(line.Path), line.Line); line.Line == 0 {
			edited++
			continue
		}
		c.HotLines++
		if reached, counted := coverage.Reaches(line.Path, line.Line); counted && !reached {
			line.File = c.shorten(line.Path)
			c.HotUntested = append(c.HotUntested, line)
		}
	}
	if c.HotRun = new(r.Ref()); edited > 0 {
		c.warn("Edits since %s have changed %s, which could not be checked. Measure again to include them.", r.Ref(), units.Count(float64(edited), "hot line"))
	}
	return nil
}

// lineNow returns where a line of an earlier version stands now, or 0 if it is gone. Of the
// lines with its text it takes the one whose neighbours agree longest, if there is just one.
func lineNow(then, now *source.File, line int) (found int) {
	text := func(f *source.File, number int) string { return strings.TrimSpace(f.Line(number)) }
	if string(then.Content) == string(now.Content) {
		return line
	}
	best, lines := 0, strings.Count(string(now.Content), "\n")+1
	for candidate := 1; candidate <= lines && text(then, line) != ""; candidate++ {
		agreed := 0
		for _, step := range []int{-1, 1} {
			for offset := 0; max(offset, -offset) < lines && text(then, line+offset) == text(now, candidate+offset); offset += step {
				agreed++
			}
		}
		if agreed > best {
			found, best = candidate, agreed
		} else if agreed == best {
			found = 0
		}
	}
	return found
}
