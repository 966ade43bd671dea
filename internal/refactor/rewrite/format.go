package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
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
	case oneOf(name, "fmt.Fprint fmt.Fprintf fmt.Fprintln"):
		return s.writeDirectly(call, name)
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
	staysPut := s.isSettled(selector.X) || isAddressed && s.varOf(selector.X) != nil || s.isInert(selector.X) && all(sprint.Args, isPlain)
	switch {
	case isDelayed(s.at):
		return errors.New("the text is made now and written later")
	case !isAddressed && !is[*types.Pointer](t) && !is[*types.Interface](t):
		return errors.New("the writer is a value, which would be copied at another moment")
	case !staysPut:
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
		mayImplement := isInterface && decl.Recv != nil && decl.Name.Name == "Write" && types.Identical(method.Type(), write.Type())
		if method != write && !mayImplement {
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

func (s *site) concatenate(call *ast.CallExpr, name string) error {
	s.propose("do without %s", name)
	terms, err := s.termsOf(call, call.Args, strings.TrimPrefix(name, "fmt.Sprint"))
	operands, text := slices.DeleteFunc(slices.Clone(call.Args), s.isConstant), strings.Join(terms, " + ")
	switch kind := s.at.ParentEdgeKind(); {
	case err != nil:
		return err
	case kind == edge.ExprStmt_X || isDelayed(s.at):
		return errors.New("its result is not used")
	case !s.keepsItsOrder(operands):
		return errors.New("a call among its arguments might change another")
	case len(operands) == 1 && text == s.text(operands[0]) && slices.Contains(s.Types.Imports(), types.Unsafe):
		return errors.New("it copies the string, which may matter in a package that uses unsafe")
	case len(operands) == 0 && kind == edge.CallExpr_Args:
		return errors.New("a constant in its place could pick another instance of a generic function, or upset go vet")
	case kind == edge.IndexExpr_X || kind == edge.SliceExpr_X:
		text = "(" + text + ")"
	}
	s.replace(call, text)
	return nil
}

// writeDirectly turns fmt.Fprintf into calls of WriteString, for the two writers that cannot tell one write from several.
func (s *site) writeDirectly(call *ast.CallExpr, name string) error {
	writer := call.Args[0]
	if address, ok := writer.(*ast.UnaryExpr); ok && address.Op == token.AND {
		writer = address.X
	}
	statement := s.at.Parent()
	assign, isAssign := statement.Node().(*ast.AssignStmt)
	isUnused := s.at.ParentEdgeKind() == edge.ExprStmt_X || isAssign && all(assign.Lhs, isBlank)
	if !oneOf(typeName(s.typeOf(call.Args[0])), "strings.Builder bytes.Buffer") || !isUnused || !inList(statement) {
		return errNoMatch
	}
	s.propose("do without %s", name)
	terms, err := s.termsOf(call, call.Args[1:], strings.TrimPrefix(name, "fmt.Fprint"))
	if err != nil {
		return err
	}
	// Each argument is now evaluated after the writes before it, so it must not see them, and they must not outlast its panic.
	v := s.varOf(writer)
	isOwn := s.isLocal(v) && !is[*types.Pointer](v.Type()) && v.Kind() == types.LocalVar && !has[*ast.DeferStmt](s.owner(v).Node(), nil)
	isReady := func(arg ast.Expr) bool {
		return s.isSettled(arg) && !isByteSlice(s.typeOf(arg)) && !has(arg, func(b *ast.BinaryExpr) bool { return oneOf(b.Op.String(), "/ % << >>") }) ||
			isOwn && s.isInert(arg) && !s.mentions(arg, v) && !isByteSlice(s.typeOf(arg))
	}
	if !s.isInert(writer) || has[*ast.CallExpr](writer, nil) || !all(call.Args[1:], isReady) {
		return errors.New("an argument might see or interrupt the writes that would come before it")
	}
	for i, term := range terms {
		terms[i] = s.operand(writer) + ".WriteString(" + term + ")"
	}
	s.replace(statement.Node(), strings.Join(terms, "\n"))
	return nil
}
