package diagnose

import (
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/run"
)

func TestTheVerdictOnAPeakPromisesOnlyWhatASettingCanSave(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		name, want string
		look       run.Memory
	}{
		{"one large object, live and then dropped", "", run.Memory{Allocated: 120 * mib, Kept: 120 * mib, Largest: 120 * mib}},
		{"a look that came late", "were that large earlier", run.Memory{Idle: 120 * mib}},
		{"a live heap that was never written", "GOMEMLIMIT=180MiB", run.Memory{Objects: 130 * mib, Allocated: 120 * mib, Largest: 240 * mib, LargestLive: 120 * mib}},
	} {
		c.look.GOGC, c.look.Collections = 100, 2
		if got := verdictOn(divide(&c.look, 120*mib), &c.look, 0); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
