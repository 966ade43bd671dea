package behaviour

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/measure/calls/honecall"
)

// speller writes values as code in the subject's package.
type speller struct {
	*subject
	// shared holds the IDs that are met twice. Their objects get variables, which are declared in prelude.
	shared  map[int]bool
	prefix  string
	prelude []string
}

// literal writes a value by itself.
func (s *subject) literal(v value) string { return (&speller{subject: s, prefix: "p"}).code(v) }

// local takes the package's own name out of a type's.
func (s *subject) local(typeName string) string {
	return regexp.MustCompile(`(^|[^\w./])(`+regexp.QuoteMeta(s.pkg.Path)+`|`+s.pkg.Name+`)\.`).ReplaceAllString(strings.ReplaceAll(typeName, "[]uint8", "[]byte"), "$1")
}

func quoted(data []byte) string {
	const long = 100
	for size := 1; size <= 4 && len(data) > long; size++ {
		if string(data) == strings.Repeat(string(data[:size]), len(data)/size) {
			return fmt.Sprintf("strings.Repeat(%q, %d)", data[:size], len(data)/size)
		}
	}
	return strconv.Quote(string(data))
}

func (s *speller) list(items []value) string {
	var codes []string
	for _, item := range items {
		codes = append(codes, s.code(item))
	}
	return strings.Join(codes, ", ")
}

func (s *speller) code(v value) string {
	v = v.Unpacked()
	t := s.local(v.Type)
	switch v.Kind {
	case honecall.Nil:
		return "nil"
	case honecall.Bool, honecall.Int, honecall.Uint:
		return v.Text
	case honecall.Float:
		special, ok := map[string]string{"NaN": "math.NaN()", "+Inf": "math.Inf(1)", "-Inf": "math.Inf(-1)", "-0": "math.Copysign(0, -1)"}[v.Text]
		if !ok {
			return v.Text
		} else if t != "" && t != "float64" {
			return t + "(" + special + ")"
		} else if v.Bits == 32 {
			return "float32(" + special + ")"
		}
		return special
	case honecall.String:
		return quoted(v.Data)
	case honecall.Bytes:
		// A conversion may round the capacity up.
		return fmt.Sprintf("append(make(%s, 0, %d), %s...)", t, len(v.Data)+v.Spare, quoted(v.Data))
	case honecall.Spelled:
		return fmt.Sprintf("func() (v %s) { _ = v.UnmarshalText([]byte(%q)); return v }()", t, v.Data)
	case honecall.Stream:
		return "*" + stream(v)
	case honecall.Slice, honecall.Array:
		if v.Spare > 0 {
			return fmt.Sprintf("append(make(%s, 0, %d), %[1]s{%[3]s}...)", t, len(v.Items)+v.Spare, s.list(v.Items))
		}
		return t + "{" + s.list(v.Items) + "}"
	case honecall.Struct:
		return t + "{" + s.fields(v) + "}"
	case honecall.Map, honecall.Pointer:
		return s.object(v, t)
	case honecall.Same:
		return fmt.Sprint(s.prefix, v.ID)
	case honecall.Boxed:
		return s.boxed(v, t)
	case honecall.Error:
		if v.Text != "" {
			return v.Text
		}
		return "errors.New(" + quoted(v.Data) + ")"
	case honecall.Made:
		return s.made(v)
	}
	return "*new(" + t + ")"
}

func stream(v value) string {
	switch v.Type {
	case "bytes.Buffer":
		return fmt.Sprintf("bytes.NewBuffer(append(make([]byte, 0, %d), %s...))", len(v.Data)+v.Spare, quoted(v.Data))
	case "bytes.Reader":
		return "bytes.NewReader([]byte(" + quoted(v.Data) + "))"
	case "strings.Reader":
		return "strings.NewReader(" + quoted(v.Data) + ")"
	}
	return "func() *strings.Builder { b := new(strings.Builder); b.WriteString(" + quoted(v.Data) + "); return b }()"
}

func isZero(v value) bool {
	return v.Kind == honecall.Zero || v.Kind == honecall.Nil || v.Text == "0" || v.Text == "false" || (v.Kind == honecall.String || v.Kind == honecall.Stream) && len(v.Data)+v.Spare == 0 ||
		(v.Kind == honecall.Struct || v.Kind == honecall.Array) && !slices.ContainsFunc(v.Items, func(item value) bool { return !isZero(item) })
}

// fields leaves out those that are zero, and those that only another package can set.
func (s *speller) fields(v value) string {
	var codes []string
	for _, field := range v.Items {
		if !isZero(field) && (token.IsExported(field.Field) || !strings.Contains(s.local(bareName(v.Type)), ".")) {
			codes = append(codes, field.Field+": "+s.code(field))
		}
	}
	return strings.Join(codes, ", ")
}

func (s *speller) object(v value, t string) string {
	name, elem := fmt.Sprint(s.prefix, v.ID), strings.TrimPrefix(t, "*")
	switch {
	case v.Kind == honecall.Map:
		var entries []string
		for i := 0; i < len(v.Items); i += 2 {
			// Of equal keys the last one stands, and a literal may not repeat one.
			key := s.code(v.Items[i]) + ": "
			entries = append(slices.DeleteFunc(entries, func(entry string) bool { return strings.HasPrefix(entry, key) }), key+s.code(v.Items[i+1]))
		}
		if code := t + "{" + strings.Join(entries, ", ") + "}"; !s.shared[v.ID] {
			return code
		}
		s.prelude = append(s.prelude, name+" := "+t+"{"+strings.Join(entries, ", ")+"}")
	case s.shared[v.ID]:
		s.prelude = append(s.prelude, name+" := new("+elem+")")
		content := s.code(v.Items[0])
		s.prelude = append(s.prelude, "*"+name+" = "+content)
	case v.Items[0].Kind == honecall.Stream:
		return stream(v.Items[0])
	case v.Items[0].Kind == honecall.Struct:
		return "&" + s.code(v.Items[0])
	case isZero(v.Items[0]):
		return "new(" + elem + ")"
	default:
		return "&[]" + elem + "{" + s.code(v.Items[0]) + "}[0]"
	}
	return name
}

func (s *speller) boxed(v value, t string) string {
	if code, ok := map[string]string{"context.backgroundCtx": "context.Background()", "io.discard": "io.Discard"}[t]; ok {
		return code
	}
	switch inner := v.Items[0]; {
	case inner.Type != "" && inner.Kind != honecall.Float || t == "string" || t == "int" || t == "bool":
		return s.code(inner)
	case inner.Kind == honecall.Nil:
		return "(" + t + ")(nil)"
	default:
		return t + "(" + s.code(inner) + ")"
	}
}

func (s *speller) made(v value) string {
	c := s.constructors[slices.IndexFunc(s.constructors, func(c callable) bool { return c.name == v.Text })]
	code, result := c.written+"("+s.list(v.Items)+c.dots()+")", c.signature.Results().At(0).Type()
	if c.signature.Results().Len() > 1 {
		code = fmt.Sprintf("func() %s { v, _ := %s; return v }()", s.local(nameOf(result)), code)
	}
	if nameOf(result) != v.Type {
		return "*" + code
	}
	return code
}

func (c callable) dots() string {
	if c.signature.Variadic() {
		return "..."
	}
	return ""
}
