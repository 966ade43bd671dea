package behaviour

import (
	"go/token"
	"slices"
	"strconv"

	"github.com/hone/hone/internal/measure/calls/honecall"
)

func clone(v value) value {
	v.Items = slices.Clone(v.Items)
	for i := range v.Items {
		v.Items[i] = clone(v.Items[i])
	}
	return v
}

// anyIn reports whether a value or any part of it passes a test.
func anyIn(v value, test func(value) bool) bool {
	return test(v) || slices.ContainsFunc(v.Items, func(item value) bool { return anyIn(item, test) })
}

// openParts returns the parts of a value that its caller could set. An unexported field may have a rule to keep.
func openParts(v *value) (parts []*value) {
	for i := range v.Items {
		if field := v.Items[i].Field; field == "" || token.IsExported(field) {
			parts = append(parts, &v.Items[i])
		}
	}
	return parts
}

// varied returns a copy of a value with a few small changes.
func (m *maker) varied(original value) value {
	v := clone(original)
	for range 1 + m.IntN(3) {
		at := &v
		for parts := openParts(at); len(parts) > 0 && (at.Kind != honecall.Slice && at.Kind != honecall.Map || m.oneIn(2)); parts = openParts(at) {
			at = pick(m, parts...)
		}
		m.change(at)
	}
	return v
}

func (m *maker) change(v *value) {
	switch *v = v.Unpacked(); v.Kind {
	case honecall.Bool:
		v.Text = strconv.FormatBool(v.Text != "true")
	case honecall.Int, honecall.Uint:
		if n, err := strconv.ParseInt(v.Text, 10, v.Bits-1); err == nil && n > 0 && m.oneIn(2) {
			v.Text = strconv.FormatInt(n+pick[int64](m, -1, 1), 10)
		} else {
			v.Text = m.integer(v.Kind, v.Bits).Text
		}
	case honecall.Float:
		v.Text = m.float(v.Bits).Text
	case honecall.String, honecall.Bytes, honecall.Stream:
		v.Data, v.Spare = spliced(m, v.Data, 1, []byte(m.fragment())), pick(m, 0, 0, 1, 64)
	case honecall.Slice:
		v.Items, v.Spare = spliced(m, v.Items, 1, nil), pick(m, 0, 0, 1, 64)
	case honecall.Map:
		v.Items = spliced(m, v.Items, 2, nil)
	}
}

// spliced cuts a list short, or takes out, repeats, moves or replaces a stretch of it, in whole steps.
func spliced[T any](m *maker, list []T, step int, fresh []T) []T {
	from := step * m.IntN(len(list)/step+1)
	to := min(from+step*pick(m, 0, 1, 1, 2, 8), len(list))
	head, middle, tail := list[:from], list[from:to], list[to:]
	return pick(m, slices.Clone(head), slices.Clone(tail), slices.Concat(head, tail), slices.Concat(head, middle, middle, tail), slices.Concat(middle, head, tail),
		slices.Concat(head, fresh, tail), slices.Concat(head, fresh, middle, tail), slices.Concat(list, fresh))
}

// arguments makes those of a call, or starts from a call that a test made. Some overlap.
func (m *maker) arguments(c callable) (args []value, err error) {
	if calls := m.recorded[c.name]; len(calls) > 0 && c.signature.Params().Len() > 0 && m.oneIn(2) {
		args = slices.Clone(pick(m, calls...).Args)
		i := m.IntN(len(args))
		args[i] = m.varied(args[i])
		return args, nil
	}
	m.lengths = nil
	params := c.signature.Params()
	for i := range params.Len() {
		arg, err := m.argument(params.At(i).Type())
		if err != nil {
			return nil, err
		}
		if other := m.IntN(i + 1); other < i && m.oneIn(4) && spelling(params.At(other).Type()) == spelling(params.At(i).Type()) {
			switch whole := args[other]; whole.Kind {
			case honecall.Bytes, honecall.Slice:
				arg = value{Kind: honecall.Part, ID: other, Offset: min(m.IntN(3), len(whole.Data)+len(whole.Items))}
			case honecall.Pointer, honecall.Map, honecall.Made:
				arg = value{Kind: honecall.Part, ID: other}
			default:
				arg = m.varied(whole)
			}
		}
		if args = append(args, arg); len(arg.Data)+len(arg.Items) > 0 {
			m.lengths = append(m.lengths, len(arg.Data)+len(arg.Items))
		}
	}
	return args, nil
}

// sequence is a few calls of the subject. On a receiver, its other methods come between, and show at the end what was left.
func (m *maker) sequence() (calls []honecall.Call, err error) {
	add := func(c callable) error {
		args, err := m.arguments(c)
		if err != nil {
			return err
		} else if c.receiver != nil && len(calls) > 0 {
			args[0] = value{Kind: honecall.Again}
		}
		calls = append(calls, honecall.Call{Func: c.name, Args: args})
		return nil
	}
	// A peer whose arguments cannot be made is left out.
	addPeers := func(n int) {
		for i := 0; i < n && len(m.peers) > 0; i++ {
			_ = add(pick(m, m.peers...))
		}
	}
	for range 1 + m.IntN(4) {
		addPeers(pick(m, 0, 0, 1, 2, 5))
		if err := add(m.callable); err != nil {
			return nil, err
		}
	}
	addPeers(2)
	return calls, nil
}
