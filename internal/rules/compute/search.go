package compute

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Search is a long search that probes saw, by a loop or by a call.
type Search struct {
	program.Search
	Node, Collection program.Node
	Site             *count.Site
	// Grows is set if each search has more to walk than the one before.
	Grows bool
	// IsRepeated is set if one operation searches one collection many times.
	IsRepeated bool
}

// A map beats a walk over this many elements. Numbers are quicker to compare than the rest.
const fewElements, fewNumbers = 16, 24

// SearchAt returns the search that a line is a part of, if another structure would spare it.
func SearchAt(pass *engine.Pass, line attribute.Line) (s Search, ok bool) {
	for _, loop := range LoopsAround(pass, line) {
		if s, ok = byLoop(pass, loop, line.Line); ok {
			return s, s.isAvoidable(pass)
		}
	}
	for _, n := range pass.Model.File(line.File).Covering(line.Line) {
		if search, isSearch := n.Call().Search(); isSearch {
			s = Search{Search: search, Node: n, Collection: n.Call().Arg(0), Site: pass.Counts.Of(n)}
			// The counts do not say where it ends, but the time does.
			const lookup = 20
			return s, s.Site.Operand(0).Size.Mean() >= s.few() && CostOf(pass, n).Nanoseconds >= lookup && s.isAvoidable(pass)
		}
	}
	return s, false
}

func (s Search) few() float64 {
	if program.Has(s.Key.Type(), types.IsNumeric) || program.IsPointer(s.Key.Type()) {
		return fewNumbers
	}
	return fewElements
}

func byLoop(pass *engine.Pass, loop program.Loop, line int) (s Search, ok bool) {
	s = Search{Node: loop.Node, Collection: loop.Collection(), Site: pass.Counts.Of(loop.Node)}
	if s.Search, ok = loop.Search(); !ok || s.Site.MeanPasses() < s.few() {
		return s, false
	}
	last := s.Found.LastLine()
	if s.Found.IsListed() {
		last = loop.LastLine() - 1
	}
	found, _ := pass.Counts.Reached(s.Found)
	isFoundsOwn := s.Found.Exists() && line >= s.Found.FirstLine() && line <= last && line > s.Test.LastLine()
	const rare = 8
	return s, !isFoundsOwn && rare*found <= s.Site.Passes
}

func (s *Search) isAvoidable(pass *engine.Pass) bool {
	collection, t, isLoop := s.Site.Operand(0), s.Collection.Type(), s.Node.Loop().Exists()
	if s.Key.IsConstant() || IsText(s.Collection) || program.IsChan(t) || program.IsFunc(t) || program.Is[*ast.IndexExpr](s.Element) && IsText(s.Element.X()) {
		return false
	}
	stopsEarly := 2*s.Site.Early >= s.Site.Times || !s.Found.Exists()
	if s.IsOrdering && (!s.Site.Order.IsAscending() || !stopsEarly) {
		return false
	}
	if isRewritten(pass, s.Node, s.Collection, s.Element.All(), max(s.Site.Passes, int64(collection.Size.Mean())*s.Site.Times)) {
		return false
	}
	const often = 4
	isSame := IsSame(collection)
	searches := pass.Counts.PerOperation(s.Site.Times)
	s.Grows = collection.Size.Accumulates() && isSame || !stopsEarly && isLoop && (s.Site.Each.Accumulates() || s.Site.Each.Drains())
	s.IsRepeated = s.Grows || searches >= often && (isSame || !s.Site.Exists() || len(s.Site.Operands) == 0)
	// A loop that goes on from where the last one stopped reads each element once.
	if isLoop && !startsAtAnEnd(s.Node.Loop()) && !s.Grows {
		const walks = 8
		return isSame && collection.Size.Max > 0 && pass.Counts.PerOperation(s.Site.Passes) >= walks*float64(collection.Size.Max)
	}
	// An index is no gain for a collection that is searched only once.
	v := s.Collection.Base().Variable()
	return s.IsRepeated || searches < often && v.Exists() && !v.Is(types.LocalVar, types.ResultVar)
}

// isRewritten reports whether elements change about as often as they are looked at, so that an index would cost more than it saves.
func isRewritten(pass *engine.Pass, search, collection program.Node, reads program.Nodes, looks int64) bool {
	const upkeep = 4
	return upkeep*pass.Counts.Changes(search, collection, reads) > looks
}

func startsAtAnEnd(loop program.Loop) bool {
	if program.Is[*ast.RangeStmt](loop.Node) || loop.Link().Exists() {
		return true
	}
	counter := loop.Counter()
	if !counter.Exists() {
		counter = loop.Body().Statements().Last().Targets().At(0).Variable()
	}
	start := counter.Declaration().Value
	if first := loop.Child(edge.ForStmt_Init).Values().At(0); first.Exists() {
		start = first
	}
	return start.IsConstant() || start.Op() == token.SUB && start.X().Call().Is("len")
}

// Subject is the same for every line of the search.
func (s Search) Subject() string {
	return fmt.Sprint("search of ", s.Collection, " for ", s.Key, " in ", s.Node.Func().Name(), " ", s.Node.File().Name, ":", s.Node.FirstLine())
}

// Walk says what each search does: "compares 750 elements of users".
func (s Search) Walk() string {
	if loop := s.Node.Loop(); loop.Exists() {
		return fmt.Sprintf("this loop compares %s of %s with %s, on average", units.Count(s.Site.MeanPasses(), "element"), describe(loop), s.Key)
	}
	return fmt.Sprintf("%s looks for %s among the %s of %s, one by one", Name(s.Node), s.Key, units.Count(s.Site.Operand(0).Size.Mean(), "element"), s.Collection)
}

func describe(loop program.Loop) string {
	if loop.Link().Exists() {
		return "a linked list"
	}
	return cmp.Or(loop.Collection().String(), "a list")
}

// Remedy names the structure that the data allows.
func (s Search) Remedy() string {
	key := s.Element.String()
	isWhole := !s.Element.IsField() && !s.Element.Call().Exists() && !s.Element.Y().IsConstant() || s.Test == s.Node
	switch {
	case s.IsOrdering && s.Node.Loop().Link().Exists():
		return "The elements were in ascending order, so keep them in a slice or a tree, and use a binary search."
	case s.IsOrdering:
		return "The elements were in ascending order, so use a binary search: slices.BinarySearchFunc or sort.Search."
	case program.IsMap(s.Collection.Type()) && s.Element.Variable() == s.Node.Child(edge.RangeStmt_Key).Variable() && program.Is[*ast.BinaryExpr](s.Test):
		return fmt.Sprintf("Look the key up: %s[%s].", s.Collection, s.Key)
	case s.Test.Call().Is("strings.EqualFold", "bytes.EqualFold"):
		key += " in one case"
	case !types.Comparable(s.Key.Type()) || s.Test.Call().Exists() && s.Test != s.Node:
		key = "a comparable form of " + key
	case isWhole:
		key = "the elements"
	}
	advice := fmt.Sprintf("Keep a map beside it, keyed by %s, and look there.", key)
	takesAll := s.Found.Exists() && len(s.Node.Loop().Exits()) == 0 && s.Node.Child(edge.ForStmt_Cond).Op() != token.LAND
	if takesAll || s.IsNarrowed {
		advice = fmt.Sprintf("Group the elements once, in a map of slices keyed by %s, and look there.", key)
	} else if !isWhole && !s.Node.Call().Is("slices.ContainsFunc") {
		advice += " Where a key repeats, keep the one that the search meets first."
	}
	if s.IsWidened {
		advice += " Each of the other tests that an element may pass needs a map too."
	} else if s.Site.Order.IsAscending() && !s.Grows && !s.Node.Loop().Link().Exists() {
		advice += " They were in ascending order; if they always are, a binary search needs no extra memory."
	}
	return advice
}

// Claim takes all that the search costs, and lacks only the cause.
func (s Search) Claim() engine.Claim {
	claim := engine.Claim{Subject: s.Subject(), At: s.Test, Advice: s.Remedy(), Remedy: finding.Index, Removes: engine.Everything}
	if !s.Node.Loop().Exists() {
		claim.Region, claim.Through = s.Node, Through(s.Node)
	}
	return claim
}
