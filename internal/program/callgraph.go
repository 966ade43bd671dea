package program

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/callgraph"
	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/program/library"
)

// callGraph errs towards too many edges: a call through an interface or a function value leads to all that could stand behind it.
// There is also an edge to each function or method that the caller hands out, as a value or inside an interface, since code in
// other packages may then call it.
func (p *Package) callGraph() *callgraph.Graph {
	if p.calls != nil {
		return p.calls
	}
	c := p.ssa()
	p.calls = callgraph.New(nil)
	link := func(from *ssa.Function, site ssa.CallInstruction, to []*ssa.Function) {
		for _, target := range to {
			callgraph.AddEdge(p.calls.CreateNode(from), site, p.calls.CreateNode(target))
		}
	}
	var values []*ssa.Function
	var dynamic []ssa.CallInstruction
	methods := map[types.Type][]*ssa.Function{}
	for _, fn := range c.functions {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				site, isCall := instruction.(ssa.CallInstruction)
				if _, isName := instruction.(*ssa.DebugRef); isName {
					continue
				}
				for _, operand := range instruction.Operands(nil) {
					target, ok := (*operand).(*ssa.Function)
					if isCalled := isCall && operand == &site.Common().Value; ok && isCalled {
						link(fn, site, c.behind(target))
					} else if ok {
						link(fn, nil, c.behind(target))
						values = append(values, c.behind(target)...)
					}
					// Generic code calls the methods of its type arguments.
					for i := 0; ok && i < len(target.TypeArgs()); i++ {
						link(fn, nil, c.methodsIn(target.TypeArgs()[i]))
					}
				}
				if boxed, ok := instruction.(*ssa.MakeInterface); ok {
					if _, known := methods[boxed.X.Type()]; !known {
						methods[boxed.X.Type()] = c.methodsIn(boxed.X.Type())
					}
					link(fn, nil, methods[boxed.X.Type()])
				} else if isCall && site.Common().StaticCallee() == nil && builtinOf(site.Common()) == "" {
					dynamic = append(dynamic, site)
				}
			}
		}
	}
	for _, site := range dynamic {
		targets := slices.DeleteFunc(slices.Clone(values), func(fn *ssa.Function) bool { return !mayMatch(fn.Signature, site.Common().Signature()) })
		if site.Common().IsInvoke() {
			targets = c.implementing(site.Common().Method)
		}
		link(site.Parent(), site, targets)
	}
	return p.calls
}

// mayMatch compares only the numbers of parameters and results where type parameters stand in the way.
func mayMatch(a, b *types.Signature) bool {
	isGeneric := func(s *types.Signature) bool {
		return s.Recv() != nil || slices.ContainsFunc([]types.Type{s.Params(), s.Results()}, func(t types.Type) bool {
			return t.(*types.Tuple).Len() > 0 && anyPart(t, true, func(part types.Type) bool { _, ok := part.(*types.TypeParam); return ok })
		})
	}
	return types.Identical(a, b) || (isGeneric(a) || isGeneric(b)) && a.Params().Len() == b.Params().Len() && a.Results().Len() == b.Results().Len()
}

// behind returns the package's functions that a function is, or is an instance or a wrapper of.
func (c *code) behind(fn *ssa.Function) []*ssa.Function {
	if object, ok := fn.Object().(*types.Func); ok && object.Signature().Recv() != nil && IsInterface(object.Signature().Recv().Type()) {
		return c.implementing(object)
	} else if ok {
		fn = c.pkg.Prog.FuncValue(object.Origin())
	}
	if fn == nil || fn.Pkg != c.pkg {
		return nil
	}
	return []*ssa.Function{fn}
}

// implementing returns the package's methods that could stand behind one of an interface.
func (c *code) implementing(abstract *types.Func) []*ssa.Function {
	return slices.DeleteFunc(slices.Clone(c.functions), func(fn *ssa.Function) bool {
		return fn.Signature.Recv() == nil || fn.Name() != abstract.Name() || !mayMatch(fn.Signature, abstract.Signature())
	})
}

// methodsIn returns the package's methods of a type, and of all that reflection can reach from it.
func (c *code) methodsIn(t types.Type) (methods []*ssa.Function) {
	const most = 1000 // generic types can nest without end
	pending, seen := []types.Type{t}, map[types.Type]bool{}
	for i := 0; i < min(len(pending), most); i++ {
		anyPart(pending[i], true, func(part types.Type) bool {
			if seen[part] {
				return false
			}
			seen[part] = true
			if found := named(part); found != nil {
				if pending = slices.AppendSeq(pending, found.TypeArgs().Types()); found.Obj().Pkg() == c.pkg.Pkg {
					for m := range found.Origin().Methods() {
						methods = append(methods, c.pkg.Prog.FuncValue(m))
					}
				}
			}
			if signature, ok := part.Underlying().(*types.Signature); ok {
				pending = append(pending, signature.Results())
			} else if IsChan(part) {
				pending = append(pending, Elem(part))
			}
			return false
		})
	}
	return methods
}

// reaches looks for a way from any of some edges to a function.
func reaches(edges []*callgraph.Edge, fn *ssa.Function) *callgraph.Edge {
	start := &callgraph.Node{Out: edges}
	if way := callgraph.PathSearch(start, func(n *callgraph.Node) bool { return n.Func == fn }); len(way) > 0 {
		return way[len(way)-1]
	}
	return nil
}

func (f Func) ssa() *ssa.Function {
	if f.Exists() {
		for _, fn := range f.file.Package().ssa().functions {
			if fn.Syntax() == f.Syntax() {
				return fn
			}
		}
	}
	return nil
}

func (m *Model) witnessOf(e *callgraph.Edge, instead Node) Node {
	if e.Site != nil && e.Site.Pos().IsValid() {
		return m.nodeOf(e.Site)
	}
	return instead
}

// IsNotRecursive asks whether the function's frame cannot be on one stack twice, by way of its own package.
func (f Func) IsNotRecursive() Answer {
	fn := f.ssa()
	if fn == nil {
		return f.unsure("hone does not have the types of this code")
	}
	node := f.file.Package().callGraph().CreateNode(fn)
	if last := reaches(node.Out, fn); last != nil {
		return f.file.model.witnessOf(last, f.Node).no("the function may call itself")
	}
	for _, e := range node.In {
		if e.Site != nil && e.Site.Common().StaticCallee() != nil && reaches(e.Caller.Out, e.Caller.Func) != nil {
			if why, _ := f.NotInlined(); why == "" {
				return f.file.model.witnessOf(e, f.Node).unsure("the function may be inlined into one that calls itself")
			}
		}
	}
	return yes
}

// RunsAfterInit asks whether the function can run only once its package's variables have been initialised.
// Go orders those by what they mention, and not by what they reach through an interface.
func (f Func) RunsAfterInit() Answer {
	p, fn := f.file.Package(), f.ssa()
	if fn == nil {
		return f.unsure("hone does not have the types of this code")
	}
	// Making a closure or an interface runs nothing, unless some initialiser goes on to make a call.
	mayRunOwnCode := slices.ContainsFunc(p.Initializers(), func(i Initializer) bool { return i.mayRunOwnCode })
	if mayRunOwnCode {
		edges := slices.DeleteFunc(slices.Clone(p.callGraph().CreateNode(p.ssa().pkg.Func("init")).Out), func(e *callgraph.Edge) bool {
			decl, isDeclared := e.Callee.Func.Syntax().(*ast.FuncDecl)
			return isDeclared && decl.Recv == nil && decl.Name.Name == "init" || IsTest(p.model.witnessOf(e, f.Node).file.Name)
		})
		if last := reaches(edges, fn); last != nil {
			return p.model.witnessOf(last, f.Node).no("it may run while the package's variables are being initialised")
		}
	}
	if other := p.otherBuilds(); other.callsEarly || other.hasCode && mayRunOwnCode {
		return f.unsure("an initialiser may reach it on another system")
	}
	return yes
}

// Initializer gives a package variable its first value.
type Initializer struct {
	Name string
	// MindsOrder is set if it makes a call or reads a variable.
	MindsOrder    bool
	mayRunOwnCode bool
}

// Initializers returns those outside test files, in the order in which they run.
func (p *Package) Initializers() (all []Initializer) {
	for _, initializer := range p.Info.InitOrder {
		spec := p.model.nodeAt(initializer.Rhs.Pos()).Around().First(Is[*ast.ValueSpec])
		if !spec.Exists() || IsTest(spec.file.Name) {
			continue
		}
		i := Initializer{Name: initializer.Lhs[0].Name()}
		for _, value := range spec.Values() {
			for _, n := range value.All().Where(func(n Node) bool { return !n.Func().Exists() }) {
				call := n.Call()
				isCall := call.Exists() && !call.IsBuiltin()
				i.MindsOrder = i.MindsOrder || isCall || n.Variable().Is(types.PackageVar)
				i.mayRunOwnCode = i.mayRunOwnCode || isCall && (call.Callee == nil || !isStandard(call.Callee) || call.Receiver().Exists() ||
					!call.Args().Every(func(arg Node) bool { return IsBasic(arg.Type()) && named(arg.Type()) == nil }))
			}
		}
		all = append(all, i)
	}
	return all
}

// Implementations returns the methods of the call's own package that it may lead to.
func (c Call) Implementations() (methods []Func) {
	if !c.IsDynamic() {
		return slices.DeleteFunc([]Func{c.Target()}, func(f Func) bool { return !f.Exists() || f.file.Package() != c.file.Package() })
	} else if c.Callee == nil {
		return nil
	}
	for _, fn := range c.file.Package().ssa().implementing(c.Callee) {
		object, _ := fn.Object().(*types.Func)
		// Without its receiver, as an interface has it.
		if types.Identical(types.NewSignatureType(nil, nil, nil, fn.Signature.Params(), fn.Signature.Results(), fn.Signature.Variadic()), c.Fun().Type()) {
			methods = append(methods, c.file.model.declarationOf(object))
		}
	}
	return methods
}

// AllowsFprint asks whether the Write methods that a call may reach would do the same if fmt called them, with a buffer
// that it uses again. Those outside the user's code are trusted to keep to io.Writer's contract.
func (c Call) AllowsFprint() Answer {
	if !c.Has(library.Writes) {
		return c.no("%s is not the Write of an io.Writer", c.Fun())
	}
	return Each(c.writers(), func(method Func) Answer {
		if data := method.Params().At(0).Variable(); len(data.Uses()) > 0 {
			if stays := data.Flow().Trusting(Lent).Stays(); stays.IsNo() || !stays.IsYes() && method.file.Package() == c.file.Package() {
				stays.Witness.Text = "fmt reuses its buffer, and a Write method may rely on having its own: " + stays.Witness.Text
				return stays
			}
		}
		if method.Avoids(SeesFrames).IsNo() {
			return method.no("a Write method looks at its caller, which would become fmt")
		}
		return yes
	})
}

// writers returns the methods in all of the user's packages that a call of Write may lead to.
func (c Call) writers() (methods []Func) {
	m, target := c.file.model, c.Target()
	if !c.IsDynamic() && !target.IsOwn() {
		return nil
	} else if !c.IsDynamic() {
		if _, passesOn := target.Params().At(0).Variable().Flow().First(Lent); !passesOn {
			return []Func{target}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(m.unitOf)) {
		if !m.Owns(file) {
			continue
		}
		for _, fn := range m.open(file).Funcs() {
			if name := fn.Child(edge.FuncDecl_Name); name.Text() == c.Callee.Name() {
				if object, _ := name.Object().(*types.Func); traitsOf(object).Has(library.Writes) {
					methods = append(methods, fn)
				}
			}
		}
	}
	return methods
}
