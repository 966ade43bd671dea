package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

// piece is literal text, or an operand with the verb that prints it.
type piece struct {
	text    string
	operand ast.Expr
}

// termsOf returns strings that, one after another, are what fmt makes of some arguments. ending is "", "f" or "ln".
func (s *site) termsOf(call *ast.CallExpr, args []ast.Expr, ending string) (terms []string, err error) {
	if call.Ellipsis.IsValid() || len(args) == 0 || is[*types.Tuple](s.Info.TypeOf(call.Args[0])) {
		return nil, errors.New("its arguments are not known one by one")
	}
	pieces, err := s.piecesOf(args, ending)
	for _, p := range pieces {
		term := quoteLike(p.text, s.text(args[0]))
		if p.operand != nil {
			if term, err = s.term(p.text, p.operand); err != nil {
				return nil, err
			}
		}
		terms = append(terms, term)
	}
	if err == nil && terms == nil {
		return nil, errNoMatch
	}
	return terms, err
}

func quoteLike(text, model string) string {
	if strings.HasPrefix(model, "`") && strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func (s *site) piecesOf(args []ast.Expr, ending string) (pieces []piece, err error) {
	add := func(text string) {
		if last := len(pieces) - 1; last >= 0 && pieces[last].operand == nil {
			pieces[last].text += text
		} else if text != "" {
			pieces = append(pieces, piece{text: text})
		}
	}
	if ending != "f" {
		isString := func(i int) bool { return isBasic(s.typeOf(args[i]), types.IsString) }
		for i, arg := range args {
			if i > 0 && (ending == "ln" || !isString(i-1) && !isString(i)) {
				add(" ")
			}
			pieces = append(pieces, piece{"%v", arg})
		}
		if ending == "ln" {
			add("\n")
		}
		return pieces, nil
	}
	if !s.isConstant(args[0]) || has(args[0], func(name *ast.Ident) bool { return s.unbuilt[name.Name] }) {
		return nil, errors.New("its format is not a constant")
	}
	format, args := constant.StringVal(s.Info.Types[args[0]].Value), args[1:]
	for _, part := range regexp.MustCompile(`(?s)%[^a-zA-Z%]*.?|[^%]+`).FindAllString(format, -1) {
		switch {
		case part == "%%":
			add("%")
		case part[0] != '%':
			add(part)
		case len(args) == 0:
			return nil, errors.New("it has more verbs than arguments")
		default:
			pieces, args = append(pieces, piece{part, args[0]}), args[1:]
		}
	}
	if len(args) > 0 {
		return nil, errors.New("it has more arguments than verbs")
	}
	return pieces, nil
}

// term returns the code that gives what a verb prints.
func (s *site) term(verb string, operand ast.Expr) (string, error) {
	t := s.typeOf(operand)
	as := func(kind types.BasicKind) string {
		if isKind(t, kind) {
			return s.text(operand)
		}
		return types.Typ[kind].Name() + "(" + s.text(operand) + ")"
	}
	strconvCall := func(function string, args ...any) string {
		return s.pkg("strconv") + "." + function + "(" + strings.TrimSuffix(fmt.Sprintf(strings.Repeat("%v, ", len(args)), args...), ", ") + ")"
	}
	base := map[string]int{"%v": 10, "%d": 10, "%x": 16, "%o": 8, "%b": 2}[verb]
	precision, isFixed := fixedPrecision(verb)
	switch {
	case is[*types.Interface](t):
		return "", fmt.Errorf("how %s prints depends on what it holds", s.brief(operand))
	case s.hasMethods(t) && (is[*types.Basic](t) || isByteSlice(t.Underlying())):
		return "", fmt.Errorf("fmt would call a method of %s, such as String", s.brief(operand))
	case isBasic(t, types.IsString) && oneOf(verb, "%s %v"), isByteSlice(t) && verb == "%s":
		return as(types.String), nil
	case isBasic(t, types.IsString) && verb == "%q":
		return strconvCall("Quote", as(types.String)), nil
	case isByteSlice(t) && verb == "%x":
		return s.pkg("encoding/hex") + ".EncodeToString(" + s.text(operand) + ")", nil
	case isBasic(t, types.IsBoolean) && oneOf(verb, "%t %v"):
		return strconvCall("FormatBool", as(types.Bool)), nil
	case isKind(t.Underlying(), types.Int) && base == 10:
		return strconvCall("Itoa", as(types.Int)), nil
	case isBasic(t, types.IsInteger) && base > 0 && !s.isConstant(operand) && has(operand, s.isUntypedShift):
		// A conversion would give the constant on its left another type.
	case isBasic(t, types.IsUnsigned) && base > 0:
		return strconvCall("FormatUint", as(types.Uint64), base), nil
	case isBasic(t, types.IsInteger) && base > 0:
		return strconvCall("FormatInt", as(types.Int64), base), nil
	case verb == "%c" && isKind(t, types.Rune):
		return "string(" + s.text(operand) + ")", nil
	case verb == "%c" && isKind(t, types.Byte):
		return "string(rune(" + s.text(operand) + "))", nil
	case isBasic(t, types.IsFloat) && isFixed:
		return strconvCall("FormatFloat", as(types.Float64), "'f'", precision, 8*s.Sizes.Sizeof(t)), nil
	}
	return "", fmt.Errorf("no cheaper code is certain to print %s as %s does", s.brief(operand), verb)
}

func (s *site) isUntypedShift(shift *ast.BinaryExpr) bool {
	return (shift.Op == token.SHL || shift.Op == token.SHR) && s.isConstant(shift.X)
}

// fixedPrecision reads %f and %.2f.
func fixedPrecision(verb string) (digits int, ok bool) {
	const usual = 6
	if verb == "%f" {
		return usual, true
	}
	if match := regexp.MustCompile(`^%\.(\d\d?)f$`).FindStringSubmatch(verb); match != nil {
		digits, _ = strconv.Atoi(match[1])
		return digits, true
	}
	return 0, false
}
