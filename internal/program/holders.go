package program

import (
	"cmp"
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
	// Apart from removingCalls, these neither delete from a map nor hand it on.
	readingPackages = []string{"maps", "fmt", "log", "log/slog", "encoding/json", "encoding/gob"}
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
	} else if v.Embedded() {
		u.doubt(name, "its methods can be called without its name")
	}
	if v.IsField() {
		u.noteStructs(v)
	} else if declared := v.Declaration(); !declared.Statement.Exists() {
		u.noteOrigin(name, v.Type())
	} else {
		u.noteOrigin(declared.Value, v.Type())
	}
	for _, use := range v.Uses() {
		e, left := use.Whole(), depth
		if use.IsIn(edge.KeyValueExpr_Key) && v.IsField() {
			u.Sets = append(u.Sets, use.Parent())
			u.noteOrigin(use.Parent().Child(edge.KeyValueExpr_Value), v.Type())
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

// noteOrigin doubts a map, a channel or a pointer that is not made on the spot, since it has another name too.
func (u *Upkeep) noteOrigin(value Node, t types.Type) {
	isNew := value.IsMade() || value.IsNew() || value.IsNil() || value.Call().Is("container/list.New", "maps.Clone", "maps.Collect")
	if value.Exists() && !isNew && (IsMap(t) || IsChan(t) || IsPointer(t)) {
		u.doubt(value, "it comes from other code here")
	}
}

// noteStructs takes what sets a field without naming it: a literal with no keys, an assignment to the whole struct, or a conversion of it.
func (u *Upkeep) noteStructs(field Variable) {
	index := func(t types.Type) int {
		if p, ok := t.(*types.Pointer); ok {
			t = p.Elem()
		}
		s, ok := t.Underlying().(*types.Struct)
		if !ok {
			return -1
		}
		return slices.IndexFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Origin() == field.Var })
	}
	for _, root := range field.pkg.Roots().Where(Node.Exists) {
		for c := range root.cursor.Preorder((*ast.AssignStmt)(nil), (*ast.CompositeLit)(nil), (*ast.CallExpr)(nil)) {
			n := Node{root.file, c}
			if Is[*ast.CompositeLit](n) && n.Type() != nil {
				if i, values := index(n.Type()), n.Children(edge.CompositeLit_Elts); i >= 0 && !Is[*ast.KeyValueExpr](values.At(i)) {
					u.noteOrigin(values.At(i), field.Type())
				}
			} else if from := n.Converted().Type(); from != nil && n.Type() != nil && index(from) != index(n.Type()) && !IsInterface(n.Type()) {
				u.doubt(n, "the struct that has it is converted here")
			}
			for _, target := range n.Targets() {
				if n.HasOp(token.ASSIGN) && target.Type() != nil && !isFirstValue(target) && anyPart(target.Type(), false, func(t types.Type) bool { return !IsPointer(t) && index(t) >= 0 }) {
					u.doubt(target, "the struct that has it is replaced here")
				}
			}
		}
	}
}

// note takes one mention of the collection, or of one that holds it.
func (u *Upkeep) note(e Node, isOuter bool) {
	parent, t := e.Parent(), e.Type()
	call := parent.Call()
	if parent.IsMethod() && parent.IsIn(edge.CallExpr_Fun) {
		call = parent.Parent().Call()
	}
	switch {
	case e.IsIn(edge.AssignStmt_Lhs):
		u.noteAssignment(e, parent.Values().At(e.Index()), isOuter)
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
	case e.IsIn(edge.AssignStmt_Rhs) && parent.Targets().At(e.Index()).IsBlank():
	case isOuter:
		u.doubt(e, "its elements are reached in another way here")
	case parent.IsMethod() && call.Exists() && IsNamed(t, "sync.Map", "container/list.List"), e.IsIn(edge.RangeStmt_X):
	case IsSlice(t) && !e.IsAddressed():
		// A copy of a slice cannot shorten it, but can clear its elements.
		if use, ok := e.Flow().First(Changed); ok && !call.Is("append") && !IsPlain(t.Underlying().(*types.Slice).Elem()) {
			u.doubt(use.At, "its elements may be cleared here")
		}
	case IsMap(t) && e.IsIn(edge.CallExpr_Args) && slices.Contains(readingPackages, symbol.Package(call.Name)):
	default:
		u.doubt(e, "other code gets hold of it here")
	}
}

func (u *Upkeep) noteAssignment(target, value Node, isOuter bool) {
	if call := value.Call(); target.Parent().Grown().Exists() || call.Is("append") && call.Arg(0).IsSame(target) {
		u.Adds = append(u.Adds, target)
		for _, element := range call.Args()[1:] {
			if isOuter {
				u.noteOrigin(element, element.Type())
			}
		}
		return
	}
	u.noteOrigin(cmp.Or(value, target), target.Type())
	if !isFirstValue(target) {
		u.Removes = append(u.Removes, target)
	}
	if !value.IsNil() {
		u.Sets = append(u.Sets, target)
	}
}

// isFirstValue reports whether an assignment finds nothing to replace: its target is nil or missing, is part of a new value, or is being set up.
func isFirstValue(target Node) bool {
	isTested := func(branch Node) bool {
		test := branch.Parent().Child(edge.IfStmt_Cond).Unparen()
		if !branch.IsIn(edge.IfStmt_Body) {
			return false
		} else if test.HasOp(token.NOT) {
			lookup := test.X().Definition().Parent()
			return len(lookup.Targets()) == 2 && test.X().Definition().Index() == 1 && lookup.Values().At(0).IsSame(target)
		}
		return test.HasOp(token.EQL) && test.X().IsSame(target) && test.Y().IsNil()
	}
	if target.Branches(Node{}).Any(isTested) || target.Func().Name() == "init" {
		return true
	}
	v := target.Variable()
	if !target.IsField() {
		// main runs once.
		isOnce := target.Func().Name() == "main" && len(target.Loops()) == 0 && len(v.Uses().Where(Node.IsWritten)) == 1
		return isOnce && v.Declaration().Statement.Exists() && !v.Declaration().Value.Exists()
	}
	owner := target.X().Variable()
	made := owner.Declaration().Value
	isFirst := v.UsesIn(target.Func().Node).At(0).Whole() == target
	return (made.IsNew() || made.IsMade()) && owner.IsLocal() && owner.Owner() == target.Func() && len(owner.LoopsAround(target)) == 0 && isFirst
}
