package fix

import (
	"cmp"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/model/finding"
)

// Verdicts. Tested is the most that a draft can be.
const (
	Proved   = "proved"
	Tested   = "tested"
	Rejected = "rejected"
)

// Report is what hone fix prints.
type Report struct {
	// Run holds the profiles of the code as it was, and Comparison the measurement of all proved fixes together.
	Run        *string `json:"run"`
	Comparison *string `json:"comparison"`
	// Fixes are in the order tried. Each proved one builds on those before it.
	Fixes []Fix `json:"fixes"`
	// Rows compare all proved fixes together with the code as it was.
	Rows []compare.Row `json:"rows"`
	// Patch holds all proved fixes. Its paths, and those of each fix's own, are relative to PatchDir.
	Patch    string `json:"patch"`
	PatchDir string `json:"patch_dir"`
	// Drafts build on the proved fixes. DraftRows, DraftComparison and PatchWithDrafts are of both together, and empty if no draft was kept.
	Drafts          []Fix         `json:"drafts"`
	DraftRows       []compare.Row `json:"draft_rows"`
	DraftComparison *string       `json:"draft_comparison"`
	PatchWithDrafts string        `json:"patch_with_drafts"`
	// HasUntriedDrafts is set if drafts were not asked for, and one applies.
	HasUntriedDrafts bool     `json:"has_untried_drafts"`
	Written          []string `json:"written"`
	Offers           []Offer  `json:"offers"`
	Tests            Tests    `json:"tests"`
	// Incomplete is set if the budget or an interruption left something untried.
	Incomplete bool     `json:"incomplete"`
	Warnings   []string `json:"warnings"`
}

// WholePatch has the drafts too, if any were kept.
func (r *Report) WholePatch() string { return cmp.Or(r.PatchWithDrafts, r.Patch) }

// Tests says what judged the fixes.
type Tests struct {
	Ran  int  `json:"ran"`
	Race bool `json:"race"`
}

// Fix is one attempt. If its rule refused, it has no patch and no rows.
type Fix struct {
	// Kind, File, Line and Function are those of the finding.
	Kind     finding.Kind `json:"kind"`
	File     string       `json:"file"`
	Line     int          `json:"line"`
	Function string       `json:"function"`
	Rule     string       `json:"rule"`
	Summary  string       `json:"summary"`
	Verdict  string       `json:"verdict"`
	Reason   string       `json:"reason"`
	// Tested tells whether the tests reach the line, and is nil if that is not known.
	Tested *bool  `json:"tested"`
	Patch  string `json:"patch"`
	// Assumes is what a draft takes on trust. It is empty for one that is right if the drafts before it are.
	Assumes []string `json:"assumes"`
	// Batch is the same for fixes that were measured together, which share Rows and Results. It is 0 for one that was not measured.
	Batch int           `json:"batch"`
	Rows  []compare.Row `json:"rows"`
	// Results is how the changed functions compare with the old ones, and nil if that was not tried.
	Results *behaviour.Report `json:"results"`
}

// Offer is a setting that needs no edit. hone never applies one.
type Offer struct {
	// Kind is "gogc" or "pgo".
	Kind    string `json:"kind"`
	Setting string `json:"setting"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	// Apply says how to take it up.
	Apply string        `json:"apply"`
	Rows  []compare.Row `json:"rows"`
	// BasePeakBytes and PeakBytes are the process's peak memory without it and with it.
	BasePeakBytes *float64 `json:"base_peak_bytes"`
	PeakBytes     *float64 `json:"peak_bytes"`
}
