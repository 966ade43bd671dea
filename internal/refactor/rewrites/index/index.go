// Package index puts a map beside a slice that is searched again and again.
package index

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the draft index.
var Rule = patch.Rule{Name: "index", Kinds: []finding.Kind{finding.LinearSearch, finding.Quadratic}, SavesWork: true, IsDraft: true, Apply: apply}

// draft is the map for one search. It has the position of the first element with each key, or only true.
type draft struct {
	*patch.Patch
	search
	name, keyType string
}

func apply(p *patch.Patch, n program.Node) error {
	s, ok := searchAt(n)
	if p.Claim.Remedy != finding.Index || !ok || !program.IsSlice(s.list.Type()) || !s.list.Variable().Exists() {
		return nil
	}
	p.Propose("keep a map beside %s", s.list)
	calls := s.callsOf(n.Func())
	if calls == nil {
		return (&draft{Patch: p, search: s}).place()
	}
	var refusal error
	var lists []program.Variable
	for _, call := range calls {
		trial := *p
		if err := (&draft{Patch: &trial, search: call}).place(); err != nil {
			refusal = err
		} else {
			*p, lists = trial, append(lists, call.list.Variable())
		}
	}
	if lists == nil {
		return refusal
	} else if fn := n.Func(); len(lists) == len(fn.Mentions()) && !token.IsExported(fn.Name()) && !fn.Child(edge.FuncDecl_Doc).Exists() && !strings.Contains(fn.Text(), "//") &&
		!fn.File().Package().IsUnbuiltName(fn.Name()) {
		p.Remove(fn.Node)
	}
	p.Propose("keep a map beside %s", patch.NamesOf(lists))
	return nil
}

// place puts the map where it lasts for many searches: before the loop that makes them, or else beside the list itself.
func (d *draft) place() error {
	v, home := d.list.Variable(), d.node
	for _, loop := range v.LoopsAround(d.node) {
		// An inner call would append to the same field, and keep only its own map in step.
		isReentered := v.IsField() && v.UsesIn(loop.Node).Any(program.Node.IsWritten) && loop.Func().IsNotRecursive().IsNo()
		if d.list.IsField() && !loop.Keeps(d.list.X()) || isReentered || loop.IsBenchmark() || synchronises(loop) {
			break
		}
		home = loop.Node
	}
	if !v.Exists() || home == d.node && v.IsLocal() {
		return errors.New("its function searches it only once, or waits between searches")
	} else if err := d.check(); err != nil {
		return err
	}
	stem := v.Name() + "By" + patch.Capitalized(cmp.Or(d.path[strings.LastIndex(d.path, ".")+1:], "value"))
	if !d.givesPosition {
		stem = "in" + patch.Capitalized(v.Name())
	}
	if v.Is(types.PackageVar) {
		d.name = d.GlobalNamed(patch.Uncapitalized(stem))
		return d.besideVariable(v)
	} else if home == d.node {
		d.name = d.GlobalNamed(patch.Uncapitalized(stem))
		return d.besideField(v)
	}
	d.name = d.LocalAt(d.node, patch.Uncapitalized(stem))
	return d.beforeLoop(v, home)
}

func (d *draft) check() error {
	t := d.key.Type()
	if d.path == "" {
		t = program.Elem(d.list.Type())
	}
	isForeign := false
	d.keyType = types.TypeString(t, func(p *types.Package) string {
		isForeign = isForeign || p != d.node.File().Package().Types
		return ""
	})
	switch {
	case isForeign || !program.IsPlain(t) && !program.IsPointer(t) || !d.key.IsPortable().IsYes():
		return errors.New("its keys are interfaces, or of another package or build")
	case !d.key.IsInert() || !d.list.IsInert():
		return errors.New("working out the key has an effect")
	case !d.found.Exists() && len(d.node.LaterCalls()) > 0:
		return errors.New("a call in the same statement could run before the map is read")
	// A loop or a function works the key out only when it has an element to compare.
	case d.compared.Exists() && (d.found.Exists() || d.node.Contains(d.compared)) && !d.key.Avoids(program.Panics).IsYes():
		d.Assume("%s does not panic while %s is empty", d.key, d.list)
	}
	return nil
}

// explain notes what the model cannot see, and returns the comment that says so.
func (d *draft) explain() string {
	if d.path == "" {
		d.Assume("no other code changes %s or its elements", d.list)
	} else {
		d.Assume("no other code changes %s, its elements or their %s", d.list, d.path[1:])
	}
	for n := d.compared; n.IsField(); n = n.X() {
		if program.IsPointer(n.X().Type()) || n.IsPromoted() {
			d.Assume("no nil pointer stands in the way to any element's %s", d.path[1:])
		}
	}
	return d.Comment(d.name + " saves a search. It assumes")
}

func (d *draft) mapType() string {
	return fmt.Sprintf("map[%s]%s", d.keyType, map[bool]string{true: "int", false: "bool"}[d.givesPosition])
}

// fill returns the code that makes the map for a whole list. Of equal keys the first has to stay, so it goes backwards.
func (d *draft) fill(table, list string) string {
	if d.givesPosition {
		return fmt.Sprintf("%s := make(%s, len(%s))\nfor %[5]s := len(%[3]s) - 1; %[5]s >= 0; %[5]s-- {\n%[1]s[%[3]s[%[5]s]%[4]s] = %[5]s%[6]s\n}", table, d.mapType(), list, d.path, d.counter(), d.offset())
	}
	return fmt.Sprintf("%s := make(%s, len(%s))\nfor %[5]s := range %[3]s {\n%[1]s[%[3]s[%[5]s]%[4]s] = true\n}", table, d.mapType(), list, d.path, d.counter())
}

func (d *draft) counter() string {
	if d.list.HasName("i") {
		return d.LocalAt(d.node, "at")
	}
	return "i"
}

// offset makes a missing key come out as -1, for a call.
func (d *draft) offset() string { return map[bool]string{true: " + 1"}[!d.found.Exists()] }

// upkeep returns the code that follows an append.
func (d *draft) upkeep(table string, appending program.Node) (string, error) {
	call, list := appending.Grown(), appending.Targets()[0].Text()
	if call.IsSpread() || len(call.Args()) != 2 {
		return "", fmt.Errorf("line %d appends several elements at once", appending.FirstLine())
	}
	key := fmt.Sprintf("%s[len(%[1]s)-1]%s", list, d.path)
	if added := call.Arg(1); program.Is[*ast.Ident](added) && !added.IsNil() {
		key = added.Text() + d.path
	}
	if !d.givesPosition {
		return fmt.Sprintf("%s[%s] = true", table, key), nil
	}
	return fmt.Sprintf("if _, ok := %s[%s]; !ok {\n%[1]s[%[2]s] = len(%s)%s\n}", table, key, list, map[bool]string{true: " - 1"}[d.found.Exists()]), nil
}

// lookUp puts the map in the place of the search.
func (d *draft) lookUp(table string) {
	entry := table + "[" + d.key.Text() + "]"
	if !d.found.Exists() {
		if d.givesPosition && d.node.IsIn(edge.AssignStmt_Rhs, edge.ReturnStmt_Results, edge.CallExpr_Args) {
			entry += " - 1"
		} else if d.givesPosition {
			entry = "(" + entry + " - 1)"
		}
		d.Replace(d.node, entry)
		return
	}
	counter, element := d.node.Loop().Counter(), d.node.Child(edge.RangeStmt_Value).Variable()
	position, first, ok := "_", "", "ok"
	if counter.IsIn(d.found) {
		position = counter.Name()
	} else if element.IsIn(d.found) {
		position = d.LocalAt(d.node, "at")
	}
	if element.IsIn(d.found) {
		first = fmt.Sprintf("\n%s := %s[%s]", element.Name(), d.list.Text(), position)
	}
	if d.node.HasName(ok) {
		ok = d.LocalAt(d.node, "isThere")
	}
	// Edits at the two ends leave the block free for others.
	last := d.found.Statements().Last()
	d.Edits = append(d.Edits, patch.Edit{In: d.node, From: d.node.Pos(), To: d.found.Pos() + 1, Text: fmt.Sprintf("if %s, %s := %s; %[2]s {%[4]s", position, ok, entry, first)},
		patch.Edit{In: d.node, From: d.found.End(), To: d.node.End()})
	if last.Op() == token.BREAK && !last.Child(edge.BranchStmt_Label).Exists() {
		d.Remove(last)
	}
}
