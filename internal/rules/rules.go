// Package rules lists the kinds of finding. Each is a folder below, with its rule, its lesson and its fixture.
package rules

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/rules/alloc/boxing"
	"github.com/hone/hone/internal/rules/alloc/closure"
	"github.com/hone/hone/internal/rules/alloc/conversion"
	"github.com/hone/hone/internal/rules/alloc/escape"
	"github.com/hone/hone/internal/rules/alloc/formatting"
	"github.com/hone/hone/internal/rules/alloc/libraryalloc"
	"github.com/hone/hone/internal/rules/alloc/scratch"
	"github.com/hone/hone/internal/rules/alloc/slicegrowth"
	"github.com/hone/hone/internal/rules/alloc/stringbuild"
	"github.com/hone/hone/internal/rules/alloc/toolarge"
	"github.com/hone/hone/internal/rules/alloc/variablesize"
	"github.com/hone/hone/internal/rules/bench/harness"
	"github.com/hone/hone/internal/rules/compute/fastpath"
	"github.com/hone/hone/internal/rules/compute/hotspot"
	"github.com/hone/hone/internal/rules/compute/interfacecalls"
	"github.com/hone/hone/internal/rules/compute/largecopy"
	"github.com/hone/hone/internal/rules/compute/linearsearch"
	"github.com/hone/hone/internal/rules/compute/pertype"
	"github.com/hone/hone/internal/rules/compute/quadratic"
	"github.com/hone/hone/internal/rules/compute/reflection"
	"github.com/hone/hone/internal/rules/compute/repeatedsetup"
	"github.com/hone/hone/internal/rules/compute/repeatedwork"
	"github.com/hone/hone/internal/rules/compute/stride"
	"github.com/hone/hone/internal/rules/compute/wastedwork"
	"github.com/hone/hone/internal/rules/held/pileup"
	"github.com/hone/hone/internal/rules/held/retained"
	"github.com/hone/hone/internal/rules/io/logging"
	"github.com/hone/hone/internal/rules/io/unbuffered"
	"github.com/hone/hone/internal/rules/tables/mapaccess"
	"github.com/hone/hone/internal/rules/tables/mapgrowth"
	"github.com/hone/hone/internal/rules/wait/channelwait"
	"github.com/hone/hone/internal/rules/wait/cpuqueue"
	"github.com/hone/hone/internal/rules/wait/gcdelay"
	"github.com/hone/hone/internal/rules/wait/iowait"
	"github.com/hone/hone/internal/rules/wait/lockcontention"
	"github.com/hone/hone/internal/rules/wait/poolwait"
	"github.com/hone/hone/internal/rules/wait/running"
	"github.com/hone/hone/internal/rules/wait/serialcalls"
	"github.com/hone/hone/internal/rules/wait/serialtests"
	"github.com/hone/hone/internal/rules/wait/sleep"
	"github.com/hone/hone/internal/rules/wait/testsetup"
)

// All has the rules in the order in which a cost is offered to them.
var All = []engine.Rule{
	harness.Rule,
	// Only a package's tests have these.
	testsetup.Rule, serialtests.Rule,
	// Elapsed time, from a trace.
	poolwait.Rule, serialcalls.Rule, iowait.Rule, sleep.Rule, gcdelay.Rule, cpuqueue.Rule, running.Rule,
	// These take all that is beneath a line. Work that need not be done at all comes first.
	pertype.Rule, wastedwork.Rule, quadratic.Rule, linearsearch.Rule, fastpath.Rule, repeatedwork.Rule, interfacecalls.Rule, stride.Rule,
	// These find a larger cause behind costs that the later ones would explain one by one.
	logging.Rule, mapaccess.Rule, scratch.Rule, reflection.Rule,

	toolarge.Rule, boxing.Rule, conversion.Rule, closure.Rule, variablesize.Rule, escape.Rule, libraryalloc.Rule,
	stringbuild.Rule, slicegrowth.Rule, mapgrowth.Rule, formatting.Rule, repeatedsetup.Rule,
	largecopy.Rule, unbuffered.Rule, lockcontention.Rule, lockcontention.Traced, channelwait.Rule, channelwait.Traced, retained.Rule, pileup.Rule,

	// This claims all that is left.
	hotspot.Rule,
}

// ForTests leaves out the rules whose words are about a benchmark's loop or a server's requests.
func ForTests() []engine.Rule {
	return slices.DeleteFunc(slices.Clone(All), func(rule engine.Rule) bool {
		return slices.Contains([]finding.Kind{finding.Harness, finding.SerialCalls, finding.CPUQueue}, rule.Kind)
	})
}

// Kinds lists the kinds of finding, by name.
func Kinds() (kinds []string) {
	for _, rule := range All {
		kinds = append(kinds, string(rule.Kind))
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// A lesson is named after its kind. It has text, and then code under "-- before --" and "-- after --".
//
//go:embed */*/*.txt
var lessons embed.FS

// Lesson returns the lesson on a kind.
func Lesson(kind string) (finding.Lesson, error) {
	files, _ := fs.Glob(lessons, "*/*/"+kind+".txt")
	if len(files) == 0 || !slices.Contains(Kinds(), kind) {
		return finding.Lesson{}, fmt.Errorf("there is no kind of finding called %q; choose one of %s", kind, units.List(Kinds(), "or"))
	}
	content, err := lessons.ReadFile(files[0])
	parts := txtar.Parse(content)
	return finding.Lesson{Kind: kind, Text: strings.TrimSpace(string(parts.Comment)), Before: string(parts.Files[0].Data), After: string(parts.Files[1].Data)}, err
}
