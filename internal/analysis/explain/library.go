package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

func (e *explainer) libraryAlloc(g *group) verdict {
	if g.callee == "" {
		return runtimeAllocation(g.routine())
	}
	name := symbol.Brief(g.callee)
	v := verdict{kind: finding.LibraryAlloc, cause: name + " allocates inside.", evidence: e.innerEvidence(g)}
	v.advice = adviceOnLibrary(g.callee)
	file := e.Code.File(g.file)
	if call := callOn(file, g.line, g.callee); call != nil {
		v.column = file.ColumnOf(call.Lparen)
	}
	return v
}

func adviceOnLibrary(function string) string {
	advice := libraryAdvice(function)
	switch {
	case advice == "":
		return fmt.Sprintf("Call %s less often, or look for a form of it that fills storage which you provide.", symbol.Brief(function))
	case strings.Contains(advice, "reused") || strings.Contains(advice, "Reset"):
		return advice + whenReusing
	}
	return advice
}

// runtimeAllocation explains what the runtime allocates for a statement rather than for a value.
func runtimeAllocation(routine string) verdict {
	v := verdict{kind: finding.LibraryAlloc}
	switch name := strings.TrimPrefix(routine, "runtime."); {
	case strings.HasPrefix(name, "makechan"):
		v.cause, v.advice = "A channel is always made on the heap, with its whole buffer.", "Do without one here; or use it again, if it is never closed and nothing is left waiting on it."
	case strings.HasPrefix(name, "newproc"), name == "malg", name == "systemstack":
		v.cause, v.advice = "Starting a goroutine allocates one, when no finished one is free.", "Give the work to long-lived goroutines, or to each a batch."
	case strings.HasPrefix(name, "deferproc"):
		v.cause, v.advice = "A defer in a loop keeps a record on the heap for each pass.", "Move the loop's body into a function of its own, or make the call without defer."
	case strings.HasPrefix(name, "chan"), name == "selectgo":
		v.cause, v.advice = "Blocking on a channel needs a record, which the runtime allocates when it has none to reuse.", "Block less often: send larger batches."
	case routine != "" && !isRuntimeInternal(routine):
		v.cause, v.advice = symbol.Brief(routine)+" allocates inside.", "Call it less often."
	default:
		v.cause = "The runtime allocates for this line, in " + cmp.Or(routine, "a function that the profile does not name") + "."
		v.advice = "hone knows no fix for this."
	}
	return v
}

// innerEvidence names the lines inside a library that bear most of a group's cost.
func (e *explainer) innerEvidence(g *group) (evidence []finding.Evidence) {
	const mostLines, leastShare = 3, 0.15
	examples := map[string]part{}
	places, sums := ranked(g, func(p part) string {
		place := fmt.Sprint(p.inner.File, ":", p.inner.Line)
		if known, ok := examples[place]; !ok || cmp.Or(g.parts[p].compare(g.parts[known]), cmp.Compare(p.routine, known.routine)) < 0 {
			examples[place] = p
		}
		return place
	})
	for _, place := range places[:min(len(places), mostLines)] {
		p, share, of := examples[place], sums[place].cpu/g.cpu, "time"
		if g.bytes > 0 {
			share, of = sums[place].bytes/g.bytes, "bytes"
		}
		if !(share >= leastShare) || p.inner.File == "" || p.inner.File == g.file && p.inner.Line == g.line {
			continue
		}
		text := symbol.Brief(p.inner.Function)
		if operation, allocates := allocatorOp(p.routine); allocates && !g.op.isWork() {
			text += " " + doing[operation]
		}
		if share < 0.995 {
			text += fmt.Sprintf(": %s of the %s", units.Percent(share), of)
		}
		evidence = append(evidence, e.evidenceAt(p.inner.File, p.inner.Line, "%s", text))
	}
	return evidence
}
