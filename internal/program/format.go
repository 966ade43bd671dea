package program

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/program/library"
)

// Term is code for one piece of what fmt makes.
type Term struct {
	Code string
	// Operand does not exist for literal text. IsBare is set if the code is the operand itself, or only converts it.
	Operand Node
	IsBare  bool
}

// Operands returns what a call of fmt or its kin prints.
func (c Call) Operands() Nodes {
	if !c.Has(library.Prints) {
		return nil
	}
	return c.Args()[min(c.Callee.Signature().Params().Len()-1, len(c.Args())):]
}

// PrintedUpTo returns an operand, and those that may be printed before it.
func (c Call) PrintedUpTo(operand Node) Nodes {
	isReordered := slices.ContainsFunc(c.verbs(), func(verb string) bool { return verb[0] == '%' && strings.Contains(verb, "[") })
	return c.Operands().Where(func(other Node) bool { return isReordered || other.Pos() <= operand.Pos() })
}

// Format returns the format of such a call, if it has one.
func (c Call) Format() Node {
	if !c.Has(library.Prints) || !c.Has(library.Formats) {
		return Node{}
	}
	return c.Arg(c.Callee.Signature().Params().Len() - 2)
}

// PrintsPlainly asks whether fmt prints a value without calling a method, of its own or of a part of it, in any build.
func (n Node) PrintsPlainly() Answer {
	answer := yes
	anyPart(n.Type(), true, func(part types.Type) bool {
		found, methods := named(part), []string{"Format", "GoString", "Error", "String"}
		switch {
		case IsInterface(part):
			answer = n.unsure("how %s prints depends on what it holds", n)
		case IsKind(part, types.Invalid), found != nil && n.file.model.isRedeclared(found.Obj(), methods):
			answer = n.unsure("%s may have a method such as String, which hone cannot see", n)
		case found != nil && slices.ContainsFunc(methods, func(name string) bool { return method(types.NewPointer(found), name) != nil }):
			answer = n.no("fmt would call a method of %s, such as String", n)
		}
		return !answer.IsYes()
	})
	return answer
}

// Terms asks whether code without fmt is certain to give the text of a call of Sprint, Fprint or their kin.
// qualify returns the name by which that code can refer to a package.
func (c Call) Terms(qualify func(path string) string) (terms []Term, certain Answer) {
	verbs, operands := c.verbs(), c.Operands()
	switch format := c.Format(); {
	case c.IsSpread() || len(verbs) == 0 && !format.Exists():
		return nil, c.unsure("its arguments are not known one by one")
	case format.Exists() && !format.IsConstant():
		return nil, format.no("its format is not a constant")
	case !format.IsPortable().IsYes():
		return nil, format.IsPortable()
	}
	text := ""
	flush := func() {
		if code := strconv.Quote(text); text != "" {
			if strings.HasPrefix(c.Format().Text(), "`") && strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
				code = "`" + text + "`"
			}
			terms, text = append(terms, Term{Code: code}), ""
		}
	}
	for _, verb := range verbs {
		if verb == "%%" || verb[0] != '%' {
			text += strings.Replace(verb, "%%", "%", 1)
			continue
		} else if len(operands) == 0 {
			return nil, c.no("it has more verbs than arguments")
		}
		flush()
		term, certain := operands[0].term(verb, qualify)
		if !certain.IsYes() {
			return nil, certain
		}
		terms, operands = append(terms, term), operands[1:]
	}
	if flush(); len(operands) > 0 {
		return nil, c.no("it has more arguments than verbs")
	}
	return terms, yes
}

// verbs cuts the format into text and verbs. For a call with no format, it returns one that prints the same.
func (c Call) verbs() (pieces []string) {
	if format := c.Format(); format.IsConstant() && format.Constant().Kind() == constant.String {
		return regexp.MustCompile(`(?s)%[^a-zA-Z%]*.?|[^%]+`).FindAllString(constant.StringVal(format.Constant()), -1)
	}
	operands, isLine := c.Operands(), c.Has(library.EndsLine)
	for i, operand := range operands {
		if i > 0 && (isLine || !IsString(operands[i-1].Type()) && !IsString(operand.Type())) {
			pieces = append(pieces, " ")
		}
		pieces = append(pieces, "%v")
	}
	if isLine {
		pieces = append(pieces, "\n")
	}
	return pieces
}

// ShowsIdentity reports whether a call may print an address, or tell nil from empty.
func (c Call) ShowsIdentity() bool {
	return c.Format().Exists() && !c.Format().IsConstant() || slices.ContainsFunc(c.verbs(), func(verb string) bool { return verb[0] == '%' && strings.ContainsAny(verb, "#p") })
}

func (n Node) term(verb string, qualify func(string) string) (Term, Answer) {
	t := n.Type()
	if certain := n.PrintsPlainly().And(n.IsPortable()); !certain.IsYes() && (IsBasic(t) || IsInterface(t) || IsBytes(t.Underlying())) {
		return Term{}, certain
	}
	as := func(kind types.BasicKind) string {
		if IsKind(t, kind) {
			return n.Text()
		}
		return types.Typ[kind].Name() + "(" + n.Text() + ")"
	}
	call := func(path, format string, args ...any) (Term, Answer) {
		return Term{qualify(path) + "." + fmt.Sprintf(format, args...), n, false}, yes
	}
	// A conversion would give the constant on the left of a shift another type.
	isShifted := !n.IsConstant() && n.All().Any(func(part Node) bool {
		return Is[*ast.BinaryExpr](part) && part.HasOp(token.SHL, token.SHR) && part.X().IsConstant()
	})
	base := map[string]int{"%v": 10, "%d": 10, "%x": 16, "%o": 8, "%b": 2}[verb]
	switch precision := regexp.MustCompile(`^%(?:\.(\d\d?))?f$`).FindStringSubmatch(strings.Replace(verb, "%f", "%.6f", 1)); {
	case IsString(t) && (verb == "%s" || verb == "%v"), IsBytes(t) && verb == "%s", verb == "%c" && IsKind(t, types.Rune):
		return Term{as(types.String), n, true}, yes
	case verb == "%c" && IsKind(t, types.Byte):
		return Term{"string(rune(" + n.Text() + "))", n, true}, yes
	case IsString(t) && verb == "%q":
		return call("strconv", "Quote(%s)", as(types.String))
	case IsBytes(t) && verb == "%x":
		return call("encoding/hex", "EncodeToString(%s)", n.Text())
	case Has(t, types.IsBoolean) && (verb == "%t" || verb == "%v"):
		return call("strconv", "FormatBool(%s)", as(types.Bool))
	case IsKind(t.Underlying(), types.Int) && base == 10:
		return call("strconv", "Itoa(%s)", as(types.Int))
	case Has(t, types.IsUnsigned) && base > 0 && !isShifted:
		return call("strconv", "FormatUint(%s, %d)", as(types.Uint64), base)
	case IsInteger(t) && base > 0 && !isShifted:
		return call("strconv", "FormatInt(%s, %d)", as(types.Int64), base)
	case Has(t, types.IsFloat) && precision != nil:
		digits, _ := strconv.Atoi(precision[1])
		return call("strconv", "FormatFloat(%s, 'f', %d, %d)", as(types.Float64), digits, 8*n.file.model.SizeOf(t))
	}
	return Term{}, n.no("no cheaper code is certain to print %s as %s does", n, verb)
}

// Concatenation asks whether joining the terms of a call of Sprint or its kin with + can stand in its place.
func (c Call) Concatenation(qualify func(path string) string) (code string, same Answer) {
	terms, same := c.Terms(qualify)
	if !same.IsYes() {
		return "", same
	}
	codes, alwaysCopies := []string{`""`}[:max(1-len(terms), 0)], false
	for _, term := range terms {
		if codes = append(codes, term.Code); term.IsBare {
			same = same.And(c.MayMove(term.Operand))
		} else {
			same = same.And(c.Operands().MayBeCopiedEarly(term.Operand))
		}
		alwaysCopies = alwaysCopies || !term.Operand.Exists() || IsInteger(term.Operand.Type()) || Has(term.Operand.Type(), types.IsFloat|types.IsBoolean)
	}
	for _, term := range terms {
		// Where all the other terms are empty, + gives its operand itself.
		if term.IsBare && IsString(term.Operand.Type()) && !alwaysCopies {
			if same = same.And(term.Operand.HasOwnBytes()); Is[*ast.SliceExpr](term.Operand.Unparen()) {
				same = same.And(term.Operand.no("without a copy, %s would keep all of its string in memory", term.Operand))
			}
		}
	}
	varying := c.Operands().Where(func(n Node) bool { return !n.IsConstant() })
	return strings.Join(codes, " + "), varying.KeepOrder().And(same)
}
