package fix

import (
	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/finding"
)

// Verdicts.
const (
	Proved   = "proved"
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
	Patch    string   `json:"patch"`
	PatchDir string   `json:"patch_dir"`
	Written  []string `json:"written"`
	Offers   []Offer  `json:"offers"`
	Tests    Tests    `json:"tests"`
	// Incomplete is set if the budget or an interruption left something untried.
	Incomplete bool     `json:"incomplete"`
	Warnings   []string `json:"warnings"`
}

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
	Tested *bool         `json:"tested"`
	Patch  string        `json:"patch"`
	Rows   []compare.Row `json:"rows"`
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
