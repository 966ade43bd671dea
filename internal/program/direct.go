package program

import "go/types"

// HasMethodOf reports whether an expression is a pointer to a concrete type with the one method of an interface in a call's package, such as io.WriterTo.
func (c Call) HasMethodOf(operand Node, iface string) bool {
	if c.Callee == nil || c.Callee.Pkg() == nil || !IsPointer(operand.Type()) {
		return false
	}
	wanted := c.Callee.Pkg().Scope().Lookup(iface)
	return wanted != nil && IsInterface(wanted.Type()) && types.Implements(operand.Type(), wanted.Type().Underlying().(*types.Interface))
}

// MayCallDirectly asks whether a method of a pointer does the same when the function at hand calls it as when a library does, through an interface.
func (n Node) MayCallDirectly(name string) Answer {
	fn := method(n.Type(), name)
	switch {
	case fn == nil || !IsPointer(fn.Signature().Recv().Type()):
		return n.unsure("%s is not a method of the pointer itself", name)
	case isStandard(fn) && name == "WriteTo" && (fn.Pkg().Path() == "os" || fn.Pkg().Path() == "net") && !n.file.Package().Since("go1.22"):
		return n.unsure("%s may be newer than the go line of go.mod", name)
	case isStandard(fn):
		return n.IsPortable()
	}
	decl := n.file.model.declarationOf(fn)
	if !decl.IsOwn() || !decl.file.isBuiltWith(n.file) {
		return n.unsure("hone cannot see what %s does in every build", name)
	}
	return n.IsPortable().And(decl.Body().Avoids(SeesFrames))
}
