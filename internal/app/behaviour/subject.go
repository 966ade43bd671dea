package behaviour

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/hone/hone/internal/measure/calls"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/toolchain"
)

// subject is a changed function, with all that helps to call it.
type subject struct {
	callable
	pkg *program.Package
	// peers are other methods of its receiver, or readers of the variables that it fills. They build up state and show it.
	// constructors make receivers and arguments.
	peers, constructors []callable
	// allowed are the types that an interface may be given, by the name that reflect has for them. boxable are the package's own among those.
	allowed map[string]calls.Type
	boxable []*types.Named
	// reach is what all of these may run in the new version, and formerReach in the old.
	reach, formerReach program.Enclosure
	// isShown is set for a constructor whose result's unexported fields are left to a method that is compared too.
	isShown bool
}

func (s *subject) callables() []callable {
	return slices.Concat([]callable{s.callable}, s.peers, s.constructors)
}

// errAltered is a function that is compared through its callers, with no word of itself.
var errAltered = errors.New("it is new or has another signature, and nothing names it")

// subjects returns the changed functions that can be called, and in place of the others their nearest callers.
func (j *job) subjects() (all []*subject) {
	queue := slices.Clone(j.changed)
	for i := 0; i < len(queue); i++ {
		decl := queue[i]
		for _, name := range namesOf(decl) {
			callers := func() program.Nodes {
				return j.after.all.Where(func(other program.Node) bool { return slices.Contains(j.mentioned(other), decl) })
			}
			isWaiting := func(caller program.Node) bool { return slices.Contains(queue, caller) }
			if !j.isSeenByCallers(name) {
				if name.Variable().Exists() {
					queue = append(queue, slices.DeleteFunc(callers(), isWaiting)...)
				}
				continue
			}
			s, err := j.subjectOf(name)
			if err == nil {
				all = append(all, s)
				continue
			}
			if _, isFinal := errors.AsType[skipped](err); isFinal || len(callers()) == 0 {
				j.skip(fullName(name), decl, err.Error())
				continue
			} else if !errors.Is(err, errAltered) {
				j.skip(fullName(name), decl, err.Error()+", so its callers were tried")
			}
			queue = append(queue, slices.DeleteFunc(callers(), isWaiting)...)
		}
	}
	for _, old := range j.removed {
		if name := namesOf(old)[0]; token.IsExported(name.Text()) && program.Is[*ast.FuncDecl](old) {
			j.skip(fullName(name), old, "it was removed")
		}
	}
	for _, s := range slices.Clone(all) {
		if method := j.methodShowing(s, all); method != nil {
			if s.isShown = true; !slices.Contains(all, method) {
				all = append(all, method)
			}
		}
	}
	return all
}

// isSeenByCallers reports whether a name is of a function, an exported variable, or an exported constant with another value.
func (j *job) isSeenByCallers(name program.Node) bool {
	switch object := name.Object().(type) {
	case *types.Func:
		return !isStart(name.Parent()) && !name.IsBlank()
	case *types.Const:
		old := j.formerConstant(name)
		return object.Exported() && object.Pkg().Name() != "main" && old != nil && old.Val().ExactString() != object.Val().ExactString()
	}
	return name.Variable().Exists() && token.IsExported(name.Text())
}

// methodShowing returns a method that can be compared on what a constructor gives, if that keeps its fields to itself.
func (j *job) methodShowing(s *subject, all []*subject) *subject {
	made := s.made()
	if j.OnlyReal || made == nil || !isSealed(made) {
		return nil
	}
	shows := func(method *subject) bool {
		return method.hidesState() && slices.ContainsFunc(method.constructors, func(c callable) bool { return c.decl == s.decl }) &&
			method.constructors[0].privacy() >= s.privacy() && types.Identical(method.receiver, made)
	}
	if i := slices.IndexFunc(all, shows); i >= 0 {
		return all[i]
	}
	for _, c := range j.functionsOf(s.pkg) {
		if c.receiver != nil && types.Identical(c.receiver, made) && c.privacy() == 0 && c.signature.Results().Len() > 0 {
			if method, err := j.subjectOf(namesOf(c.decl)[0]); err == nil && shows(method) {
				return method
			}
		}
	}
	return nil
}

// hidesState reports whether the receiver keeps its unexported fields to itself, and has methods that show what they mean.
func (s *subject) hidesState() bool {
	return s.receiver != nil && isExportedType(s.receiver) && s.hasResults()
}

func (s *subject) hasResults() bool {
	return slices.ContainsFunc(append(slices.Clip(s.peers), s.callable), func(c callable) bool { return c.signature.Results().Len() > 0 })
}

func fullName(name program.Node) string {
	if fn, ok := name.Object().(*types.Func); ok {
		return program.NameOf(fn)
	}
	return name.File().Package().Path + "." + name.Text()
}

func (j *job) subjectOf(name program.Node) (*subject, error) {
	c, err := j.callableOf(name)
	if err != nil {
		return nil, err
	}
	s := &subject{callable: c, pkg: name.File().Package(), allowed: map[string]calls.Type{}}
	switch {
	case s.pkg.Path == toolchain.LooseFiles:
		return nil, skipf("its files are not a package")
	case s.pkg.Name == "main" && c.code == "main":
		return nil, skipf("it is the whole program; hone ab --program compares the output of that")
	case !c.isVariable:
		if s.formerReach, s.reach, err = j.enclose(s, c.decl); err != nil {
			return nil, skipf("it may reach files, the network or processes: %v", err)
		}
	}
	for _, v := range slices.AppendSeq(slices.Collect(c.signature.Params().Variables()), c.signature.Results().Variables()) {
		if program.IsFunc(v.Type()) || program.IsChan(v.Type()) {
			return nil, errors.New("it takes or gives a function or a channel")
		}
	}
	j.addHelpers(s)
	program.EachPart(c.signature.Params(), func(part types.Type) {
		if j.reshaped[bareName(nameOf(part))] && !isExportedType(part) && !s.constructs(part) {
			err = fmt.Errorf("%s has changed, and no constructor gives one", nameOf(part))
		}
	})
	return s, err
}

func (s *subject) constructs(t types.Type) bool {
	return slices.ContainsFunc(s.constructors, func(c callable) bool { return types.Identical(c.made(), t) })
}
