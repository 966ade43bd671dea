package behaviour

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/sys/toolchain"
)

// change is how two versions differ.
type change struct {
	before, after *version
	// edited are the new declarations whose text has changed, and changed those, followed by all that they give another meaning.
	edited, changed program.Nodes
	// removed are the old declarations that the new code lacks.
	removed  program.Nodes
	mentions map[program.Node]program.Nodes
	called   map[program.Node]program.Enclosure
	// reshaped holds the types, as reflect names them, whose new values are of no use to the old code. retyped holds
	// the fields that have another type, as "pkg.T.field".
	reshaped, retyped map[string]bool
}

func readChange(ctx context.Context, before, after *toolchain.Go, patterns []string) (*change, error) {
	c := &change{mentions: map[program.Node]program.Nodes{}, called: map[program.Node]program.Enclosure{}, reshaped: map[string]bool{}, retyped: map[string]bool{}}
	var group errgroup.Group
	group.Go(func() (err error) { c.before, err = readVersion(ctx, before, patterns); return err })
	group.Go(func() (err error) { c.after, err = readVersion(ctx, after, patterns); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.edited = c.after.all.Where(func(decl program.Node) bool {
		old := c.former(decl)
		return !old.Exists() || wording(old) != wording(decl)
	})
	c.changed = c.edited.Where(func(decl program.Node) bool { return !c.onlyGainsPrivateFields(decl) })
	c.removed = c.before.all.Where(c.isRemoved)
	for _, old := range c.removed {
		c.spread(old, c.successor)
	}
	for count := 0; count < len(c.changed); {
		for ; count < len(c.changed); count++ {
			c.spread(c.changed[count], func(decl program.Node) program.Node { return decl })
			c.spread(c.former(c.changed[count]), c.successor)
		}
		c.changed = append(c.changed, c.after.all.Where(func(decl program.Node) bool { return !slices.Contains(c.changed, decl) && c.isAffected(decl) })...)
	}
	for _, decl := range c.edited.Where(program.Is[*ast.TypeSpec]) {
		c.noteShape(decl)
	}
	return c, nil
}

// isRemoved is false for a package that is still there, and that the patterns no longer lead to.
func (c *change) isRemoved(old program.Node) bool {
	if c.successor(old).Exists() {
		return false
	}
	_, err := c.after.g.ReadFile(old.File().Name)
	return err != nil || c.after.model.Owns(old.File().Name)
}

// spread counts as changed what a changed declaration of either version alters for code that does not name it: the variables
// that it fills, and the type whose interfaces it decides. inNew finds those in the new version.
func (c *change) spread(decl program.Node, inNew func(program.Node) program.Node) {
	if !decl.Exists() {
		return
	}
	altered := decl.Filled()
	if now := inNew(decl); (!now.Exists() || !c.isKept(namesOf(now)[0])) && (program.Func{Node: decl}).IsCalledUnnamed() {
		altered = append(altered, decl.Child(edge.FuncDecl_Recv).Mentioned()...)
	}
	for _, other := range altered {
		if now := inNew(other); now.Exists() && !slices.Contains(c.changed, now) {
			c.changed = append(c.changed, now)
		}
	}
}

// onlyGainsPrivateFields reports whether a declaration is of a struct that is the same to all code which has not changed.
func (c *change) onlyGainsPrivateFields(decl program.Node) bool {
	if !program.Is[*ast.TypeSpec](decl) || !program.Is[*ast.TypeSpec](c.former(decl)) {
		return false
	}
	now, isStruct := namesOf(decl)[0].Type().Underlying().(*types.Struct)
	old, wasStruct := namesOf(c.former(decl))[0].Type().Underlying().(*types.Struct)
	if !isStruct || !wasStruct {
		return false
	}
	kept := 0
	for i := range now.NumFields() {
		field := now.Field(i)
		if kept < old.NumFields() && old.Field(kept).Name() == field.Name() && spelling(old.Field(kept).Type()) == spelling(field.Type()) && old.Tag(kept) == now.Tag(i) {
			kept++
		} else if field.Exported() || field.Embedded() {
			return false
		}
	}
	return kept == old.NumFields()
}

// former returns the old version of a declaration, if there is one.
func (c *change) former(decl program.Node) program.Node {
	return c.before.named[keyOf(namesOf(decl)[0])]
}

// successor is the reverse of former.
func (c *change) successor(old program.Node) program.Node {
	return c.after.named[keyOf(namesOf(old)[0])]
}

func (c *change) mentioned(decl program.Node) program.Nodes {
	if _, known := c.mentions[decl]; !known {
		c.mentions[decl] = decl.Mentioned()
	}
	return c.mentions[decl]
}

func isStart(decl program.Node) bool { return program.Func{Node: decl}.Name() == "init" }

// isAffected does not follow calls from a function, since a changed function is compared by itself. It does from initialisation.
func (c *change) isAffected(decl program.Node) bool {
	if c.mentioned(decl).Any(func(other program.Node) bool {
		return !program.Is[*ast.FuncDecl](other) && slices.Contains(c.changed, other)
	}) {
		return true
	} else if (isStart(decl) || program.Is[*ast.ValueSpec](decl)) && c.changed.Any(c.calledBy(decl).Has) {
		return true
	}
	return namesOf(decl)[0].Variable().Exists() && c.changed.Any(func(other program.Node) bool { return isStart(other) && slices.Contains(c.mentioned(other), decl) })
}

// calledBy returns what a piece of initialisation may run. A function that it only puts in a table is none of that.
func (c *change) calledBy(start program.Node) program.Enclosure {
	reach, known := c.called[start]
	for _, call := range start.All().Calls() {
		if !known && !call.IsBuiltin() && !program.Is[*ast.FuncLit](call.Func().Node) {
			reach, _ = reach.With(call.Node)
		}
	}
	c.called[start] = reach
	return reach
}

// spelling is the same for one type in both versions, whatever its parameters are called.
func spelling(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, nil)
	}
	text := fmt.Sprint(signature.Variadic())
	if signature.Recv() != nil {
		text += spelling(signature.Recv().Type())
	}
	for _, list := range []*types.Tuple{signature.Params(), signature.Results()} {
		for v := range list.Variables() {
			text += " " + spelling(v.Type())
		}
		text += ";"
	}
	return strings.ReplaceAll(text, "interface{}", "any")
}

// isKept reports whether the old version has a name, with the same type.
func (c *change) isKept(name program.Node) bool {
	return namesOf(c.before.named[keyOf(name)]).Any(func(old program.Node) bool {
		return old.Text() == name.Text() && old.Object() != nil && name.Object() != nil && spelling(old.Object().Type()) == spelling(name.Object().Type())
	})
}

func (c *change) noteShape(decl program.Node) {
	now, old := namesOf(decl)[0].Object(), namesOf(c.former(decl)).At(0).Object()
	if now == nil {
		return
	}
	name := now.Pkg().Name() + "." + now.Name()
	if old == nil || !program.IsStruct(old.Type()) || !program.IsStruct(now.Type()) {
		c.reshaped[name] = old == nil || !program.IsInterface(now.Type()) && spelling(old.Type().Underlying()) != spelling(now.Type().Underlying())
		return
	}
	fields := map[string]string{}
	for field := range now.Type().Underlying().(*types.Struct).Fields() {
		fields[field.Name()] = spelling(field.Type())
	}
	for field := range old.Type().Underlying().(*types.Struct).Fields() {
		// A lock is never copied, so the old code misses nothing without it.
		if fields[field.Name()] != spelling(field.Type()) && !program.IsNamed(field.Type(), "sync.Mutex", "sync.RWMutex") {
			c.reshaped[name], c.retyped[name+"."+field.Name()] = true, true
		}
	}
}

// bareName is a type's name, as reflect writes it, without its type arguments.
func bareName(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return name
}

// statements returns those of the new functions that begin on a line which the old ones do not have.
func (c *change) statements() (all program.Nodes) {
	unindented := func(decl program.Node) string {
		var text strings.Builder
		for line := range strings.Lines(decl.Text()) {
			text.WriteString(strings.TrimSpace(line) + "\n")
		}
		return text.String()
	}
	for _, decl := range c.edited.Where(func(decl program.Node) bool { return program.Is[*ast.FuncDecl](decl) && !decl.File().UsesCgo() }) {
		now, old := unindented(decl), unindented(c.former(decl))
		all = append(all, decl.All().Where(func(n program.Node) bool {
			return n.IsListed() && !program.Is[*ast.CaseClause](n) && !program.Is[*ast.CommClause](n) && edit.Follow(now, old, n.FirstLine()-decl.FirstLine()+1) == 0
		})...)
	}
	return all
}

// errorVariables returns the names of those that both versions of a package have.
func (c *change) errorVariables(p *program.Package) (names []string) {
	for _, decl := range p.Declarations() {
		for _, name := range namesOf(decl) {
			if name.Variable().Exists() && !name.IsBlank() && program.IsError(name.Type()) && c.isKept(name) {
				names = append(names, name.Text())
			}
		}
	}
	return names
}
