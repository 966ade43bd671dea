package rewrite

import (
	"errors"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// searches are the functions that bytes and strings both have, and whose results share nothing with their arguments.
const searches = `Compare Contains ContainsAny ContainsRune Count EqualFold HasPrefix HasSuffix Index IndexAny IndexByte IndexRune
	LastIndex LastIndexAny LastIndexByte`

// twins pairs each function or method that takes bytes with the one that takes a string.
var twins = [][2]string{
	{"(*strings.Builder).Write", "(*strings.Builder).WriteString"},
	{"(*bytes.Buffer).Write", "(*bytes.Buffer).WriteString"},
	{"(*regexp.Regexp).Match", "(*regexp.Regexp).MatchString"},
	{"(*regexp.Regexp).FindIndex", "(*regexp.Regexp).FindStringIndex"},
	{"unicode/utf8.Valid", "unicode/utf8.ValidString"},
	{"unicode/utf8.RuneCount", "unicode/utf8.RuneCountInString"},
	{"unicode/utf8.DecodeRune", "unicode/utf8.DecodeRuneInString"},
	{"unicode/utf8.DecodeLastRune", "unicode/utf8.DecodeLastRuneInString"},
}

// dropCopy removes a conversion between string and []byte, where the callee has a twin that takes the other.
func dropCopy(s *site) error {
	call, name := s.callOf(s.at.Node())
	if call != s.at.Node() || len(call.Args) == 0 {
		return errNoMatch
	}
	original := s.copied(call.Args[0])
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if original == nil || !ok || s.funcOf(call) == nil {
		return errNoMatch
	}
	s.propose("do without the copy %s", s.brief(call.Args[0]))
	pkg, function, _ := strings.Cut(name, ".")
	i := slices.IndexFunc(twins, func(pair [2]string) bool { return slices.Contains(pair[:], name) })
	switch {
	case oneOf(pkg, "bytes strings") && oneOf(function, searches):
		s.replace(selector.X, s.pkg(map[string]string{"bytes": "strings", "strings": "bytes"}[pkg]))
		if err := s.swapSecond(call, function); err != nil {
			return err
		}
	case i >= 0:
		twin := twins[i][1-slices.Index(twins[i][:], name)]
		s.replace(selector.Sel, twin[strings.LastIndex(twin, ".")+1:])
		if selection := s.Info.Selections[selector]; selection != nil && len(selection.Index()) > 1 {
			return errors.New("the method is promoted, and the outer type may have its own twin")
		}
		if name == "(*bytes.Buffer).WriteString" && !s.isOnlyAppendedTo(selector.X) {
			return errors.New("the bytes may be the buffer's own, which a write can move")
		}
	case selector.Sel.Name == "Write" && isBasic(s.typeOf(original), types.IsString):
		return errors.New("io.WriteString would call the writer's WriteString, which need not do what its Write does")
	default:
		return errNoMatch
	}
	if isDelayed(s.at) {
		return errors.New("the copy is made now and used later")
	}
	if !all(call.Args[1:], func(arg ast.Expr) bool { return s.isInert(arg) }) || !s.isInert(selector.X) {
		return errors.New("a call beside it might change the bytes")
	}
	s.replace(call.Args[0], s.text(original))
	return nil
}

// copied returns the x of []byte(x) or string(x), if x is a plain string or []byte.
func (s *site) copied(expr ast.Expr) ast.Expr {
	x := s.converted(expr)
	if x != nil && (isByteSlice(s.typeOf(expr)) && isKind(s.typeOf(x), types.String) || isKind(s.typeOf(expr), types.String) && isByteSlice(s.typeOf(x))) {
		return x
	}
	return nil
}

// swapSecond gives a search's second argument the type of its first, if that takes no new copy.
func (s *site) swapSecond(call *ast.CallExpr, function string) error {
	second := call.Args[1]
	switch {
	case strings.HasSuffix(function, "Any") || strings.HasSuffix(function, "Rune") || strings.HasSuffix(function, "Byte"):
	case s.copied(second) != nil:
		s.replace(second, s.text(s.copied(second)))
	case s.isConstant(second):
		s.replace(second, "[]byte("+s.text(second)+")")
	default:
		return errors.New("the other argument would have to be copied instead")
	}
	return nil
}

// isOnlyAppendedTo reports whether a buffer is made here and never read from or reset, so that no write overlaps what it holds.
func (s *site) isOnlyAppendedTo(buffer ast.Expr) bool {
	v := s.varOf(buffer)
	d, ok := s.declarationOf(v)
	return ok && s.isEmptyBuffer(v, d) && all(s.uses[v], func(use inspector.Cursor) bool {
		method, ok := use.Parent().Node().(*ast.SelectorExpr)
		return ok && oneOf(method.Sel.Name, "Write WriteString WriteByte WriteRune String Len Bytes Grow")
	})
}
