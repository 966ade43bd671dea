package behaviour

import (
	"errors"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/hone/hone/internal/measure/calls"
	"github.com/hone/hone/internal/program"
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
		if now, isConstant := name.Object().(*types.Const); isConstant {
			if c.code = calls.Giving(c.written); !fitsVariable(now) || !fitsVariable(j.formerConstant(name)) {
				return c, skipf("its value has changed, and fits no variable")
			}
		}
		c.signature = types.NewSignatureType(nil, nil, nil, nil, types.NewTuple(types.NewParam(0, nil, "", types.Default(name.Object().Type()))), false)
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

func (c *change) formerConstant(name program.Node) *types.Const {
	old, _ := namesOf(c.before.named[keyOf(name)]).First(func(old program.Node) bool { return old.Text() == name.Text() }).Object().(*types.Const)
	return old
}

// fitsVariable is false for an untyped number that an int or a float64 cannot hold.
func fitsVariable(c *types.Const) bool {
	if program.IsKind(c.Type(), types.UntypedInt) {
		_, fits := constant.Int64Val(c.Val())
		return fits
	}
	return !program.IsKind(c.Type(), types.UntypedFloat) || constant.Compare(c.Val(), token.LEQ, constant.MakeFloat64(math.MaxFloat64))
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
