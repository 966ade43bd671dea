package suite

import (
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/run"
)

// step is one of go's actions, as -debug-actiongraph writes it.
type step struct {
	Mode, Package       string
	TimeStart, TimeDone time.Time
	// Cmd is empty for a step that the build cache answered.
	Cmd []string
}

// addSteps gives the targets their times of compiling, linking and vetting, and the suite the rest.
// It returns false if go has not said, as after Ctrl-C.
func addSteps(file string, r *run.Run, targets []*run.Target) bool {
	var steps []step
	if content, err := os.ReadFile(file); err != nil || json.Unmarshal(content, &steps) != nil || len(steps) == 0 || steps[0].TimeDone.IsZero() {
		return false
	}
	byPath := map[string]*run.Target{}
	for _, t := range targets {
		byPath[t.Package], t.Measured[run.UnitCompile], t.Measured[run.UnitLink], t.Measured[run.UnitVet] = t, 0, 0, 0
	}
	for _, s := range steps {
		unit := map[string]string{"build": run.UnitCompile, "link": run.UnitLink, "vet": run.UnitVet}[s.Mode]
		if unit == "" || len(s.Cmd) == 0 || s.TimeDone.IsZero() {
			continue
		}
		if s.Package == "testing" && unit == run.UnitCompile {
			r.Warnings = append(r.Warnings, "Package testing was compiled with hone's agent in it, and so was all that imports it. The build cache has that now, so run again for the usual times.")
		}
		t, took := byPath[s.Package], s.TimeDone.Sub(s.TimeStart)
		if t == nil {
			t = byPath[strings.TrimSuffix(strings.TrimSuffix(s.Package, ".test"), "_test")]
		}
		switch {
		case t != nil:
			t.Measured[unit] += float64(took)
		case unit == run.UnitVet:
			r.Suite.OtherVetNS += int64(took)
		default:
			r.Suite.OtherCompileNS += int64(took)
		}
	}
	return true
}
