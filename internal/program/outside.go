package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// Enclosure is all the code that may run if some declarations are used together, in a process that has only been
// initialised. It errs towards too much: whatever is named may be called, and a method of any type that is met
// may be called through any interface that has its name. The zero Enclosure is empty.
type Enclosure struct {
	// seen holds the declarations that are followed, and data those of variables that hold no code.
	seen, data map[Node]bool
	// types holds those that were met, and whether any value of them was at hand.
	types map[*types.TypeName]bool
	// dormant holds the methods of those types by name, until the name is among those that are called through an interface.
	dormant map[string]Nodes
	called  map[string]bool
	// reflects is set once any exported method may be called. held is a way out that a struct holds, and no code names.
	reflects bool
	held     Answer
	pending  Nodes
	answer   Answer
	// spawns is set if some of the code may go on running by itself.
	spawns bool
	// starts caches what each piece of initialisation leads to. It is nil while one of those is followed.
	starts map[Node]Enclosure
}

// With adds a declaration or an expression, and asks whether everything then stays inside the process's
// memory, with no way to files, the network, other processes or the terminal.
func (e Enclosure) With(decl Node) (Enclosure, Answer) {
	if e.starts == nil {
		e.starts = map[Node]Enclosure{}
	}
	e = e.grown(decl)
	if e.reflects {
		return e, e.answer.And(e.held)
	}
	return e, e.answer
}

// Has reports whether a declaration is a part of it. After any answer but yes, parts may be missing.
func (e Enclosure) Has(decl Node) bool { return e.seen[decl] }

func (e Enclosure) grown(decl Node) Enclosure {
	const most = 5000
	if e.seen == nil {
		e = Enclosure{
			seen: map[Node]bool{}, data: map[Node]bool{}, types: map[*types.TypeName]bool{}, dormant: map[string]Nodes{}, called: map[string]bool{},
			held: yes, answer: yes, starts: e.starts,
		}
		e.mayCall(strings.Fields(library.Hooks)...)
	}
	e.seen, e.data, e.types = maps.Clone(e.seen), maps.Clone(e.data), maps.Clone(e.types)
	e.dormant, e.called, e.pending = maps.Clone(e.dormant), maps.Clone(e.called), nil
	e.add(decl)
	// What initialisation leads to is needed in full, whatever the answer.
	for i := 0; i < len(e.pending) && (e.answer.IsYes() || e.starts == nil); i++ {
		if len(e.seen) > most {
			e.answer = e.answer.And(decl.unsure("it leads to more code than hone follows"))
			break
		}
		e.follow(e.pending[i])
	}
	return e
}

func (e *Enclosure) add(decl Node) {
	if !e.seen[decl] && !IsTest(decl.file.Name) {
		e.seen[decl], e.pending = true, append(e.pending, decl)
	}
}

func (e *Enclosure) follow(decl Node) {
	switch p := decl.file.Package(); {
	case p.Types == nil || decl.file.UsesCgo() || !p.isSound(decl.file, decl.Syntax()):
		e.answer = e.answer.And(decl.unsure("hone does not have the types of this code, which may not build"))
	case Is[*ast.FuncDecl](decl) && !(Func{decl}).Body().Exists():
		e.answer = e.answer.And(decl.unsure("%s is not written in Go", Func{decl}.Name()))
	case Is[*ast.TypeSpec](decl):
		e.meet(decl.Child(edge.TypeSpec_Name).Type(), decl, true)
	default:
		e.spawns = e.spawns || decl.All().Any(Is[*ast.GoStmt])
		for _, name := range decl.All().Where(Is[*ast.Ident]) {
			e.mention(name)
		}
	}
}

func (e *Enclosure) mention(name Node) {
	switch object := name.Object().(type) {
	case *types.TypeName, *types.Const:
		e.meet(object.Type(), name, true)
	case *types.Var:
		if e.meet(object.Type(), name, true); object.Kind() == types.PackageVar {
			e.read(object, name)
		} else if isStandard(object) && object.IsField() {
			e.handOver(object.Type())
		}
	case *types.Func:
		signature := object.Signature()
		isAbstract := signature.Recv() != nil && IsInterface(signature.Recv().Type())
		if isAbstract {
			e.mayCall(object.Name())
		}
		if e.meet(signature.Results(), name, true); isStandard(object) {
			e.useLibrary(object, name)
		} else if !isAbstract {
			e.addDeclaring(object, name)
		}
	}
}

func (e *Enclosure) addDeclaring(object types.Object, at Node) {
	if decl := at.file.model.declaring(object); decl.Exists() {
		e.add(decl)
	} else {
		e.answer = e.answer.And(at.unsure("hone cannot see what %s does", object.Name()))
	}
}

func (e *Enclosure) useLibrary(fn *types.Func, at Node) {
	if fn.Pkg() != nil && !traitsOf(fn).Has(library.Inside) {
		e.answer = e.answer.And(at.unsure("it uses %s", nameOf(fn)))
	}
	for parameter := range fn.Signature().Params().Variables() {
		e.handOver(parameter.Type())
	}
	e.spawns = e.spawns || library.Matches(nameOf(fn), "time.AfterFunc", "context.AfterFunc", "sync.(*WaitGroup).Go")
	if traitsOf(fn).Has(library.Reflects) {
		e.reflects = true
		e.mayCall(slices.DeleteFunc(slices.Sorted(maps.Keys(e.dormant)), func(name string) bool { return !token.IsExported(name) })...)
	}
}

// handOver notes that the library gets a value of some type.
func (e *Enclosure) handOver(t types.Type) {
	if wanted, ok := t.Underlying().(*types.Interface); ok {
		for method := range wanted.Methods() {
			e.mayCall(method.Name())
		}
	}
}

func (e *Enclosure) mayCall(names ...string) {
	for _, name := range names {
		for _, method := range e.dormant[name] {
			e.add(method)
		}
		e.called[name] = true
		delete(e.dormant, name)
	}
}

// LeadsInside reports whether a type or a variable is the standard library's, and has no way out of the process.
func LeadsInside(object types.Object) bool {
	return object.Pkg() == nil || isStandard(object) && library.Of(object.Pkg().Path()+"."+object.Name()).Has(library.Inside)
}

// meet notes that values of a type may be about. isAtHand is false for a field, which has to be named before it is used.
func (e *Enclosure) meet(t types.Type, at Node, isAtHand bool) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			e.meet(argument, at, isAtHand)
		}
		e.meetNamed(t.Origin(), at, isAtHand)
	case *types.Struct:
		for field := range t.Fields() {
			e.meet(field.Type(), at, field.Embedded())
		}
	case *types.Tuple:
		for part := range t.Variables() {
			e.meet(part.Type(), at, isAtHand)
		}
	case *types.Signature:
		e.meet(t.Results(), at, isAtHand)
	case *types.Map:
		e.meet(t.Key(), at, isAtHand)
		e.meet(t.Elem(), at, isAtHand)
	case interface{ Elem() types.Type }:
		e.meet(t.Elem(), at, isAtHand)
	}
}

func (e *Enclosure) meetNamed(t *types.Named, at Node, isAtHand bool) {
	name := t.Obj()
	switch wasAtHand, isMet := e.types[name]; {
	case isStandard(name) && !LeadsInside(name):
		if out := at.unsure("it uses a %s.%s", name.Pkg().Path(), name.Name()); isAtHand {
			e.answer = e.answer.And(out)
		} else {
			e.held = e.held.And(out)
		}
	case !isStandard(name) && (!isMet || isAtHand && !wasAtHand):
		e.types[name] = isAtHand
		for method := range t.Methods() {
			if decl := at.file.model.declaring(method); e.called[method.Name()] || e.reflects && method.Exported() || !decl.Exists() {
				e.addDeclaring(method, at)
			} else {
				e.dormant[method.Name()] = append(slices.Clip(e.dormant[method.Name()]), decl)
			}
		}
		e.meet(t.Underlying(), at, isAtHand)
	}
}

// read follows a package variable that can hold code to all that may have put some there, and any other to what may be watching it.
func (e *Enclosure) read(v *types.Var, at Node) {
	if isStandard(v) {
		if !LeadsInside(v) {
			e.answer = e.answer.And(at.unsure("it uses %s.%s", v.Pkg().Path(), v.Name()))
		}
		return
	}
	m := at.file.model
	decl := m.declaring(v)
	holdsCode := anyPart(v.Type(), true, func(part types.Type) bool {
		return IsFunc(part) || IsInterface(part) || IsChan(part)
	}) || IsKind(v.Type().Underlying(), types.UnsafePointer)
	if e.seen[decl] || e.data[decl] && !holdsCode {
		return
	}
	if !holdsCode {
		e.data[decl] = true
	} else if e.addDeclaring(v, at); !decl.IsOwn() && !IsError(v.Type()) && !IsNamed(v.Type(), "sync.Pool") {
		e.answer = e.answer.And(at.unsure("hone cannot see what %s.%s holds", v.Pkg().Name(), v.Name()))
	}
	if e.starts == nil || !decl.IsOwn() {
		return
	}
	for _, start := range m.starts() {
		if _, known := e.starts[start]; !known {
			e.starts[start] = Enclosure{}.grown(start)
		}
		if reach := e.starts[start]; reach.seen[decl] || reach.spawns && reach.data[decl] {
			e.add(start)
		}
	}
}

// starts returns the user's code that runs before main does.
func (m *Model) starts() (all Nodes) {
	for _, p := range m.OwnPackages() {
		all = append(all, p.Declarations().Where(func(decl Node) bool {
			return Func{decl}.Name() == "init" || Is[*ast.ValueSpec](decl) && len(decl.All().Calls()) > 0
		})...)
	}
	return all
}
