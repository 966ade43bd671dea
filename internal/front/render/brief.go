package render

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

// briefBytes is the most JSON that a Brief makes.
const briefBytes = 7900

// Brief is as much of a report as fits into briefBytes. A field means what it does in the whole report.
type Brief struct {
	Run        *string       `json:"run"`
	Incomplete bool          `json:"incomplete,omitempty"`
	Targets    []BriefTarget `json:"targets"`
	// FindingsLeft counts those of all targets, shown or not. OtherTargets names the first of those that are left.
	FindingsLeft int      `json:"findings_left"`
	TargetsLeft  int      `json:"targets_left"`
	OtherTargets []string `json:"other_targets,omitempty"`
	Warnings     []string `json:"warnings"`

	Suite     *finding.Suite `json:"suite,omitempty"`
	Tests     []finding.Test `json:"tests,omitzero"`
	TestsLeft int            `json:"tests_left,omitempty"`
}

// BriefTarget is a target with its first findings. Notes are what the text says before those.
type BriefTarget struct {
	Name         string              `json:"name"`
	Package      string              `json:"package"`
	Variant      string              `json:"variant,omitempty"`
	Procs        int                 `json:"procs,omitempty"`
	Per          string              `json:"per"`
	Status       string              `json:"status"`
	Output       string              `json:"output,omitempty"`
	Measured     map[string]*float64 `json:"measured"`
	Spread       *float64            `json:"spread,omitempty"`
	Notes        []string            `json:"notes,omitempty"`
	Findings     []BriefFinding      `json:"findings"`
	FindingsLeft int                 `json:"findings_left"`
	Warnings     []string            `json:"warnings,omitempty"`

	whole finding.Target
}

// BriefFinding is a finding without its evidence, and without the figures that do not apply to it.
type BriefFinding struct {
	Key           string       `json:"key"`
	Kind          finding.Kind `json:"kind"`
	File          string       `json:"file"`
	Line          int          `json:"line"`
	Function      string       `json:"function,omitempty"`
	Source        string       `json:"source,omitempty"`
	CPUShare      *float64     `json:"cpu_share"`
	CPUShareError *float64     `json:"cpu_share_error,omitempty"`
	Bytes         *float64     `json:"bytes"`
	Allocs        *float64     `json:"allocs"`
	WaitNS        *float64     `json:"wait_ns,omitempty"`
	LatencyShare  *float64     `json:"latency_share,omitempty"`
	RetainedBytes *float64     `json:"retained_bytes,omitempty"`
	Goroutines    *float64     `json:"goroutines,omitempty"`
	Cause         string       `json:"cause,omitempty"`
	Advice        string       `json:"advice,omitempty"`
	// IsRepeated is set in place of the words, if an earlier target has them under the same key.
	IsRepeated bool `json:"repeated,omitempty"`

	cost string
}

// briefTests keeps the first few test functions: those that failed, and then the slowest.
func briefTests(all []finding.Test) []finding.Test {
	tests := slices.DeleteFunc(slices.Clone(all), func(t finding.Test) bool { return t.Name != run.TopTest(t.Name) })
	rank := map[string]int{run.StatusFailed: -1, run.StatusTimedOut: -1}
	slices.SortStableFunc(tests, func(a, b finding.Test) int { return rank[a.Status] - rank[b.Status] })
	return tests[:min(len(tests), 5)]
}

func briefTarget(t finding.Target, worded Worded) BriefTarget {
	b := BriefTarget{
		Name: clipBytes(t.Name, 200), Package: clipBytes(t.Package, 200), Variant: clipBytes(t.Variant, 200), Procs: t.Procs, Per: t.Per, Status: t.Status,
		Output: clipBytes(t.Output, 800), Measured: map[string]*float64{}, Spread: rounded(t.Spread), Notes: fewWords(worded.Leads), Warnings: fewWords(worded.Notes),
		Findings: briefFindings(worded), whole: t,
	}
	for unit, figure := range t.Measured {
		b.Measured[unit] = rounded(figure)
	}
	return b
}

// briefFindings follows the text, but lets the head of each later list in after three of the first.
func briefFindings(worded Worded) []BriefFinding {
	type placed struct {
		WordedFinding
		place int
	}
	var all []placed
	for l, list := range worded.Lists {
		for i := 0; i < len(list.Findings) && !list.Folded; i++ {
			if all = append(all, placed{list.Findings[i], i}); l > 0 {
				all[len(all)-1].place = 2 + 3*i
			}
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
	findings := []BriefFinding{}
	for _, f := range all {
		findings = append(findings, BriefFinding{
			Key: f.Key, Kind: f.Kind, File: clipBytes(f.File, 300), Line: f.Line, Function: clipBytes(f.Function, 200), Source: clipBytes(f.Source, 120),
			CPUShare: rounded(f.CPUShare), CPUShareError: rounded(f.CPUShareError), Bytes: rounded(f.Bytes), Allocs: rounded(f.Allocs), WaitNS: rounded(f.WaitNS),
			LatencyShare: rounded(f.LatencyShare), RetainedBytes: rounded(f.RetainedBytes), Goroutines: f.Goroutines,
			Cause: clipBytes(f.Cause, 600), Advice: clipBytes(f.Advice, 1200), cost: f.Cost,
		})
	}
	return findings
}

func sizeOf(value any) int {
	var text bytes.Buffer
	_ = JSON(&text, value)
	return text.Len()
}

// rounded keeps four digits, and all of a whole number.
func rounded(figure *float64) *float64 {
	if figure == nil {
		return nil
	} else if math.Abs(*figure) >= 1000 {
		return new(math.Round(*figure))
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(*figure, 'g', 4, 64), 64)
	return &short
}

// fewWords keeps the first few of some remarks, and counts the others.
func fewWords(remarks []string) []string {
	const most = 4
	kept := []string{}
	for _, remark := range remarks[:min(len(remarks), most)] {
		kept = append(kept, clipBytes(remark, 400))
	}
	if len(remarks) > most {
		kept = append(kept, "And "+strconv.Itoa(len(remarks)-most)+" more, without --brief.")
	}
	return kept
}

// clipBytes is clip by the room that a text takes in JSON.
func clipBytes(text string, most int) string {
	for i, r := range text {
		size := len(string(r))
		if r == '"' || r == '\\' || r == '\n' || r == '\t' {
			size = 2
		} else if r < ' ' || r == '\u2028' || r == '\u2029' || r == '\uFFFD' {
			size = len(`\u0000`)
		}
		if most -= size; most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
