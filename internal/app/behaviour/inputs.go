package behaviour

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/program"
)

type value = honecall.Value

// A recorder stands in for an http.ResponseWriter.
const recorderPackage, recorderType = "net/http/httptest", "httptest.ResponseRecorder"

// maker makes inputs for one subject.
type maker struct {
	*rand.Rand
	*subject
	model    *program.Model
	reshaped map[string]bool
	// recorded holds the calls that tests made, by function, and seen their arguments, by type.
	recorded map[string][]honecall.Call
	seen     map[string][]value
	// texts and numbers are the code's constants, and lengths those of the call's earlier arguments.
	texts   []string
	numbers []int64
	lengths []int
	// isWild allows huge values, on which much code runs for ever.
	isWild bool
}

// noteConstants reads both versions, since a case that the change lost is only in the old one.
func (m *maker) noteConstants(code program.Nodes) {
	for _, decl := range code {
		for _, n := range decl.All().Where(func(n program.Node) bool { return program.Is[ast.Expr](n) && n.Constant() != nil }) {
			if number, ok := n.Int(); ok && !slices.Contains(m.numbers, number) {
				if m.numbers = append(m.numbers, number); n.Text()[0] == '\'' || '\t' <= number && number < 0x100 && program.IsKind(n.Type(), types.Byte) {
					m.texts = append(m.texts, string(rune(number)))
				}
			} else if n.Constant().Kind() == constant.String && !slices.Contains(m.texts, constant.StringVal(n.Constant())) {
				m.texts = append(m.texts, constant.StringVal(n.Constant()))
			}
		}
	}
}

func pick[T any](m *maker, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *maker) oneIn(n int) bool { return m.IntN(n) == 0 }

// length is mostly short, often at a power of two or one of the code's constants, and seldom huge.
func (m *maker) length(depth int) int {
	const longest = 20_000
	n := pick(m, 0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33, 65, 129, 300)
	if len(m.numbers) > 0 && m.oneIn(6) {
		if near := pick(m, m.numbers...) + m.Int64N(3) - 1; 0 <= near && near < longest && (near < 300 || m.oneIn(8)) {
			n = int(near)
		}
	} else if m.isWild && m.oneIn(200) {
		n = pick(m, 1025, 4097, longest)
	}
	if depth > 0 {
		return min(n, max(12>>depth, 1))
	}
	return n
}

var fragments = []string{
	"a", "b", "ab", "Z", "key", "0", "7", "42", "-", ".", " ", ",", "/", ":", "=", "<", "&", "%", "\"", "\\", "\n", "\r", "\t", "\x00", "\x7f",
	"é", "É", "世", "😀", "ß", "İ", "\u212a", "\u00a0", "\u0085", "\ufffd", "\xff", "\x80", "\xe4\xb8",
}

func (m *maker) fragment() string {
	if len(m.texts) > 0 && m.oneIn(2) {
		return pick(m, m.texts...)
	}
	return pick(m, fragments...)
}

func (m *maker) text(depth int) []byte {
	var text []byte
	// Few kinds of piece in one text make for repeats, and for long runs with nothing odd in them.
	pieces := []string{m.fragment(), m.fragment(), m.fragment()}[:1+m.IntN(3)]
	if m.oneIn(3) {
		pieces = strings.Split(pick(m, "abcxyz", "0123456789", "abc XYZ"), "")
	}
	isMixed := m.oneIn(3)
	for n := m.length(depth / 2); len(text) < n; {
		if piece := pick(m, pieces...); piece != "" && !isMixed {
			text = append(text, piece...)
		} else {
			text = append(text, m.fragment()...)
		}
	}
	return text
}

func (m *maker) integer(kind honecall.Kind, bits int) value {
	n := int64(m.IntN(12))
	switch choice := m.IntN(12); {
	case choice < 2 && len(m.numbers) > 0:
		n = pick(m, m.numbers...) + m.Int64N(3) - 1
	case choice < 4 && len(m.lengths) > 0:
		n = int64(pick(m, m.lengths...) + m.IntN(3) - 1)
	case choice == 4:
		n = -1 - int64(m.length(0))
	case choice < 7:
		n = int64(m.length(0))
	case choice == 7 && (m.isWild || bits < 32):
		n = pick(m, math.MinInt64>>(64-bits), math.MaxInt64>>(64-bits), 1<<40, 0xD800, 0x110000, m.Int64(), m.Int64()>>m.IntN(64))
	}
	if kind == honecall.Uint {
		if n < 0 && !m.isWild {
			n = -n
		}
		return value{Kind: kind, Bits: bits, Text: strconv.FormatUint(uint64(n)<<(64-bits)>>(64-bits), 10)}
	}
	return value{Kind: kind, Bits: bits, Text: strconv.FormatInt(n<<(64-bits)>>(64-bits), 10)}
}

func (m *maker) float(bits int) value {
	x := pick(m, float64(m.IntN(10)), m.Float64(), 100*m.NormFloat64())
	if m.oneIn(6) {
		x = pick(m, math.Copysign(0, -1), 0.5, 1e21, 1e-7, 2.675, math.Inf(1), math.Inf(-1), math.NaN())
	}
	return value{Kind: honecall.Float, Bits: bits, Text: strconv.FormatFloat(x, 'g', -1, bits)}
}

// nameOf is a type as reflect writes it.
func nameOf(t types.Type) string {
	return types.TypeString(types.Unalias(t), func(p *types.Package) string { return p.Name() })
}

// argument is one that a test passed, a variation on that, or a new one.
func (m *maker) argument(t types.Type) (value, error) {
	seen := m.seen[spelling(t)]
	if len(seen) == 0 || m.oneIn(3) {
		if v, err := m.make(t, 0); err == nil || len(seen) == 0 {
			return v, err
		}
	}
	if m.oneIn(3) {
		return pick(m, seen...), nil
	}
	return m.varied(pick(m, seen...)), nil
}

func (m *maker) make(t types.Type, depth int) (v value, err error) {
	const deepest = 5
	if made, ok := m.constructed(t, depth); ok {
		return made, nil
	} else if m.reshaped[bareName(nameOf(t))] && program.IsStruct(t) && !m.constructs(t) {
		return value{Kind: honecall.Struct, Type: nameOf(t)}, nil
	} else if m.reshaped[bareName(nameOf(t))] {
		return v, fmt.Errorf("%s has changed, and no constructor gives one", nameOf(t))
	} else if sample, ok := m.ofLibrary(t); ok {
		return sample, nil
	}
	v.Type = nameOf(t)
	switch inner := t.Underlying().(type) {
	case *types.Basic:
		basic := m.basic(inner, depth)
		if basic.Kind == honecall.Float {
			basic.Type = v.Type
		}
		return basic, nil
	case *types.Slice:
		if program.IsKind(inner.Elem().Underlying(), types.Byte) {
			v.Kind, v.Data = honecall.Bytes, m.text(depth)
		} else if v.Kind = honecall.Slice; depth < deepest {
			v.Items, err = m.several(m.length(depth), depth, inner.Elem())
		}
		v.Spare = pick(m, 0, 0, 1, 64)
	case *types.Array:
		v.Kind = honecall.Array
		v.Items, err = m.several(int(min(inner.Len(), 300)), depth, inner.Elem())
		return v, err
	case *types.Map:
		if v.Kind = honecall.Map; depth < deepest {
			v.Items, err = m.several(m.length(depth+1), depth, inner.Key(), inner.Elem())
		}
	case *types.Pointer:
		if v.Kind = honecall.Pointer; depth < deepest && (depth < 2 || !m.oneIn(3)) {
			v.Items, err = m.several(1, depth-1+min(depth, 1), inner.Elem())
		}
	case *types.Struct:
		return m.structure(t, depth)
	case *types.Interface:
		return m.boxed(inner, depth)
	}
	if len(v.Items)+len(v.Data) == 0 && (v.Kind == honecall.Pointer || v.Kind == honecall.Zero || m.oneIn(2)) {
		return value{Kind: honecall.Nil}, err
	}
	return v, err
}

func (m *maker) several(n, depth int, parts ...types.Type) ([]value, error) {
	items := make([]value, n*len(parts))
	for i := range items {
		var err error
		if items[i], err = m.make(parts[i%len(parts)], depth+1); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (m *maker) basic(t *types.Basic, depth int) value {
	bits := 8 * int(m.model.SizeOf(t))
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return value{Kind: honecall.Bool, Text: strconv.FormatBool(m.oneIn(2))}
	case info&types.IsUnsigned != 0:
		return m.integer(honecall.Uint, bits)
	case info&types.IsInteger != 0:
		return m.integer(honecall.Int, bits)
	case info&types.IsFloat != 0:
		return m.float(bits)
	case info&types.IsString != 0:
		return value{Kind: honecall.String, Data: m.text(depth)}
	}
	return value{}
}
