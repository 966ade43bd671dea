package behaviour

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hone/hone/internal/measure/calls"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/toolchain"
)

// callable is what a driver can call in both versions. A method's first parameter is a pointer to its receiver.
type callable struct {
	decl program.Node
	// name is in full. code is the expression for it in its package, and written what a call of it begins with.
	name, code, written string
	signature           *types.Signature
	receiver            types.Type
	isVariable          bool
}

// subject is a changed function, with all that helps to call it.
type subject struct {
	callable
	pkg *program.Package
	// peers are other methods of its receiver, which build up state and show it. constructors make receivers and arguments.
	peers, constructors []callable
	// boxable are the package's types that an interface may be given, and barred the rest.
	boxable       []*types.Named
	barred        []string
	needsRecorder bool
	// reach is what all of these may run in the new version, and formerReach in the old.
	reach, formerReach program.Enclosure
}

func (s *subject) callables() []callable {
	return slices.Concat([]callable{s.callable}, s.peers, s.constructors)
}

// errAltered is a function that is compared through its callers, with no word of itself.
var errAltered = errors.New("it is new or has another signature, and no function names it")

// subjects returns the changed functions that can be called, and in place of the others their nearest callers.
func (j *job) subjects() (all []*subject) {
	queue := slices.Clone(j.changed)
	for i := 0; i < len(queue); i++ {
		decl := queue[i]
		for _, name := range namesOf(decl) {
			if _, isFunction := name.Object().(*types.Func); !isFunction && (!name.Variable().Exists() || !token.IsExported(name.Text())) || isStart(decl) || name.IsBlank() {
				continue
			}
			s, err := j.subjectOf(name)
			if err == nil {
				all = append(all, s)
				continue
			}
			callers := j.after.all.Where(func(other program.Node) bool {
				return program.Is[*ast.FuncDecl](other) && slices.Contains(j.mentioned(other), decl)
			})
			if _, isFinal := errors.AsType[skipped](err); isFinal || len(callers) == 0 {
				j.skip(fullName(name), decl, err.Error())
				continue
			} else if !errors.Is(err, errAltered) {
				j.skip(fullName(name), decl, err.Error()+", so its callers were tried")
			}
			queue = append(queue, callers.Where(func(caller program.Node) bool { return !slices.Contains(queue, caller) })...)
		}
	}
	return all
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
	s := &subject{callable: c, pkg: name.File().Package()}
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
	return s, nil
}

// enclose asks both versions, since either may be the one that reaches out.
func (j *job) enclose(s *subject, decl program.Node) (before, now program.Enclosure, err error) {
	now, answer := s.reach.With(decl)
	if answer.IsYes() {
		before, answer = s.formerReach.With(j.former(decl))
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

// addHelpers takes the exported ones first, as those are what users have.
func (j *job) addHelpers(s *subject) {
	const mostPeers, mostConstructors = 12, 8
	var others []callable
	for _, decl := range s.pkg.Declarations().Where(func(decl program.Node) bool { return program.Is[*ast.FuncDecl](decl) && decl != s.decl }) {
		if c, err := j.callableOf(namesOf(decl)[0]); err == nil && !isStart(decl) && !namesOf(decl)[0].IsBlank() {
			others = append(others, c)
		}
	}
	slices.SortStableFunc(others, func(a, b callable) int { return cmp.Compare(a.privacy(), b.privacy()) })
	for _, c := range others {
		isPeer := s.receiver != nil && c.receiver != nil && types.Identical(s.receiver, c.receiver) && (c.privacy() == 0 || !isExportedType(s.receiver))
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
				s.boxable = append(s.boxable, t)
			} else {
				s.barred = append(s.barred, s.pkg.Name+"."+name.Text())
			}
		}
	}
}

const anyInterface = "an interface"

// noteParts collects the types that a value is made from.
func noteParts(t types.Type, parts map[string]bool, s *subject) {
	program.EachPart(t, func(part types.Type) {
		parts[spelling(part)], parts[anyInterface] = true, parts[anyInterface] || program.IsInterface(part)
		s.needsRecorder = s.needsRecorder || program.IsNamed(part, "net/http.ResponseWriter")
	})
}

func (c callable) privacy() int {
	if token.IsExported(namesOf(c.decl)[0].Text()) {
		return 0
	}
	return 1
}

func isExportedType(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && named.Obj().Exported() && named.Obj().Pkg().Name() != "main"
}

// made returns the struct or other named type of which a function gives a value or a pointer, perhaps with an error or a flag.
func (c callable) made() types.Type {
	results := c.signature.Results()
	if c.receiver != nil || results.Len() == 0 || results.Len() > 2 ||
		results.Len() == 2 && !program.IsError(results.At(1).Type()) && !program.IsKind(results.At(1).Type(), types.Bool) {
		return nil
	}
	t := results.At(0).Type()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(*types.Named); !ok || named.Obj().Pkg() != c.decl.File().Package().Types {
		return nil
	}
	return t
}

func (j *job) callableOf(name program.Node) (callable, error) {
	c := callable{decl: name.Parent(), name: fullName(name), code: name.Text(), written: name.Text()}
	if !j.isKept(name) {
		return c, errAltered
	}
	fn, isFunction := name.Object().(*types.Func)
	if !isFunction {
		c.code, c.isVariable = calls.Reading(c.code), true
		c.signature = types.NewSignatureType(nil, nil, nil, nil, types.NewTuple(types.NewParam(0, nil, "", name.Type())), false)
		return c, nil
	}
	c.signature = fn.Signature()
	if c.signature.Recv() == nil {
		instance, arguments, err := instantiate(c.signature, c.signature.TypeParams())
		c.signature, _ = instance.(*types.Signature)
		c.code += arguments
		c.written = c.code
		return c, err
	}
	receiver := types.Unalias(c.signature.Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	owner, ok := receiver.(*types.Named)
	if !ok {
		return c, skipf("hone does not have the types of this code")
	}
	instance, arguments, err := instantiate(owner.Origin(), owner.Origin().TypeParams())
	if err != nil {
		return c, err
	}
	method, _, _ := types.LookupFieldOrMethod(instance, true, fn.Pkg(), fn.Name())
	signature := method.(*types.Func).Signature()
	params := append([]*types.Var{types.NewParam(0, nil, signature.Recv().Name(), types.NewPointer(instance))}, slices.Collect(signature.Params().Variables())...)
	c.signature = types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), signature.Results(), signature.Variadic())
	c.receiver, c.code = instance, "(*"+owner.Obj().Name()+arguments+")."+fn.Name()
	return c, nil
}

// instantiate gives generic code the first of some everyday types that it accepts, and returns those as code too.
func instantiate(generic types.Type, parameters *types.TypeParamList) (types.Type, string, error) {
	const mostParameters = 4
	if parameters.Len() == 0 {
		return generic, "", nil
	}
	number, text := types.Typ[types.Int], types.Typ[types.String]
	choices := []types.Type{number, text, types.Typ[types.Float64], types.Typ[types.Uint64], types.NewSlice(number), types.NewSlice(text), types.NewMap(number, number)}
	for n := 0; parameters.Len() <= mostParameters; n++ {
		var arguments []types.Type
		var names []string
		rest := n
		for range parameters.Len() {
			choice := choices[rest%len(choices)]
			arguments, names, rest = append(arguments, choice), append(names, choice.String()), rest/len(choices)
		}
		if rest > 0 {
			break
		} else if instance, err := types.Instantiate(nil, generic, arguments, true); err == nil {
			return instance, "[" + strings.Join(names, ", ") + "]", nil
		}
	}
	return nil, "", errors.New("hone has no type arguments that it accepts")
}
