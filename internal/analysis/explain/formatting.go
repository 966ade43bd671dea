package explain

import (
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// isFormatting reports whether library frames are fmt's own work, and not that of the writer or reader it was given.
func isFormatting(library []profile.Call) bool {
	if symbol.Package(library[len(library)-1].Function) != "fmt" {
		return false
	}
	for _, call := range slices.Backward(library) {
		if symbol.Package(call.Function) != "fmt" {
			return !strings.HasSuffix(call.Function, ".Write") && !strings.HasSuffix(call.Function, ".Read")
		}
	}
	return true
}

func (e *explainer) formatting(g *group) verdict {
	name := symbol.Brief(g.callee)
	v := verdict{kind: finding.Formatting, cause: name + " works out the type of each argument at run time"}
	if strings.HasSuffix(name, "f") {
		v.cause = name + " parses its format and works out the type of each argument on every call"
	}
	switch {
	case strings.Contains(name, "can"):
		v.advice = "Split the input with strings.Cut or a bufio.Scanner, and parse each field with strconv or its type's own parser."
	case name == "fmt.Errorf":
		v.cause += ", and allocates the message and the error"
		v.advice = "If this error is common, return one that is made once, or a type that formats its message only in Error."
	case strings.HasPrefix(name, "fmt.S"):
		v.cause += ", and allocates the result"
		v.advice = "Use strconv and +, or strconv's Append functions and one buffer."
	default:
		v.advice = "Append the parts to a buffer with strconv's Append functions, and write that once."
	}
	v.cause += "."
	file := e.Code.File(g.file)
	call := callOn(file, g.line, g.callee)
	if call == nil {
		return v
	}
	v.column = file.ColumnOf(call.Lparen)
	if plain := withoutFmt(file, call, name); plain != "" {
		v.advice = "Write it without fmt: " + plain
	} else if conversion, ok := file.Parents(call)[0].(*ast.CallExpr); ok && file.Fact(conversion).Type == "[]byte" && file.Fact(conversion.Fun).Object == code.ObjectType {
		v.advice = "Format straight into the destination, with fmt.Fprintf or fmt.Appendf, and save the string and its copy."
	} else if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return isOfAnyType(file.Fact(arg)) }); i >= 0 && strings.HasPrefix(name, "fmt.Sprint") {
		v.advice = fmt.Sprintf("Handle the commonest types of %s with a switch and strconv, and keep fmt for the rest.", file.Text(call.Args[i]))
	}
	return v
}

func isOfAnyType(fact code.Fact) bool {
	return slices.Contains([]string{"any", "interface{}", "reflect.Value"}, fact.Type)
}

// withoutFmt returns an expression that equals a simple call of Sprint or Sprintf, or "".
func withoutFmt(file *code.File, call *ast.CallExpr, name string) string {
	if call.Ellipsis.IsValid() || len(call.Args) == 0 {
		return ""
	}
	format, args := "%v", call.Args
	if name == "fmt.Sprintf" {
		literal, ok := args[0].(*ast.BasicLit)
		if !ok {
			return ""
		}
		format, _ = strconv.Unquote(literal.Value)
		args = args[1:]
	} else if name != "fmt.Sprint" {
		return ""
	}
	var parts []string
	for _, piece := range regexp.MustCompile(`%.?|[^%]+`).FindAllString(format, -1) {
		if piece[0] != '%' {
			parts = append(parts, strconv.Quote(piece))
			continue
		}
		if len(args) == 0 {
			return ""
		}
		// Only unnamed types, since a named one may have a String method.
		pattern, ok := map[string]string{
			"%s string": "%s", "%v string": "%s", "%d int": "strconv.Itoa(%s)", "%v int": "strconv.Itoa(%s)",
			"%d int64": "strconv.FormatInt(%s, 10)", "%v int64": "strconv.FormatInt(%s, 10)",
			"%d uint64": "strconv.FormatUint(%s, 10)", "%v uint64": "strconv.FormatUint(%s, 10)",
			"%t bool": "strconv.FormatBool(%s)", "%v bool": "strconv.FormatBool(%s)", "%q string": "strconv.Quote(%s)",
		}[piece+" "+file.Fact(args[0]).Type]
		if !ok {
			return ""
		}
		parts, args = append(parts, fmt.Sprintf(pattern, file.Text(args[0]))), args[1:]
	}
	if plain := strings.Join(parts, " + "); len(args) == 0 && len(plain) <= 120 {
		return plain
	}
	return ""
}
