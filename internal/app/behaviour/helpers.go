package behaviour

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hone/hone/internal/measure/calls"
	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/program"
)

// enclose asks both versions, since either may be the one that reaches out.
func (j *job) enclose(s *subject, decl program.Node) (before, now program.Enclosure, err error) {
	now, answer := s.reach.With(decl)
	if answer.IsYes() {
		if before, answer = s.formerReach.With(j.former(decl)); !answer.IsYes() {
			return before, now, fmt.Errorf("in the old version, %w", answer.Err())
		}
	}
	return before, now, answer.Err()
}

// admit adds a declaration to those that may run with a subject, if that leads nowhere outside.
func (j *job) admit(s *subject, decl program.Node) bool {
	before, now, err := j.enclose(s, decl)
	if err == nil {
		s.formerReach, s.reach = before, now
	}
	return err == nil
}

// functionsOf gives the exported ones first, as those are what users have.
func (j *job) functionsOf(p *program.Package) []callable {
	if all, known := j.functions[p]; known {
		return all
	}
	var all []callable
	for _, decl := range p.Declarations().Where(program.Is[*ast.FuncDecl]) {
		if c, err := j.callableOf(namesOf(decl)[0]); err == nil && !isStart(decl) && !namesOf(decl)[0].IsBlank() {
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b callable) int { return cmp.Compare(a.privacy(), b.privacy()) })
	j.functions[p] = all
	return all
}

func (j *job) addHelpers(s *subject) {
	const mostPeers, mostConstructors = 12, 8
	others := slices.DeleteFunc(slices.Clone(j.functionsOf(s.pkg)), func(c callable) bool { return c.decl == s.decl })
	filled := s.decl.Filled()
	for _, old := range j.former(s.decl).Filled() {
		filled = append(filled, j.successor(old))
	}
	for _, c := range others {
		isPeer := s.receiver != nil && c.receiver != nil && types.Identical(s.receiver, c.receiver) && (c.privacy() == 0 || !isExportedType(s.receiver))
		if s.receiver == nil && c.receiver == nil && !s.isVariable && s.privacy()+c.privacy() == 0 && !slices.Contains(j.edited, c.decl) {
			isPeer = j.mentioned(c.decl).Any(func(decl program.Node) bool { return slices.Contains(filled, decl) })
		}
		if isPeer && len(s.peers) < mostPeers && j.admit(s, c.decl) {
			s.peers = append(s.peers, c)
		}
	}
	wanted := map[string]bool{}
	for _, c := range s.callables() {
		noteParts(c.signature.Params(), wanted, s)
	}
	for _, c := range others {
		made := c.made()
		if made != nil && wanted[spelling(made)] && len(s.constructors) < mostConstructors && j.admit(s, c.decl) {
			s.constructors = append(s.constructors, c)
			noteParts(c.signature.Params(), wanted, s)
		}
	}
	for _, decl := range s.pkg.Declarations().Where(program.Is[*ast.TypeSpec]) {
		name := namesOf(decl)[0]
		if t, ok := name.Type().(*types.Named); ok && t.Obj() == name.Object() && t.TypeParams().Len() == 0 && !program.IsInterface(t) && !name.IsBlank() {
			if wanted[anyInterface] && j.isKept(name) && j.admit(s, decl) {
				s.boxable, s.allowed[nameOf(t)] = append(s.boxable, t), calls.Type{Name: name.Text()}
			}
		}
	}
}

// hiddenFields returns the unexported fields of the receiver that are left to its methods to show. Code beside an
// unexported type uses its fields freely, so there they are only those which nothing else names.
func (s *subject) hiddenFields() map[string]bool {
	hidden, owner := map[string]bool{}, s.receiver
	if s.isShown {
		owner = s.made()
	}
	if owner == nil || !program.IsStruct(owner) {
		return nil
	}
	others := s.pkg.Declarations().Where(func(decl program.Node) bool {
		return !program.Is[*ast.TypeSpec](decl) && !slices.ContainsFunc(s.callables(), func(c callable) bool { return c.decl == decl })
	})
	for field := range owner.Underlying().(*types.Struct).Fields() {
		names := func(decl program.Node) bool {
			return decl.All().Any(func(n program.Node) bool { return program.Is[*ast.Ident](n) && n.Object() == field.Origin() })
		}
		hidden[field.Name()] = !field.Exported() && (s.isShown || s.hidesState() || s.hasResults() && !field.Embedded() && !others.Any(names))
	}
	return hidden
}

const anyInterface = "an interface"

// noteParts collects the types that a value is made from.
func noteParts(t types.Type, parts map[string]bool, s *subject) {
	program.EachPart(t, func(part types.Type) {
		parts[spelling(part)], parts[anyInterface] = true, parts[anyInterface] || program.IsInterface(part)
		if program.IsNamed(part, "net/http.ResponseWriter") {
			s.allowed[recorderType] = calls.Type{Path: recorderPackage, Name: "ResponseRecorder"}
		}
	})
}

// allowRecorded adds the types of other packages that tests put into interfaces: the library's that lead nowhere outside, and the user's.
func (j *job) allowRecorded(s *subject, recorded map[string][]honecall.Call) {
	asked := map[string]bool{}
	allow := func(v value) bool {
		name := strings.TrimLeft(v.Type, "*[]")
		if v.Kind != honecall.Boxed || asked[name] {
			return false
		}
		asked[name] = true
		qualifier, bare, _ := strings.Cut(name, ".")
		p := s.imported(qualifier)
		if p == nil || !token.IsExported(bare) || p.Scope().Lookup(bare) == nil {
			return false
		}
		if decl := j.after.named[p.Path()+"."+bare]; decl.Exists() && j.isKept(namesOf(decl)[0]) && j.admit(s, decl) || program.LeadsInside(p.Scope().Lookup(bare)) {
			s.allowed[name] = calls.Type{Path: p.Path(), Name: bare}
		}
		return false
	}
	for _, c := range s.callables() {
		for _, call := range recorded[c.name] {
			anyIn(value{Items: call.Args}, allow)
		}
	}
}

// imported returns the package of some name that the subject's imports, or that those do.
func (s *subject) imported(name string) *types.Package {
	all := slices.Clone(s.pkg.Types.Imports())
	for _, p := range s.pkg.Types.Imports() {
		all = append(all, slices.DeleteFunc(slices.Clone(p.Imports()), func(p *types.Package) bool { return strings.Contains(p.Path(), "internal") })...)
	}
	if i := slices.IndexFunc(all, func(p *types.Package) bool { return p.Name() == name }); i >= 0 {
		return all[i]
	}
	return nil
}
