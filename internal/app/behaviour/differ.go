package behaviour

import (
	"bytes"
	"cmp"
	"fmt"
	"go/token"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/measure/calls/honecall"
)

// gap is one way in which two outcomes differ. In its code, "$1" is an argument of the call, and "$r2.0" the first result of the third in the sequence.
type gap struct {
	// what names the effect, and before and after word it.
	what, before, after string
	// probe is an expression that equals want in the old version and not in the new. It is "" where the call itself fails.
	probe, want string
}

// differ compares the two outcomes of one call.
type differ struct {
	retyped map[string]bool
	literal func(value) string
	// hidden are the fields that are left to methods to show: of the receiver, which has this ID in the old outcome, or of a constructor's result, of type made.
	hidden   map[string]bool
	receiver int
	made     string
	// isExported is set if the callers are unknown, so that any may write to a map that it is given.
	isExported bool
	// isPartial is set once something that a caller can reach has been passed over.
	isPartial bool
	// objects finds the pointers and maps of each side by ID. paired has those that were compared, and first where each was met.
	objects [2]map[int]value
	paired  map[[2]int]bool
	first   [2]map[int]string
}

func newDiffer(retyped map[string]bool, literal func(value) string, outcomes ...honecall.Outcome) *differ {
	d := &differ{retyped: retyped, literal: literal, paired: map[[2]int]bool{}}
	for side, o := range outcomes {
		d.objects[side], d.first[side] = map[int]value{}, map[int]string{}
		for _, list := range append([][]value{o.Args, o.Results}, o.Earlier...) {
			anyIn(value{Items: list}, func(v value) bool {
				if v.Kind == honecall.Pointer || v.Kind == honecall.Map {
					d.objects[side][v.ID] = v
				}
				return false
			})
		}
	}
	return d
}

func ending(o honecall.Outcome) string {
	switch {
	case o.Stopped != "":
		return "no return: " + o.Stopped
	case o.Panic != nil:
		return "a panic: " + *o.Panic
	}
	return "a return"
}

// outcomes takes any two faults that the runtime finds for the same, since which of two operands fails first may differ.
func (d *differ) outcomes(position int, a, b honecall.Outcome) *gap {
	if a.IsFault && b.IsFault {
		return nil
	} else if ending(a) != ending(b) {
		return &gap{what: "the outcome", before: ending(a), after: ending(b)}
	}
	for i := range min(len(a.Results), len(b.Results)) {
		if g := d.values(fmt.Sprintf("$r%d.%d", position, i), a.Results[i], b.Results[i], false); g != nil {
			return g
		}
	}
	for i := range min(len(a.Args), len(b.Args)) {
		if g := d.values(fmt.Sprint("$", i), a.Args[i], b.Args[i], false); g != nil {
			return g
		}
	}
	for call := range min(len(a.Earlier), len(b.Earlier)) {
		for i := range min(len(a.Earlier[call]), len(b.Earlier[call])) {
			if g := d.values(fmt.Sprintf("$r%d.%d", call, i), a.Earlier[call][i], b.Earlier[call][i], false); g != nil {
				return g
			}
		}
	}
	return nil
}

func isEmpty(v value) bool {
	return v.Kind == honecall.Nil || (v.Kind == honecall.Slice || v.Kind == honecall.Bytes || v.Kind == honecall.Map) && len(v.Data)+len(v.Items) == 0
}

// values compares what stands at an expression. Behind an unexported field, only the content counts.
func (d *differ) values(at string, a, b value, isPrivate bool) *gap {
	if a.Kind == honecall.Same {
		a = d.objects[0][a.ID]
	}
	if b.Kind == honecall.Same {
		b = d.objects[1][b.ID]
	}
	if !bytes.Equal(a.Data, b.Data) || a.Kind != b.Kind {
		a, b = a.Unpacked(), b.Unpacked()
	}
	differs := func(probe, want string) *gap { return &gap{at, d.literal(a), d.literal(b), probe, want} }
	passOver := func() *gap {
		d.isPartial = d.isPartial || !isPrivate && strings.Contains(at, "$r")
		return nil
	}
	switch {
	case isPrivate && isEmpty(a) && isEmpty(b):
		return nil
	case a.Text == honecall.TooLarge || b.Text == honecall.TooLarge, a.Kind == honecall.Opaque && b.Kind == honecall.Opaque:
		return passOver()
	case (a.Kind == honecall.Nil) != (b.Kind == honecall.Nil):
		return differs(at+" == nil", fmt.Sprint(a.Kind == honecall.Nil))
	case a.Kind == honecall.Boxed && b.Kind == honecall.Boxed && a.Type != b.Type && (isPrivate || isNameless(a.Type) && isNameless(b.Type)):
		return passOver()
	case a.Kind != b.Kind && a.Kind != honecall.Boxed && a.Kind != honecall.Error:
		// The declaration of the type has changed, so only its methods can tell.
		return passOver()
	case a.Kind != b.Kind || a.Type != b.Type && (a.Kind == honecall.Boxed || a.Kind == honecall.Error):
		return &gap{"the type of " + at, cmp.Or(a.Type, "unexported"), cmp.Or(b.Type, "unexported"), `fmt.Sprintf("%T", ` + at + ") == " + strconv.Quote(cmp.Or(a.Type, b.Type)), fmt.Sprint(a.Type != "")}
	case a.Kind == honecall.Float && a.Text != b.Text:
		return differs(fmt.Sprintf("strconv.FormatFloat(float64(%s), 'g', -1, %d)", at, a.Bits), strconv.Quote(a.Text))
	case !bytes.Equal(a.Data, b.Data) && a.Kind == honecall.Stream:
		holder := at
		if inner, isPointer := strings.CutPrefix(at, "(*"); isPointer {
			holder = strings.TrimSuffix(inner, ")")
		}
		return &gap{"the content of " + holder, quoted(a.Data), quoted(b.Data), textOf(at, a), quoted(a.Data)}
	case !bytes.Equal(a.Data, b.Data):
		return differs(textOf(at, a), strconv.Quote(string(a.Data)))
	case a.Kind == honecall.Error && a.Text != b.Text:
		variable := cmp.Or(a.Text, b.Text)
		return &gap{at + " == " + variable, fmt.Sprint(a.Text != ""), fmt.Sprint(a.Text == ""), at + " == " + variable, fmt.Sprint(a.Text != "")}
	case a.Text != b.Text:
		return differs(at, a.Text)
	}
	if a.ID > 0 {
		if g, isDone := d.identities(at, a, b, isPrivate); isDone {
			return g
		}
	}
	if g := d.parts(at, a, b, isPrivate); g != nil || (a.Shares == "") == (b.Shares == "") {
		return g
	}
	shares := fmt.Sprintf("reflect.ValueOf(%s).Pointer()-reflect.ValueOf(%s).Pointer() == %d", at, a.Shares+b.Shares, a.Offset+b.Offset)
	words := map[bool]string{true: "memory of its own", false: "the memory of " + a.Shares + b.Shares}
	return &gap{at, words[a.Shares == ""], words[b.Shares == ""], shares, fmt.Sprint(a.Shares != "")}
}

// isNameless reports whether other packages cannot name a type.
func isNameless(name string) bool {
	_, name, isDeclared := strings.Cut(bareName(name), ".")
	return isDeclared && !token.IsExported(name)
}

func textOf(at string, v value) string {
	switch {
	case v.Kind == honecall.String || v.Kind == honecall.Bytes:
		return "string(" + at + ")"
	case v.Kind == honecall.Error || strings.HasPrefix(v.Type, "complex"):
		return "fmt.Sprint(" + at + ")"
	case v.Kind == honecall.Spelled:
		return "func() string { text, _ := " + at + ".MarshalText(); return string(text) }()"
	case strings.HasSuffix(v.Type, "Reader"):
		return "func() string { rest, _ := io.ReadAll(&" + at + "); return string(rest) }()"
	}
	return at + ".String()"
}

// identities compares which pointers and maps are the same, and ends the walk where it has been before.
func (d *differ) identities(at string, a, b value, isPrivate bool) (g *gap, isDone bool) {
	pair := [2]int{a.ID, b.ID}
	if d.paired[pair] {
		return nil, true
	}
	d.paired[pair] = true
	if isPrivate || a.Kind == honecall.Map && !d.isExported {
		return nil, false
	}
	for side, id := range pair {
		if other := d.first[side][id]; other != "" {
			probe := at + " == " + other
			if a.Kind == honecall.Map {
				probe = fmt.Sprintf("reflect.ValueOf(%s).Pointer() == reflect.ValueOf(%s).Pointer()", at, other)
			}
			return &gap{at + " == " + other, fmt.Sprint(side == 0), fmt.Sprint(side == 1), probe, fmt.Sprint(side == 0)}, true
		}
		d.first[side][id] = at
	}
	return nil, false
}

func (d *differ) parts(at string, a, b value, isPrivate bool) *gap {
	if a.Kind == honecall.Struct {
		return d.fields(at, a, b, isPrivate, d.isMade(at, a))
	} else if a.Kind == honecall.Pointer && a.Items[0].Kind == honecall.Struct && b.Items[0].Kind == honecall.Struct {
		return d.fields(at, a.Items[0], b.Items[0], isPrivate, a.ID == d.receiver || d.isMade(at, a.Items[0]))
	} else if a.Kind == honecall.Error && a.Type != "" {
		if g := d.fields(at+".("+a.Type+")", value{Type: strings.TrimPrefix(a.Type, "*"), Items: a.Fields}, value{Items: b.Fields}, isPrivate, false); g != nil {
			return g
		}
	}
	isCut := func(v value) bool {
		return len(v.Items) > 0 && anyIn(v, func(v value) bool { return v.Text == honecall.TooLarge })
	}
	switch step := map[bool]int{false: 1, true: 2}[a.Kind == honecall.Map]; {
	case len(a.Items) == len(b.Items) || isCut(a) || isCut(b):
	case a.Kind == honecall.Error:
		return &gap{"what " + at + " wraps", d.wrapped(a), d.wrapped(b), "errors.Unwrap(" + at + ") == nil", fmt.Sprint(len(a.Items) == 0)}
	default:
		return &gap{at, d.literal(a), d.literal(b), "len(" + at + ")", fmt.Sprint(len(a.Items) / step)}
	}
	for i := range min(len(a.Items), len(b.Items)) {
		part := fmt.Sprintf("%s[%d]", at, i)
		switch {
		case a.Kind == honecall.Pointer:
			part = "(*" + at + ")"
		case a.Kind == honecall.Boxed:
			part = at + ".(" + a.Type + ")"
		case a.Kind == honecall.Error:
			part = "errors.Unwrap(" + at + ")"
		case a.Kind == honecall.Map && i%2 == 1:
			part = at + "[" + d.literal(a.Items[i-1]) + "]"
		}
		if g := d.values(part, a.Items[i], b.Items[i], isPrivate); g != nil && a.Kind == honecall.Map && i%2 == 0 {
			return &gap{at, d.literal(a), d.literal(b), "reflect.DeepEqual(" + at + ", " + d.literal(a) + ")", "true"}
		} else if g != nil {
			return g
		}
	}
	return nil
}

func (d *differ) isMade(at string, v value) bool {
	return d.made == bareName(v.Type) && placeholder.FindString(at) == at && strings.HasPrefix(at, "$r")
}

func (d *differ) wrapped(err value) string {
	if len(err.Items) == 0 {
		return "nothing"
	}
	return d.literal(err.Items[0])
}

// fields compares those that both versions have.
func (d *differ) fields(at string, a, b value, isPrivate, hides bool) *gap {
	for _, field := range a.Items {
		for _, other := range b.Items {
			isExported := token.IsExported(field.Field)
			if other.Field != field.Field || d.retyped[bareName(a.Type)+"."+field.Field] || hides && d.hidden[field.Field] {
				continue
			}
			if g := d.values(at+"."+field.Field, field, other, isPrivate || !isExported); g != nil {
				return g
			}
		}
	}
	return nil
}
