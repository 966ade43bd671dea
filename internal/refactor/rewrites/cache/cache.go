// Package cache puts a bounded cache, or a table of all results, in front of a function that only computes.
package cache

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the draft cache. The claims that it starts from do not count a benchmark's own loop as repetition.
var Rule = patch.Rule{Name: "cache", Kinds: []finding.Kind{finding.RepeatedWork, finding.FastPath}, SavesWork: true, IsDraft: true, Apply: apply}

// mostKept is the number of results at which a cache starts afresh.
const mostKept = 1 << 14

// draft turns a function into a front for its old body, which gets the name compute. So recursion goes through the front too.
type draft struct {
	*patch.Patch
	fn            program.Func
	name, compute string
	// results has the type of each.
	params, results program.Nodes
}

func apply(p *patch.Patch, n program.Node) error {
	if p.Claim.Remedy != finding.Cache && p.Claim.Remedy != finding.Table {
		return nil
	}
	call := callAt(p, n)
	fn := call.Target()
	if !fn.IsOwn() || fn.File().Package() != n.File().Package() || !fn.Body().Exists() {
		return nil
	}
	d := draft{Patch: p, fn: fn, name: call.Callee.Name(), params: fn.Params()}
	for _, field := range fn.Child(edge.FuncDecl_Type).Child(edge.FuncType_Results).Children() {
		d.results = append(d.results, slices.Repeat(field.Children(edge.Field_Type), max(len(field.Children(edge.Field_Names)), 1))...)
	}
	isSmall := len(d.params) == 1 && len(d.results) == 1 && program.IsKind(d.params[0].Type().Underlying(), types.Byte)
	isRune := len(d.params) == 1 && len(d.results) == 1 && d.params[0].Type() == types.Universe.Lookup("rune").Type()
	isTable := isSmall && fn.IsNotRecursive().IsYes() || isRune && p.Claim.Remedy == finding.Table
	if !isTable && p.Claim.Remedy == finding.Table || len(d.params) == 0 || d.isFront() {
		return nil
	}
	p.Subject = fn.Child(edge.FuncDecl_Name)
	p.Propose("keep the results of %s in a %s", d.name, map[bool]string{true: "table", false: "cache"}[isTable])
	if err := d.check(call, isTable); err != nil {
		return err
	}
	p.Declares, d.compute = true, p.GlobalNamed("compute"+patch.Capitalized(d.name))
	if isTable {
		return d.table(isSmall)
	}
	d.cache()
	return nil
}

// callAt returns a call of the function that repeats its work. A profile puts that work on lines inside it, or further down.
func callAt(p *patch.Patch, n program.Node) program.Call {
	if p.Claim.Callee == "" && n.Call().Node == n {
		return n.Call()
	} else if p.Claim.Callee == "" || !n.IsIn(edge.FuncDecl_Body) {
		return program.Call{}
	}
	for _, root := range n.File().Package().Roots() {
		for _, call := range root.All().Calls() {
			if call.Is(p.Claim.Callee) {
				return call
			}
		}
	}
	return program.Call{}
}

// isFront reports whether the function looks its result up already, or is called only by such a one or to fill a table.
func (d draft) isFront() bool {
	looksUp := func(fn program.Node) bool {
		return !fn.HasLoop() && fn.All().Any(func(n program.Node) bool {
			return program.Is[*ast.IndexExpr](n) && n.X().Root().Is(types.PackageVar) && n.Y().Variable().IsLocal()
		}) &&
			(len(fn.All().Calls()) == 0 || fn.All().CallOf("sync.(*Mutex).Lock").Exists())
	}
	return looksUp(d.fn.Node) || d.fn.Mentions().Any(func(call program.Node) bool { return !program.Is[*ast.FuncDecl](call.Top()) || looksUp(call.Top()) })
}

func (d draft) check(call program.Call, isTable bool) error {
	signature := d.fn.Signature()
	// Equal floats may differ in the sign of zero, and one that is not a number equals none.
	isKey := func(param program.Node) bool {
		return !param.IsBlank() && program.Has(param.Type(), types.IsInteger|types.IsString|types.IsBoolean)
	}
	switch {
	case signature.Recv() != nil || signature.TypeParams() != nil:
		return errors.New("it is a method, or generic")
	case !d.params.Every(isKey):
		return errors.New("its parameters are not all integers, strings and booleans")
	case len(d.results) == 0 || !d.results.Every(func(result program.Node) bool {
		return program.IsPlain(result.Type()) || program.IsError(result.Type())
	}):
		return errors.New("its callers would share a result that they could change")
	case slices.ContainsFunc(d.fn.All().Calls(), func(inner program.Call) bool { return inner.Is("recover") && inner.Func() == d.fn }):
		return errors.New("its recover would no longer be in the function that is deferred")
	case call.Avoids(program.SeesFrames).IsNo():
		return call.Avoids(program.SeesFrames).Err()
	}
	read, fixed := d.fn.PackageVariables()
	if err := cmp.Or(call.LeavesNoTrace().Err(), fixed.Err()); err != nil {
		return fmt.Errorf("it may do more than compute: %w", err)
	}
	if read != nil && isTable {
		d.Assume("nothing changes %s, not even an init function", patch.NamesOf(read))
	} else if read != nil {
		d.Assume("nothing changes %s", patch.NamesOf(read))
	}
	if d.results.Any(func(result program.Node) bool { return program.IsError(result.Type()) }) {
		d.Assume("callers may share an error")
	}
	return nil
}

// front puts declarations before the function, and a new body before its old one.
func (d draft) front(declarations, body string) {
	start := d.fn.Pos()
	if doc := d.fn.Child(edge.FuncDecl_Doc); doc.Exists() {
		start = doc.Pos()
	}
	d.Insert(d.fn.Node, start, declarations+"\n\n")
	signature := d.fn.File().Between(d.Subject.End(), d.fn.Body().Pos())
	d.Insert(d.fn.Node, d.fn.Body().Pos(), fmt.Sprintf("{\n%s\n}\n\nfunc %s%s", body, d.compute, signature))
}

func (d draft) table(isWhole bool) error {
	if err := d.fn.RunsAfterInit().Err(); err != nil {
		return fmt.Errorf("it may run before its table is filled: %w", err)
	}
	table, param := d.GlobalNamed(patch.Uncapitalized(d.name)+"Table"), d.params[0]
	size, values, body := 256, "byte", fmt.Sprintf("return %s[%s]", table, param.Text())
	if !isWhole {
		size, values, body = 128, "ASCII character", fmt.Sprintf("if 0 <= %s && %[1]s < 128 {\n%s\n}\nreturn %s(%[1]s)", param.Text(), body, d.compute)
	}
	d.Assume("%s returns for every %s, also those that it never got before", d.name, values)
	d.front(fmt.Sprintf("%s\nvar %s = func() (results [%d]%s) {\nfor i := range results {\nresults[i] = %s(%s(i))\n}\nreturn results\n}()",
		d.Comment(table+" is filled as the program starts. That assumes"), table, size, d.results[0].Text(), d.compute, param.Declaration().Type.Text()), body)
	return nil
}

// record is the type of a cache's keys or values, with the code that makes one and the code for its parts.
type record struct{ declaration, kind, made, parts string }

func (d draft) recordOf(role, variable string, names []string, kinds program.Nodes) record {
	if len(names) == 1 {
		return record{"", kinds[0].Text(), names[0], variable}
	}
	kind := d.GlobalNamed(patch.Uncapitalized(d.name) + role)
	var fields, parts []string
	for i, name := range names {
		fields, parts = append(fields, name+" "+kinds[i].Text()), append(parts, variable+"."+name)
	}
	return record{fmt.Sprintf("type %s struct {\n%s\n}\n\n", kind, strings.Join(fields, "\n")), kind, kind + "{" + strings.Join(names, ", ") + "}", strings.Join(parts, ", ")}
}

func (d draft) cache() {
	var params, results []string
	var kinds program.Nodes
	for _, param := range d.params {
		params, kinds = append(params, param.Text()), append(kinds, param.Declaration().Type)
	}
	for i, result := range d.results {
		name := cmp.Or(d.fn.Signature().Results().At(i).Name(), "_")
		if name == "_" && program.IsError(result.Type()) && !slices.Contains(results, "err") {
			name = "err"
		} else if name == "_" {
			name = "value" + strings.TrimPrefix(fmt.Sprint(i+1), "1")
		}
		results = append(results, name)
	}
	cache, result, ok := d.GlobalNamed(patch.Uncapitalized(d.name)+"Cache"), d.LocalAt(d.fn.Node, "cached"), d.LocalAt(d.fn.Node, "isCached")
	key, value, first := d.recordOf("Inputs", "", params, kinds), d.recordOf("Results", result, results, d.results), ""
	if len(params) > 1 {
		name := d.LocalAt(d.fn.Node, "inputs")
		first, key.made = name+" := "+key.made+"\n", name
	}
	d.Assume("real inputs of %s repeat as those measured do, and %d of them may stay in memory with their results", d.name, mostKept)
	d.front(fmt.Sprintf("%s%s%s\nvar %s struct {\n%s.Mutex\nresults map[%s]%s\n}", key.declaration, value.declaration,
		d.Comment(cache+" starts afresh when it is full. It assumes"), cache, d.ImportAt(d.fn.Node, "sync"), key.kind, value.kind),
		first+fmt.Sprintf(`%[1]s.Lock()
%[2]s, %[3]s := %[1]s.results[%[4]s]
%[1]s.Unlock()
if !%[3]s {
	%[5]s = %[6]s(%[7]s)
	%[1]s.Lock()
	if %[1]s.results == nil || len(%[1]s.results) >= %[8]d {
		%[1]s.results = map[%[9]s]%[10]s{}
	}
	%[1]s.results[%[4]s] = %[2]s
	%[1]s.Unlock()
}
return %[5]s`, cache, result, ok, key.made, value.parts, d.compute, strings.Join(params, ", "), mostKept, key.kind, value.kind))
}
