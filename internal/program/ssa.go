package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// code is a package in SSA form. Each package has a program of its own, in which its imports are only declared.
type code struct {
	pkg *ssa.Package
	// functions holds those that have a body, with their literals.
	functions []*ssa.Function
	sources   map[any][]ssa.Value
}

// ssa builds the package on first use. A function that does not type-check is left without a body.
func (p *Package) ssa() (c *code) {
	if p.code != nil {
		return p.code
	}
	c = &code{}
	if p.code = c; p.Types == nil || !p.Own {
		return c
	}
	defer p.model.guard.loading()()
	defer func() {
		if recover() != nil {
			*c = code{}
		}
	}()
	whole := ssa.NewProgram(p.model.fset, ssa.GlobalDebug)
	for _, imported := range p.Types.Imports() {
		whole.CreatePackage(imported, nil, nil, true)
	}
	var files []*ast.File
	for _, f := range p.files {
		sound := withoutBodies(f.syntax, func(fn *ast.FuncDecl) bool { return !f.isWhole || !p.isSound(f, fn) })
		files, p.Info.FileVersions[sound] = append(files, sound), p.Info.FileVersions[f.syntax]
	}
	info := *p.Info
	info.InitOrder = slices.DeleteFunc(slices.Clone(info.InitOrder), func(i *types.Initializer) bool { return !p.isSound(p.model.nodeAt(i.Rhs.Pos()).file, i.Rhs) })
	c.pkg = whole.CreatePackage(p.Types, files, &info, false)
	c.pkg.Build()
	c.add(c.pkg.Func("init"))
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				if object, ok := p.Info.Defs[fn.Name].(*types.Func); ok {
					c.add(whole.FuncValue(object))
				}
			}
		}
	}
	return c
}

func (c *code) add(fn *ssa.Function) {
	if fn != nil {
		c.functions = append(c.functions, fn)
		for _, literal := range fn.AnonFuncs {
			c.add(literal)
		}
	}
}

// isSound reports whether all of a node has types.
func (p *Package) isSound(f *File, root ast.Node) bool {
	if p.Err == nil && !f.UsesCgo() {
		return true
	}
	sound := f.syntaxErr == nil && !slices.ContainsFunc(p.faults, func(pos token.Pos) bool { return root.Pos() <= pos && pos < root.End() })
	for node := range ast.Preorder(root) {
		if name, ok := node.(*ast.Ident); ok && name.Name != "_" && sound {
			_, isDefined := p.Info.Defs[name]
			switch object := p.Info.ObjectOf(name).(type) {
			case nil:
				sound = isDefined
			case *types.Var, *types.TypeName:
				sound = !IsKind(object.Type().Underlying(), types.Invalid)
			}
		}
	}
	return sound
}

// instructions returns those that come from the node, and whether its code is known.
func (n Node) instructions() (found []ssa.Instruction, known bool) {
	if !n.Exists() {
		return nil, false
	}
	top, c := n.Top(), n.file.Package().ssa()
	for _, fn := range c.functions {
		if fn.Syntax() == nil && !Is[*ast.GenDecl](top) || fn.Syntax() != nil && !top.spans(fn.Syntax().Pos()) {
			continue
		}
		known = true
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if n.spans(posOf(instruction)) {
					found = append(found, instruction)
				}
			}
		}
	}
	return found, known
}

// reference returns the instruction that ties an expression to its value, or nil.
func (n Node) reference() *ssa.DebugRef {
	instructions, _ := n.instructions()
	for _, instruction := range instructions {
		if ref, ok := instruction.(*ssa.DebugRef); ok && ref.Expr == n.Unparen().Syntax() {
			return ref
		}
	}
	return nil
}

// posOf is where an instruction stands. SSA gives the storing of a variadic argument the position at which the argument was made.
// It puts a delayed call at its keyword, and the call of an iterator nowhere.
func posOf(instruction ssa.Instruction) token.Pos {
	if call, ok := instruction.(ssa.CallInstruction); ok && loopBodyOf(call.Common()) != nil {
		return loopBodyOf(call.Common()).Pos()
	} else if ok {
		return call.Common().Pos()
	}
	if store, ok := instruction.(*ssa.Store); ok {
		if list, ok := storageOf(store.Addr).(*ssa.Alloc); ok && list.Comment == "varargs" {
			return list.Pos()
		}
	}
	return instruction.Pos()
}

// loopBodyOf returns the body of a loop that ranges over a function, given the call of that function.
func loopBodyOf(call *ssa.CallCommon) *ssa.Function {
	if len(call.Args) == 1 {
		if closure, ok := call.Args[0].(*ssa.MakeClosure); ok && isLoopBody(closure) {
			return closure.Fn.(*ssa.Function)
		}
	}
	return nil
}

func isLoopBody(closure *ssa.MakeClosure) bool {
	_, ok := closure.Fn.(*ssa.Function).Syntax().(*ast.RangeStmt)
	return ok
}

// nodeOf returns the syntax of an instruction. One that is implicit has that of the next in its block.
func (m *Model) nodeOf(instruction ssa.Instruction) Node {
	if posOf(instruction).IsValid() {
		return m.nodeAt(posOf(instruction))
	}
	block := instruction.Block().Instrs
	for _, next := range block[slices.Index(block, instruction):] {
		if posOf(next).IsValid() {
			return m.nodeAt(posOf(next))
		}
	}
	return m.nodeAt(instruction.Parent().Pos())
}

// callee is what a call instruction leads to.
type callee struct {
	// object is nil for a function value. body is nil unless the function is the user's, and its code is known.
	object *types.Func
	body   *ssa.Function
	// operands are the receiver, if any, and then the arguments.
	operands []ssa.Value
}

func (m *Model) calleeOf(call *ssa.CallCommon) callee {
	if call.IsInvoke() {
		return callee{object: call.Method, operands: append([]ssa.Value{call.Value}, call.Args...)}
	}
	c, fn := callee{operands: call.Args}, call.StaticCallee()
	if fn == nil {
		return c
	}
	if fn.Origin() != nil {
		fn = fn.Origin()
	}
	if len(fn.Blocks) > 0 {
		// A wrapper has the object of the method that it calls.
		if c.body = fn; fn.Synthetic == "" {
			c.object, _ = fn.Object().(*types.Func)
		}
		return c
	}
	if c.object, _ = fn.Object().(*types.Func); c.object == nil {
		return c
	}
	if m.Owns(m.fset.PositionFor(c.object.Pos(), false).Filename) {
		if decl := m.declarationOf(c.object); decl.Exists() {
			if i := slices.IndexFunc(decl.file.Package().ssa().functions, func(f *ssa.Function) bool { return f.Syntax() == decl.Syntax() }); i >= 0 {
				c.body = decl.file.Package().ssa().functions[i]
			}
		}
	}
	return c
}

// storageOf follows an address or a slice back through fields and elements to the value that it is a part of.
func storageOf(v ssa.Value) ssa.Value {
	for {
		switch part := v.(type) {
		case *ssa.FieldAddr:
			v = part.X
		case *ssa.IndexAddr:
			v = part.X
		case *ssa.Slice:
			v = part.X
		case *ssa.ChangeType:
			v = part.X
		case *ssa.MakeInterface:
			v = part.X
		default:
			return v
		}
	}
}

// isFresh reports whether a value is storage that its function makes.
func isFresh(v ssa.Value) bool {
	switch v.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap:
		return true
	}
	return false
}

func builtinOf(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// closuresOf returns the instructions that make a literal into a closure.
func closuresOf(fn *ssa.Function) (made []*ssa.MakeClosure) {
	if fn.Parent() != nil && fn.Referrers() != nil {
		for _, use := range *fn.Referrers() {
			if closure, ok := use.(*ssa.MakeClosure); ok {
				made = append(made, closure)
			}
		}
	}
	return made
}

// all yields every instruction of the package.
func (c *code) all(yield func(ssa.Instruction) bool) {
	for _, fn := range c.functions {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if !yield(instruction) {
					return
				}
			}
		}
	}
}

func (c *code) boxes() (all []*ssa.MakeInterface) {
	for instruction := range c.all {
		if boxed, ok := instruction.(*ssa.MakeInterface); ok && IsInterface(boxed.Type()) {
			all = append(all, boxed)
		}
	}
	return all
}
