package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// cheapenFormatting does without fmt where the result is certain, or else without the string in between.
func cheapenFormatting(s *site) error {
	call, name := s.callOf(s.at.Node())
	switch {
	case call != s.at.Node():
		return errNoMatch
	case oneOf(name, "fmt.Sprint fmt.Sprintf fmt.Sprintln"):
		return s.concatenate(call, name)
	}
	return s.printDirectly(call, name)
}

// printDirectly turns w.Write([]byte(fmt.Sprintf(…))) into fmt.Fprintf(w, …), which also calls Write exactly once.
func (s *site) printDirectly(call *ast.CallExpr, name string) error {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) != 1 || s.Info.Selections[selector] == nil || s.funcOf(call) == nil {
		return errNoMatch
	}
	text, isMemory := call.Args[0], oneOf(name, "(*strings.Builder).WriteString (*bytes.Buffer).WriteString") && len(s.Info.Selections[selector].Index()) == 1
	if !isMemory {
		if text = s.converted(text); selector.Sel.Name != "Write" || text == nil {
			return errNoMatch
		}
	}
	sprint, sprintName := s.callOf(text)
	if !oneOf(sprintName, "fmt.Sprint fmt.Sprintf fmt.Sprintln") || len(sprint.Args) == 0 || is[*types.Tuple](s.Info.TypeOf(sprint.Args[0])) {
		return errNoMatch
	}
	fprint := "Fp" + strings.TrimPrefix(sprintName, "fmt.Sp")
	s.propose("format straight into %s, with fmt.%s", s.brief(selector.X), fprint)
	writer, t := s.text(selector.X), s.typeOf(selector.X)
	isPlain := func(arg ast.Expr) bool { return s.isInert(arg) && !s.hasMethods(s.typeOf(arg)) }
	address, isAddressed := s.addressOf(s.cursor(selector.X))
	if isAddressed = isAddressed && address.Node() == selector; isAddressed {
		writer = "&" + writer
	}
	switch {
	case isDelayed(s.at):
		return errors.New("the text is made now and written later")
	case !isAddressed && !is[*types.Pointer](t) && !is[*types.Interface](t):
		return errors.New("the writer is a value, which would be copied at another moment")
	case !s.isSettled(selector.X) && (!isAddressed || s.varOf(selector.X) == nil) && !(s.isInert(selector.X) && all(sprint.Args, isPlain)):
		return fmt.Errorf("formatting the arguments might change %s", s.brief(selector.X))
	}
	if err := s.writersKeepNothing(s.funcOf(call)); err != nil {
		return fmt.Errorf("fmt reuses its buffer, and a Write method may rely on having its own: %w", err)
	}
	s.splice(call.Pos(), sprint.Lparen+1, fmt.Sprintf("%s.%s(%s, ", s.pkg("fmt"), fprint, writer))
	s.splice(sprint.Rparen, call.End(), ")")
	return nil
}

// writersKeepNothing checks those of the package's Write methods that a call may reach. Others are bound by io.Writer's contract.
func (s *site) writersKeepNothing(write *types.Func) error {
	isInterface := types.IsInterface(write.Signature().Recv().Type())
	for c := range s.root.Preorder((*ast.FuncDecl)(nil)) {
		decl := c.Node().(*ast.FuncDecl)
		method, _ := s.Info.Defs[decl.Name].(*types.Func)
		if method == nil || decl.Recv == nil || method != write && !(isInterface && method.Name() == "Write" && types.Identical(method.Type(), write.Type())) {
			continue
		}
		f := s.newFlow(false)
		f.trustsWriters = true
		if err := f.variable(method.Signature().Params().At(0)); err != nil {
			return err
		}
	}
	return nil
}

// piece is literal text, or an operand with the verb that prints it.
type piece struct {
	text    string
	operand ast.Expr
}

func (s *site) concatenate(call *ast.CallExpr, name string) error {
	s.propose("do without %s", name)
	pieces, err := s.piecesOf(call, name)
	if err != nil {
		return err
	}
	operands := slices.DeleteFunc(slices.Clone(call.Args), s.isConstant)
	if kind := s.at.ParentEdgeKind(); kind == edge.ExprStmt_X || isDelayed(s.at) {
		return errors.New("its result is not used")
	} else if !s.keepsItsOrder(operands) {
		return errors.New("a call among its arguments might change another")
	}
	var terms []string
	for _, p := range pieces {
		if p.operand == nil {
			terms = append(terms, quoteLike(p.text, s.text(call.Args[0])))
			continue
		}
		term, err := s.term(p.text, p.operand)
		if err != nil {
			return err
		}
		terms = append(terms, term)
	}
	if len(terms) == 0 {
		return errNoMatch
	}
	if len(operands) == 1 && len(terms) == 1 && isBasic(s.typeOf(operands[0]), types.IsString) && !strings.HasSuffix(pieces[0].text, "q") {
		if _, isArgument := s.at.Parent().Node().(*ast.CallExpr); !isArgument && slices.ContainsFunc(s.Types.Imports(), func(p *types.Package) bool { return p == types.Unsafe }) {
			return errors.New("it copies the string, which may matter in a package that uses unsafe")
		}
	}
	text := strings.Join(terms, " + ")
	if kind := s.at.ParentEdgeKind(); kind == edge.IndexExpr_X || kind == edge.SliceExpr_X {
		text = "(" + text + ")"
	}
	if len(operands) == 0 && !strings.Contains(text, "(") && s.at.ParentEdgeKind() == edge.CallExpr_Args {
		// A constant could pick another instance of a generic function.
		text = "string(" + text + ")"
	}
	s.replace(call, text)
	return nil
}

func quoteLike(text, model string) string {
	if strings.HasPrefix(model, "`") && strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func (s *site) piecesOf(call *ast.CallExpr, name string) (pieces []piece, err error) {
	add := func(text string) {
		if last := len(pieces) - 1; last >= 0 && pieces[last].operand == nil {
			pieces[last].text += text
		} else if text != "" {
			pieces = append(pieces, piece{text: text})
		}
	}
	if call.Ellipsis.IsValid() || len(call.Args) == 0 || is[*types.Tuple](s.Info.TypeOf(call.Args[0])) {
		return nil, errors.New("its arguments are not known one by one")
	}
	if name != "fmt.Sprintf" {
		isString := func(i int) bool { return isBasic(s.typeOf(call.Args[i]), types.IsString) }
		for i, arg := range call.Args {
			if i > 0 && (name == "fmt.Sprintln" || !isString(i-1) && !isString(i)) {
				add(" ")
			}
			pieces = append(pieces, piece{"%v", arg})
		}
		if name == "fmt.Sprintln" {
			add("\n")
		}
		return pieces, nil
	}
	if !s.isConstant(call.Args[0]) || has(call.Args[0], func(name *ast.Ident) bool { return s.unbuilt[name.Name] }) {
		return nil, errors.New("its format is not a constant")
	}
	format, args := constant.StringVal(s.Info.Types[call.Args[0]].Value), call.Args[1:]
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
