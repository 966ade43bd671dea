package mcp

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/run"
)

// outcome is the few fields of any command's JSON that decide what to call next.
// The advice quotes none of them but a run's number and a key, so no text of a profile or of the source can pass for hone's.
type outcome struct {
	Error           *render.Trouble
	Run             string
	Targets         []target
	OK              bool
	Verdict         string
	Patch           string
	PatchWithDrafts string `json:"patch_with_drafts"`
	Incomplete      bool
	Candidates      []string
	Results         *behaviour.Report
	Comparison      *struct{ Verdict string }
	status          int
}

type target struct {
	Per      string
	Findings []struct{ Key, File string }
}

func (o outcome) isProgram() bool {
	return slices.ContainsFunc(o.Targets, func(t target) bool { return t.Per == run.PerTotal || t.Per == run.PerRequest })
}

const afterEdit = "Edit the code, then call check with same_results, and with a bench that names the benchmarks that matter."

func (o outcome) afterMeasuring() string {
	if o.status != 0 {
		return "Something failed: see status, output and stderr. Mend that, and call again."
	}
	for _, t := range o.Targets {
		for _, f := range t.Findings {
			if call := fmt.Sprintf(`{"source": %q, "finding": %q}`, o.Run, f.Key); f.File != "" && regexp.MustCompile(`^(@\d+)? [0-9a-f]+$`).MatchString(o.Run+" "+f.Key) {
				if o.Run == "" {
					call = fmt.Sprintf(`the same source and {"finding": %q}`, f.Key)
				}
				return "Call why with " + call + ", or another key, for a finding's evidence and source; or fix, for a patch. " + afterEdit
			}
		}
	}
	return "There is no finding here on a line of the user's. Measure other code, or a larger input."
}

func (benchArgs) next(o outcome) string { return o.afterMeasuring() }
func (runArgs) next(o outcome) string {
	return o.afterMeasuring() + " To compare this program, call ab with program."
}
func (testArgs) next(o outcome) string   { return o.afterMeasuring() }
func (attachArgs) next(o outcome) string { return o.afterMeasuring() }
func (listArgs) next(outcome) string     { return afterEdit }

func (a whyArgs) next(o outcome) string {
	if a.Finding == "" && a.Explain == "" {
		return o.afterMeasuring()
	}
	return "Check what the advice assumes. list gives the cost of each line. " + afterEdit
}

func (fixArgs) next(o outcome) string {
	if o.PatchWithDrafts != "" {
		return "Check in the code what each tested draft assumes. If all of that holds, apply patch_with_drafts yourself, as with git apply in patch_dir; otherwise only patch. Then call check with same_results."
	} else if o.status != 0 {
		return "Something failed: see stderr. Mend that, and call again."
	} else if o.Patch != "" {
		return "Read the patch, and apply it yourself, as with git apply in patch_dir. Then call check with same_results."
	}
	if o.Incomplete {
		return "No fix was proved before the budget ended. Call fix with more budget_seconds or a narrower bench, or why for the findings."
	}
	return "No fix was proved. Call why for the findings. " + afterEdit
}

func (checkArgs) next(o outcome) string {
	if !o.OK {
		return "The check failed. Mend or undo the edit, and call check again."
	}
	doubt := ""
	if r := o.Results; r != nil && (len(r.Skipped) > 0 || slices.ContainsFunc(r.Same, func(s behaviour.Same) bool { return len(s.Unreached) > 0 })) {
		doubt = "Some changed code was not compared: read what results lists as skipped or unreached. "
	}
	if o.Comparison == nil {
		return doubt + "Call ab, to learn whether the edit helped."
	}
	return doubt + "The check passed, and comparison is what ab would give. " + afterVerdict(o.Comparison.Verdict)
}

func (abArgs) next(o outcome) string {
	if o.status != 0 {
		return "Something failed: see stderr. Mend that, and call again."
	}
	return afterVerdict(o.Verdict)
}

func (bisectArgs) next(o outcome) string {
	if len(o.Candidates) == 0 {
		return "No commit was found. Read rows and warnings, and try an earlier good or more budget_seconds."
	}
	return "Read the diff of each of candidates, at the lines that explanations name. " + afterEdit
}

func afterVerdict(verdict string) string {
	switch verdict {
	case compare.Better:
		return "The edit is a proved gain: keep it, once check has passed. Call bench for the next finding. Until this edit is committed, it counts in every comparison with HEAD."
	case compare.Worse:
		return "A row is worse. Undo the edit, or mend what explanations name and call ab again."
	case compare.Same:
		return "Nothing differs. If the edit is already committed, compare with the revision before it. If no benchmark reaches it, choose others. Otherwise undo it, and call why for another finding."
	}
	return "Some rows are undecided; only one whose own verdict is better is a proved gain. Call ab with a narrower bench or more budget_seconds."
}
