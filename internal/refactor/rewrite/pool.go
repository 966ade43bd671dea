package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math/bits"
	"strings"
)

const (
	// smallestPooled is about where a pool begins to beat the allocator.
	smallestPooled = 256
	// largestOnStack is the compiler's limit for a make of constant size.
	largestOnStack = 64 << 10
)

// usePool takes a scratch slice or bytes.Buffer from a sync.Pool, if no reference to it is left when the call returns.
func usePool(s *site) error {
	if m, ok := s.madeSlice(); ok {
		if s.fillsAPool() {
			return errNoMatch
		}
		return s.poolSlice(m)
	}
	if name, ok := s.at.Node().(*ast.Ident); ok && s.isLocal(s.varOf(name)) {
		v := s.varOf(name)
		if d, ok := s.declarationOf(v); ok && d.alone && s.isEmptyBuffer(v, d) {
			return s.poolBuffer(v, d)
		}
	}
	return errNoMatch
}

func (s *site) fillsAPool() bool {
	return has(enclosingFunc(s.at).Node(), func(call *ast.CallExpr) bool {
		_, name := s.callOf(call)
		return name == "(*sync.Pool).Get"
	})
}

func (s *site) poolNames(v *types.Var) (pool, get, put string) {
	pool = s.global(v.Name() + "Pool")
	stem := capitalized(strings.Replace(pool, "Pool", "", 1))
	return pool, s.globalNamed("get" + stem), s.globalNamed("put" + stem)
}

// keptAtMost keeps one huge call from holding on to its memory for as long as the pool is busy.
func (s *site) keptAtMost() int64 {
	const headroom = 4
	return max(largestOnStack, int64(headroom)<<bits.Len64(uint64(max(s.Largest, 1)-1)))
}

// mayPool checks that a deferred Put is the last that happens to the storage.
func (s *site) mayPool(v *types.Var, statement ast.Node, follow func(*flow) error) error {
	at := s.cursor(statement)
	if len(loopsAround(at)) > 0 || hasGoto(enclosingFunc(at)) {
		return errors.New("it is made in a loop, where deferred calls would pile up")
	}
	if v.Kind() == types.ResultVar || s.owner(v) != enclosingFunc(at) {
		return errors.New("it outlives the call")
	}
	if err := follow(s.newFlow(false)); err != nil {
		return fmt.Errorf("it may outlive the call: %w", err)
	}
	return nil
}

func (s *site) poolSlice(m madeSlice) error {
	size := s.sizeOf(m.element)
	if s.Largest < smallestPooled || size == 0 || s.isFallback(m) {
		return errNoMatch
	}
	if n := s.Info.Types[m.capacity].Value; n != nil && !s.Escapes && constant.Compare(n, token.LEQ, constant.MakeInt64(largestOnStack/size)) {
		return errNoMatch
	}
	s.propose("take %s from a sync.Pool", m.v.Name())
	switch {
	case !s.meansTheSameAt(m.call.Args[0], s.atPackageLevel()) || s.clearing(m) == "":
		return errors.New("its type has no name outside the function")
	case m.length != nil && !s.isZero(m.length) || !isKind(s.typeOf(m.capacity), types.Int):
		return errors.New("its length and capacity are not one int")
	case m.declares && s.shadows(m):
		return fmt.Errorf("the statement uses another %s", m.v.Name())
	}
	if err := s.mayPool(m.v, m.statement.Node(), func(f *flow) error { return f.variable(m.v) }); err != nil {
		return err
	}
	pool, get, put := s.poolNames(m.v)
	s.declare(`var %[1]s %[2]s.Pool

// %[3]s returns n zero values, as make does. They were cleared when they were put back.
func %[3]s(n int) *%[5]s {
	if kept, ok := %[1]s.Get().(*%[5]s); ok && 0 <= n && n <= cap(*kept) {
		*kept = (*kept)[:n]
		return kept
	}
	made := make(%[5]s, n)
	return &made
}

func %[4]s(used *%[5]s) {
	if items := *used; cap(items) <= %[7]d {
		%[6]s
		%[1]s.Put(used)
	}
}`, pool, s.pkg("sync"), get, put, s.text(m.call.Args[0]), s.clearing(m), s.keptAtMost()/size)
	pooled, assign := s.local("pooled"+capitalized(m.v.Name())), "="
	if m.declares {
		assign = ":="
	}
	length := "len(*" + pooled + ")"
	if m.length != nil {
		length = "0"
	}
	getting := fmt.Sprintf("%s := %s(%s)", pooled, get, s.text(m.capacity))
	return s.replaceMake(m, fmt.Sprintf("%s\ndefer %s(%s)\n%s %s (*%[3]s)[:%[6]s:len(*%[3]s)]", getting, put, pooled, m.v.Name(), assign, length))
}

// clearing returns the code that zeroes the items, or "" if that would need a name that is not written.
func (s *site) clearing(m madeSlice) string {
	if s.since("go1.21") {
		return "clear(items)"
	}
	if slice, ok := m.call.Args[0].(*ast.ArrayType); ok {
		return "var zero " + s.text(slice.Elt) + "\nfor i := range items {\nitems[i] = zero\n}"
	}
	return ""
}

// isEmptyBuffer matches the usual ways of making a bytes.Buffer with nothing in it.
func (s *site) isEmptyBuffer(v *types.Var, d declaration) bool {
	if typeName(v.Type()) != "bytes.Buffer" {
		return false
	}
	value := d.value
	if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND {
		value = address.X
	}
	call, name := s.callOf(value)
	return isLiteral(value) || value == nil && !is[*types.Pointer](v.Type()) || name == "new" && s.Info.Types[call.Args[0]].IsType() ||
		name == "bytes.NewBuffer" && s.Info.Types[call.Args[0]].IsNil() || name == "bytes.NewBufferString" && s.isEmptyString(call.Args[0])
}

// poolBuffer is proposed for any line that names the buffer, since it allocates where it grows.
func (s *site) poolBuffer(v *types.Var, d declaration) error {
	s.propose("take %s from a sync.Pool", v.Name())
	s.subject = s.defs[v].Node()
	isPointer := is[*types.Pointer](v.Type())
	err := s.mayPool(v, d.statement.Node(), func(f *flow) error {
		f.isBuffer = true
		for _, use := range s.uses[v] {
			address, isAddressed := s.addressOf(use)
			if s.isWritten(use) || !isPointer && !isAddressed {
				return f.lost(use, "it is copied or replaced")
			}
			if isPointer {
				continue
			}
			if err := f.staysInCall(use, v); err != nil {
				return err
			}
			if err := f.storage(use); err != nil {
				return err
			}
			if _, isOperator := address.Node().(*ast.UnaryExpr); isOperator {
				s.replace(address.Node(), v.Name())
			}
		}
		if isPointer {
			return f.variable(v)
		}
		return nil
	})
	if err != nil {
		return err
	}
	pool, get, put := s.poolNames(v)
	s.declare(`var %[1]s %[2]s.Pool

func %[3]s() *%[5]s.Buffer {
	if kept, ok := %[1]s.Get().(*%[5]s.Buffer); ok {
		return kept
	}
	return new(%[5]s.Buffer)
}

func %[4]s(used *%[5]s.Buffer) {
	if used.Cap() <= %[6]d {
		used.Reset()
		%[1]s.Put(used)
	}
}`, pool, s.pkg("sync"), get, put, s.pkg("bytes"), s.keptAtMost())
	s.replace(d.statement.Node(), fmt.Sprintf("%s := %s()\ndefer %s(%[1]s)", v.Name(), get, put))
	return nil
}
