package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// Declared returns the name that declares one of the user's package variables or fields, given as "path/pkg.v" or "path/pkg.T.field".
func (m *Model) Declared(name string) Node {
	m.unit("")
	name = strings.ReplaceAll(name, "%2e", ".")
	for _, id := range slices.Sorted(maps.Keys(m.units)) {
		u := m.units[id]
		rest, ok := strings.CutPrefix(name, u.Path+".")
		if !ok && u.Name == "main" {
			rest, ok = strings.CutPrefix(name, "main.")
		}
		if !ok || !u.Own {
			continue
		}
		outer, field, isField := strings.Cut(rest, ".")
		var found Nodes
		for _, file := range m.unit(u.Files[0]).Files {
			found = append(found, m.File(file).declarations(outer, isField)...)
		}
		// Types in several functions may have one name.
		if len(found) == 1 && isField {
			return found[0].FieldNamed(field)
		} else if len(found) == 1 {
			return found[0]
		}
	}
	return Node{}
}

// declarations returns the names of a file's types, or of its package variables, that are spelled so.
func (f *File) declarations(name string, ofType bool) (found Nodes) {
	root := f.Root()
	if !root.Exists() {
		return nil
	}
	for c := range root.cursor.Preorder((*ast.TypeSpec)(nil), (*ast.ValueSpec)(nil)) {
		if spec := (Node{f, c}); ofType || !spec.Func().Exists() {
			found = append(found, spec.Children(map[bool]edge.Kind{true: edge.TypeSpec_Name, false: edge.ValueSpec_Names}[ofType]).Where(spelled(name))...)
		}
	}
	return found
}

func spelled(name string) func(Node) bool {
	return func(n Node) bool { return Is[*ast.Ident](n) && As[*ast.Ident](n).Name == name }
}

// FieldNamed returns the name of a field in a struct that is written out in the declaration of this name.
func (n Node) FieldNamed(name string) Node {
	for _, field := range n.Parent().All().Where(Is[*ast.Field]) {
		names := field.Children(edge.Field_Names)
		if len(names) == 0 {
			names = field.All()
		}
		if found := names.First(spelled(name)); found.Exists() && field != n.Parent() && Is[*ast.StructType](field.Parent().Parent()) {
			return found
		}
	}
	return Node{}
}

// LocalNamed returns the name of a variable that is declared on a line.
func (f *File) LocalNamed(name string, line int) Node {
	return f.Covering(line).Where(spelled(name)).First(func(n Node) bool { return n.Variable().IsLocal() && n.Variable().Definition() == n })
}

// WithDeclarations gives the user's variables and fields in paths of references their places, which a binary does not have.
// It also asks for the files that allocated, so that a run keeps them.
func (m *Model) WithDeclarations(p *profile.Profile) *profile.Profile {
	const leastShare = 0.001
	space := p.MetricIndex(profile.HeldSpace)
	least, bytes := leastShare*p.Total(space), map[string]float64{}
	for s, value := range p.Values[space] {
		for _, location := range p.Stacks.Row(s) {
			for _, at := range p.Positions(location) {
				bytes[at.SystemName] += float64(value)
			}
		}
		for _, label := range []string{profile.AllocatedLabel, profile.CallerLabel} {
			if at := p.LabelledLine(s, label); at.File != "" {
				m.File(at.File)
			}
		}
	}
	places := map[string]Place{}
	return p.Relocated(func(s, depth int) []profile.Position {
		positions := p.Positions(p.Stacks.Row(s)[depth])
		for i, at := range positions {
			if at.File != "" || symbol.Package(at.SystemName) == "" || bytes[at.SystemName] < least {
				continue
			}
			if _, known := places[at.SystemName]; !known {
				places[at.SystemName] = m.Declared(at.SystemName).Place()
			}
			positions[i].File, positions[i].Line = places[at.SystemName].File, int32(places[at.SystemName].Line)
		}
		return positions
	})
}

// Upkeep is what a package does to a variable, a field, or a collection in one.
type Upkeep struct {
	// Adds put more into it, Sets give it or an element a value, and Removes take something out or may.
	Adds, Sets, Removes Nodes
	// IsWhole asks whether nothing else could take anything out.
	IsWhole Answer
}

// The methods of the standard library's collections.
var (
	addingMethods = []string{
		"sync.(*Map).Store", "sync.(*Map).LoadOrStore", "sync.(*Map).Swap", "sync.(*Pool).Put", "container/list.(*List).PushBack", "container/list.(*List).PushFront",
		"container/list.(*List).InsertBefore", "container/list.(*List).InsertAfter", "bytes.(*Buffer).Write", "bytes.(*Buffer).WriteString", "strings.(*Builder).WriteString",
	}
	removingCalls = []string{
		"delete", "clear", "maps.DeleteFunc", "sync.(*Map).Delete", "sync.(*Map).LoadAndDelete", "sync.(*Map).CompareAndDelete", "sync.(*Map).Clear",
		"container/list.(*List).Remove", "container/list.(*List).Init",
	}
)

// Upkeep is about the collection that lies so many indexings deep in the variable: 1 for the slices in a map of them.
func (v Variable) Upkeep(depth int) (u Upkeep) {
	name := v.Definition()
	if u.IsWhole = yes; !name.Exists() {
		return Upkeep{}
	} else if v.Exported() && !v.IsLocal() && v.Pkg().Name() != "main" {
		u.doubt(name, "other packages can change it")
	} else if v.Is(types.ParamVar, types.RecvVar) {
		u.doubt(name, "it is the caller's")
	}
	for _, use := range v.Uses() {
		e, left := use.Whole(), depth
		if use.IsIn(edge.KeyValueExpr_Key) && v.IsField() {
			u.Sets = append(u.Sets, use.Parent())
			continue
		}
		for ; left > 0 && e.IsIn(edge.IndexExpr_X); left-- {
			e = e.Parent()
		}
		u.note(e, left > 0)
	}
	return u
}

func (u *Upkeep) doubt(at Node, why string) {
	u.IsWhole = u.IsWhole.And(Answer{Unknown, at.Step("%s", why)})
}

// note takes one mention of the collection, or of one that holds it.
func (u *Upkeep) note(e Node, isOuter bool) {
	parent, t := e.Parent(), e.Type()
	call := parent.Call()
	if parent.IsMethod() {
		call = parent.Parent().Call()
	}
	switch {
	case e.IsIn(edge.AssignStmt_Lhs):
		u.noteAssignment(e, parent.Values().At(e.Index()))
	case call.Is(removingCalls...) && (parent.IsMethod() || e.Index() == 0), IsChan(t) && (parent.HasOp(token.ARROW) && !e.IsIn(edge.SendStmt_Chan) || e.IsIn(edge.RangeStmt_X)):
		u.Removes = append(u.Removes, parent)
	case e.IsIn(edge.SendStmt_Chan), parent.IsMethod() && call.Is(addingMethods...), e.IsIn(edge.IndexExpr_X) && parent.IsMapWrite():
		u.Adds = append(u.Adds, parent)
	case e.IsIn(edge.IndexExpr_X) && parent.IsIn(edge.AssignStmt_Lhs):
		if value := parent.Parent().Values().At(parent.Index()); value.IsNil() || value.IsZero() {
			u.Removes = append(u.Removes, parent)
		} else {
			u.Sets = append(u.Sets, parent)
		}
	case e.IsIn(edge.IndexExpr_X), call.Is("len", "cap"), e.IsIn(edge.BinaryExpr_X, edge.BinaryExpr_Y):
	case isOuter:
		u.doubt(e, "its elements are reached in another way here")
	case parent.IsMethod() && IsNamed(t, "sync.Map", "container/list.List"), e.IsIn(edge.RangeStmt_X):
	case IsSlice(t) && !e.IsAddressed():
		// A copy of a slice cannot shorten it.
	case IsMap(t) && e.IsIn(edge.CallExpr_Args) && call.Callee != nil && symbol.IsStandard(symbol.Package(call.Name)):
	default:
		u.doubt(e, "other code gets hold of it here")
	}
}

func (u *Upkeep) noteAssignment(target, value Node) {
	isTested := func(branch Node) bool {
		return branch.Parent().Child(edge.IfStmt_Cond).All().Any(func(n Node) bool { return n.HasOp(token.EQL) && n.X().IsSame(target) && n.Y().IsNil() })
	}
	isFresh := target.IsField() && (target.X().Declaration().Value.IsNew() || target.X().Declaration().Value.IsMade())
	switch grown := target.Parent().Grown(); {
	case grown.Exists(), value.Call().Is("append") && value.Call().Arg(0).IsSame(target):
		u.Adds = append(u.Adds, target)
	case isFresh, target.Func().Name() == "init", value.IsMade() && target.Branches(Node{}).Any(isTested):
		u.Sets = append(u.Sets, target)
	default:
		u.Removes = append(u.Removes, target)
		if !value.IsNil() {
			u.Sets = append(u.Sets, target)
		}
	}
}
