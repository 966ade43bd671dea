package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

var newShapes = []shape{shapeVariable, shapeObject, shapeClosure, shapeArguments}

// objectsOf returns the escapes that could be behind a group of new objects, slices or maps.
func (e *explainer) objectsOf(g *group) (escapes []reason.Diagnostic, known bool) {
	switch {
	case g.objects != nil:
		return g.objects, true
	case g.op == opMakeSlice:
		return e.escapesIn(g.mainFrame(), shapeMake)
	case g.op == opMakeMap:
		return e.escapesIn(g.mainFrame(), shapeMake, shapeMapLiteral)
	}
	if escapes, known = e.escapesIn(g.mainFrame(), newShapes...); len(escapes) > 0 {
		return escapes, known
	}
	// The compiler turns some of these into plain objects, where their size is constant.
	return e.escapesIn(g.mainFrame(), shapeBox, shapeMake, shapeConversion, shapeMapLiteral)
}

// object explains a new object, slice or map.
func (e *explainer) object(g *group) verdict {
	escapes, known := e.objectsOf(g)
	switch {
	case len(escapes) == 0 && g.callee != "":
		return e.libraryAlloc(g)
	case len(escapes) == 0 && known && g.op != opNew:
		return e.variableSize(g)
	case len(escapes) == 0:
		return e.unexplainedObject(g, known)
	}
	d := escapes[0]
	var v verdict
	way := e.trace(d)
	switch shape := e.shapeOf(d); {
	case d.Has(whyTooLarge):
		v, way.depth = e.tooLarge(g, d, shape), len(d.At)
		if g.callee != "" {
			v.advice = adviceOnLibrary(g.callee)
		}
	case g.callee != "" && way.depth > len(d.At)-e.libraryDepth(g) && way.end.kind != endUnknown:
		// It escapes without ever leaving the library.
		return e.libraryAlloc(g)
	case shape == shapeBox:
		return e.boxing(g)
	case shape == shapeConversion:
		return e.conversion(g)
	case shape == shapeClosure || shape == shapeVariable && d.Has(whyCaptured):
		v = e.closure(d, way)
	default:
		v = e.escape(g, d, way)
	}
	v.evidence = append(e.inliningEvidence(g, way), v.evidence...)
	if size := e.sizeOf(d); e.CountsTiny && 0 < size && size < g.largest() && g.largest() <= tinyBlock && len(escapes) == 1 {
		v.cause += " The compiler has joined it with small values on the lines that follow, into one allocation."
	}
	if g.callee == "" {
		v.column = d.At.Innermost().Column
	}
	if others := e.namesOf(escapes[1:], d); len(others) > 0 {
		v.advice += fmt.Sprintf(" The figures may also include %s, on the same line.", units.List(others, "and"))
	}
	return v
}

// namesOf leaves out what stands in the same place as the exception: other instances of generic code.
func (e *explainer) namesOf(escapes []reason.Diagnostic, except reason.Diagnostic) (names []string) {
	for _, d := range escapes {
		if name := e.nameOf(d); name != e.nameOf(except) && d.At.Innermost() != except.At.Innermost() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (e *explainer) escape(g *group, d reason.Diagnostic, way chain) verdict {
	name, shape := e.nameOf(d), e.shapeOf(d)
	switch {
	case g.callee != "":
		name = "What " + symbol.Brief(g.callee) + " makes"
	case shape == shapeVariable:
		name = "The variable " + name
	case shape == shapeArguments:
		name = "The slice of variadic arguments"
	}
	v := verdict{kind: finding.Escape, evidence: way.steps, files: way.files, advice: way.remedy()}
	v.cause = fmt.Sprintf("%s moves to the heap because %s.", name, way.because())
	isSlice := g.op == opMakeSlice || shape == shapeMake
	switch {
	case libraryAdvice(g.callee) != "" && (way.end.kind != endInterfaceCall || strings.HasPrefix(g.callee, "bufio.")):
		v.advice = adviceOnLibrary(g.callee)
	case g.callee != "" && way.end.kind.outlivesCall():
		v.advice = fmt.Sprintf("It has to outlive the call, so call %s less often, or share one result where that is safe.", symbol.Brief(g.callee))
	case shape == shapeVariable && way.branch != nil && way.end.kind.isAssumed() && !way.end.fills():
		v.advice = fmt.Sprintf("It escapes in a branch, at line %d, but is allocated whether or not that runs. If the branch only reads it, copy it there and use the copy.", way.branch.Line)
	case g.op == opMakeMap && way.end.kind.outlivesCall():
		v.advice = "It has to outlive the call. Make it only once it is needed; or, if it holds only a few entries, use a slice."
	case isSlice && way.end.kind == endReturned:
		v.advice = fmt.Sprintf("Let the caller of %s pass in a slice to append to, and reuse that between calls.", way.end.name) + whenReusing
	case isSlice && slices.Contains([]endKind{endGlobal, endThroughPointer, endMap, endAppended}, way.end.kind):
		v.advice = "If an earlier slice is no longer in use, reuse its capacity; otherwise cut these from one larger allocation."
	}
	if way.inStruct && way.end.kind != endReturned && way.via != "" && g.callee == "" {
		v.cause += " The compiler does not tell a struct's fields apart, so the last steps may be about another field."
	}
	if g.op == opMakeSlice && g.callee == "" && g.largest() > stackBuffer && e.hasVariableSize(g) &&
		(way.end.kind == endInterfaceCall || way.end.kind == endFuncValue || way.end.kind == endFormatted) {
		v.advice += " Its size is not constant, so it would then also need a fixed buffer to stay on the stack."
	}
	return v
}

// libraryDepth counts the library's frames that are inlined into the group's line.
func (e *explainer) libraryDepth(g *group) int {
	return slices.IndexFunc(g.mainFrame(), func(c profile.Call) bool { return c.File == g.file && c.Line == g.line })
}

// inliningEvidence names the inlined constructor that made a value, or the callers that its way leads out through.
func (e *explainer) inliningEvidence(g *group, way chain) (evidence []finding.Evidence) {
	calls := g.mainFrame()
	if g.callee != "" {
		return []finding.Evidence{e.evidenceAt(calls[0].File, calls[0].Line, "made in %s, which is inlined here", symbol.Brief(calls[0].Function))}
	}
	for i := 1; i <= len(calls)-max(way.depth, 1); i++ {
		evidence = append(evidence, e.evidenceAt(calls[i].File, calls[i].Line, "%s is inlined here", symbol.Brief(calls[i-1].Function)))
	}
	return evidence
}

func (e *explainer) unexplainedObject(g *group, reasonsKnown bool) verdict {
	missing := "With the source, hone could give the compiler's reason."
	if reasonsKnown {
		missing = "The compiler gives no reason for this line."
	} else if e.Code.File(g.file).HasSource() {
		missing = "hone could not get the compiler's reasons for this file."
	}
	v := verdict{kind: finding.HotSpot, advice: "Make it once and reuse it." + whenReusing}
	switch g.op {
	case opMakeSlice:
		v.cause = "A slice is made on the heap here. Either it escapes, or its size is not known when compiling. " + missing
	case opMakeMap:
		v.cause = "A map is made on the heap here. Either it escapes, or it is sized for more than a few entries. " + missing
	default:
		v.kind, v.cause = finding.Escape, "A value is put on the heap here. "+missing
	}
	return v
}
