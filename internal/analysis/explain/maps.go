package explain

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
)

// hotMap is the least share of CPU for which changing a data structure is worth the work.
const hotMap = 0.03

// mapUsesOn finds the m[key] expressions on a line. Their variables tell which maps the line's time is in.
func mapUsesOn(file *code.File, line int) (uses []*ast.IndexExpr) {
	for node := range file.On(line) {
		if index, ok := node.(*ast.IndexExpr); ok && file.Fact(index.X).Kind == code.KindMap {
			uses = append(uses, index)
		}
	}
	return uses
}

// mapAccess asks whether something simpler than a map would do. On a line that uses several
// maps it answers only if the answer is the same for all, since the profile does not tell them apart.
func (e *explainer) mapAccess(g *group) verdict {
	v, file := e.hotSpot(g), e.Code.File(g.file)
	uses := mapUsesOn(file, g.line)
	all := func(test func(*ast.IndexExpr) bool) bool {
		for _, use := range uses {
			if !test(use) {
				return false
			}
		}
		return true
	}
	switch {
	case len(uses) == 0 && !e.isTyped(g) && (strings.Contains(g.routine(), "_fast32") || strings.Contains(g.routine(), "_fast64")):
		v.story, v.retell = "maps in "+g.function, e.wordKeyedMaps
	case len(uses) == 0:
	case all(func(use *ast.IndexExpr) bool { return e.smallSetSize(file, use) != "" }):
		v.story, v.retell = storyOf("set", file, uses[0].X), e.smallSets
	case all(func(use *ast.IndexExpr) bool { return file.Fact(use).Index != "" }):
		v.story, v.retell = indexedStory(file, uses[0]), e.indexedMaps
	case all(func(use *ast.IndexExpr) bool { return mayBeDense(file, use) }):
		v.story, v.retell = storyOf("dense", file, uses[0].X), e.denseMaps
	default:
		v.story = storyOf("use of", file, uses[0].X)
	}
	return v
}

// isTyped reports whether the types of a group's line are known.
func (e *explainer) isTyped(g *group) bool {
	file := e.Code.File(g.file)
	for node := range file.On(g.line) {
		if index, ok := node.(*ast.IndexExpr); ok && file.Fact(index.X).Type == "" {
			return false
		}
	}
	return file.HasSource()
}

// mapNames names the maps that a story's lines use.
func (e *explainer) mapNames(s story) (string, int) {
	return s.names(func(g *group) (names []string) {
		file := e.Code.File(g.file)
		for _, use := range mapUsesOn(file, g.line) {
			names = append(names, file.Text(use.X))
		}
		return names
	})
}

// firstUse returns a map expression of the costliest line that has one.
func (e *explainer) firstUse(s story) (*code.File, *ast.IndexExpr) {
	for _, j := range s {
		file := e.Code.File(j.file)
		if uses := mapUsesOn(file, j.line); len(uses) > 0 {
			return file, uses[0]
		}
	}
	return nil, nil
}

func indexedStory(file *code.File, use *ast.IndexExpr) string {
	return "keyed by " + file.Fact(use.Index).Type + " " + file.Fact(use).Index
}

func (e *explainer) indexedMaps(s story) (verdict, bool) {
	if e.share(s.only(opMapAccess)) < hotMap {
		return verdict{}, false
	}
	file, use := e.firstUse(s)
	names, count := e.mapNames(s)
	key, field := file.Fact(use.Index).Type, file.Fact(use).Index
	cost := "Every use hashes the pointer and probes a table"
	if len(s.only(opGrowMap)) > 0 {
		cost += ", and the table is rebuilt as it grows"
	}
	return verdict{
		kind:  finding.MapAccess,
		cause: fmt.Sprintf("%s %s keyed by %s, which already carries a number, in its field %s. %s.", names, agree(count, "is a map", "are maps"), key, field, cost),
		advice: fmt.Sprintf("Use %s indexed by %s.%s, or keep the value in a field of the struct. This assumes that no key is nil, that each has its own %[3]s, "+
			"and that those run from 0 with few gaps. Where a missing key matters, set aside one value to mean it.",
			agree(count, "a slice", "slices"), file.Text(use.Index), field),
	}, true
}

// mayBeDense takes a 64-bit type, or one that the code shows to be a hash, as a sign that the keys are not.
func mayBeDense(file *code.File, use *ast.IndexExpr) bool {
	key, spread := file.Fact(use.Index), file.Fact(use).Spread
	isWide := key.Size == 8 && key.Type != "int" && key.Type != "uint"
	return key.Kind == code.KindInteger && spread != code.Sparse && (!isWide || spread != "")
}

func (e *explainer) denseMaps(s story) (verdict, bool) {
	file, use := e.firstUse(s)
	names, count := e.mapNames(s)
	key := file.Fact(use.Index)
	v := verdict{kind: finding.MapAccess, cause: fmt.Sprintf("%s %s keyed by %s, so every use hashes the key and probes a table.", names, agree(count, "is a map", "are maps"), key.Type)}
	const missing = " Where a missing key matters, set aside one value to mean it."
	v.advice = "Index a slice by the key instead. This assumes that the keys are never negative, and run from 0 with few gaps"
	switch spread := file.Fact(use).Spread; {
	case key.Size == 1:
		v.advice = "Index an array of 256 by byte(key) instead, which fits every key. This assumes that nothing needs len or range of the map."
	case key.Type == "rune":
		v.advice = "Index an array by the rune where it is under 128, and keep the map for the rest. This assumes that most of the text is ASCII."
	case spread == code.Serial:
		v.cause += " The keys come from a counter or a position in a list."
		v.advice += "."
	case spread == code.Bounded:
		v.cause += " The code keeps the keys within a range."
		v.advice += "."
	default:
		v.advice += ", which hone cannot see. If they are hashes or scattered IDs, the map is right."
	}
	v.advice += missing
	return v, e.share(s) >= hotMap
}

// wordKeyedMaps is all that the stacks alone tell.
func (e *explainer) wordKeyedMaps(s story) (verdict, bool) {
	return verdict{
		kind:   finding.MapAccess,
		cause:  "The time goes to a map whose keys are integers or pointers. Without the code's types, hone cannot tell more.",
		advice: "Index a slice instead. This assumes that the keys are small, dense integers, or point at structs that carry one. Otherwise the map is right.",
	}, e.share(s) >= hotMap
}
