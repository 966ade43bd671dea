package direct

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// reading holds the names in the code that does what io.ReadFull does, or io.ReadAtLeast if there is a least.
type reading struct{ reader, buffer, least, count, err string }

// reads changes all such calls in a function at once, since any one of them lets the reader escape.
func reads(p *patch.Patch, call program.Call) error {
	stream := call.Arg(0)
	calls := call.Top().All().Where(func(n program.Node) bool {
		return n.Call().Node == n && isRead(n.Call()) && n.Call().Name == call.Name && types.Identical(n.Call().Arg(0).Type(), stream.Type())
	})
	p.Propose("call Read on %s itself", stream)
	p.Subject = calls[0]
	if err := program.Each(calls.Calls(), func(c program.Call) program.Answer { return c.Arg(0).MayCallDirectly("Read") }).Err(); err != nil {
		return err
	} else if len(calls) > 1 {
		return throughHelper(p, calls.Calls())
	}
	return inPlace(p, call)
}

// code starts from a count of 0 and no error.
func (r reading) code(p *patch.Patch, stream program.Node, part string) string {
	// These two give all that they have at once, and a further Read changes nothing.
	text := "if len(BUF) > 0 {\nif N, ERR = R.Read(BUF); ERR == nil && N < len(BUF) {\nERR = IO.ErrUnexpectedEOF\n}\n}"
	if r.least != "" || !program.IsNamed(stream.Type(), "bytes.Reader", "strings.Reader") {
		text = "for N < LEAST && ERR == nil {\nvar PART int\nPART, ERR = R.Read(BUF[N:])\nN += PART\n}\n" +
			"if N >= LEAST {\nERR = nil\n} else if N > 0 && ERR == IO.EOF {\nERR = IO.ErrUnexpectedEOF\n}"
	}
	if r.least != "" {
		text = "if len(BUF) < LEAST {\nERR = IO.ErrShortBuffer\n}\n" + text
	}
	return strings.NewReplacer("BUF", r.buffer, "LEAST", cmp.Or(r.least, "len("+r.buffer+")"), "ERR", r.err, "PART", part, "IO.", p.Import("io")+".",
		"R.Read", r.reader+".Read", "N", r.count).Replace(text)
}

func throughHelper(p *patch.Patch, calls []program.Call) error {
	first, stream := calls[0], calls[0].Arg(0)
	typeName, ok := p.PackageLevel().Spell(stream.Type())
	if !ok {
		return errors.New("the reader's type cannot be named outside the function")
	}
	r, parameters := reading{reader: "r", buffer: "buf", count: "n", err: "err"}, "buf []byte"
	if first.Arg(2).Exists() {
		r.least, parameters = "least", parameters+", least int"
	}
	rest := fmt.Sprintf("(r %s, %s) (n int, err error) {\n%s\nreturn n, err\n}", typeName, parameters, r.code(p, stream, "more"))
	name := writtenBefore(calls, rest)
	if name == "" {
		name = p.GlobalNamed("read" + strings.TrimPrefix(first.Name, "io.Read"))
		p.InsertBefore(first.Top(), fmt.Sprintf("// %s is %s without the interface, which would put r and buf on the heap.\nfunc %[1]s%[3]s\n", name, first.Name, rest))
	}
	for _, call := range calls {
		p.Replace(call.Fun(), name)
	}
	return nil
}

// writtenBefore returns the name of such a helper from an earlier fix in the file, or "".
func writtenBefore(calls []program.Call, rest string) string {
	for _, fn := range calls[0].File().Funcs() {
		if slices.Equal(strings.Fields(fn.Text()), strings.Fields("func "+fn.Name()+rest)) && !calls[0].Top().HasName(fn.Name()) {
			return fn.Name()
		}
	}
	return ""
}

func inPlace(p *patch.Patch, call program.Call) error {
	statement, home := call.Parent(), call.Parent()
	if statement.IsIn(edge.IfStmt_Init) {
		home = statement.Parent()
	}
	targets := statement.Targets()
	switch {
	case !home.IsListed() || call.IsDelayed() || !targets.Every(program.Is[*ast.Ident]) || !program.IsSlice(call.Arg(1).Type()):
		return errors.New("the call is not a statement of its own, with its results in variables")
	case !call.Args().Where(func(arg program.Node) bool { return !isFixed(arg) }).Every(program.Node.IsInert):
		return errors.New("one of its arguments might change another")
	}
	var lines []string
	once := func(operand program.Node, stem string) string {
		if !operand.Exists() || isFixed(operand) {
			return receiver(operand)
		}
		name := p.Local(stem)
		lines = append(lines, name+" := "+operand.Text())
		return name
	}
	r := reading{reader: once(call.Arg(0), "reader"), buffer: once(call.Arg(1), "dst"), least: once(call.Arg(2), "least")}
	// A result that needs a new variable anyway is worked out in that. The rest are handed over afterwards.
	var left, right []string
	result := func(target program.Node, stem string) string {
		isNew := target.Exists() && !target.IsBlank() && target.Definition() == target
		if isNew && !clashes(target, call, home) {
			return target.Text()
		}
		name := p.Local(stem)
		if isNew {
			for _, use := range target.Uses() {
				p.Replace(use, name)
			}
		} else if !target.IsBlank() && !program.Is[*ast.ExprStmt](statement) {
			left, right = append(left, target.Text()), append(right, name)
		}
		return name
	}
	r.count, r.err = result(targets.At(0), "read"), result(targets.At(1), "readErr")
	lines = append(lines, fmt.Sprintf("// This is %s, without the interface that would put its arguments on the heap.\nvar %s int\nvar %s error", call.Name, r.count, r.err),
		r.code(p, call.Arg(0), p.Local("more")))
	if program.Is[*ast.ReturnStmt](statement) {
		lines = append(lines, "return "+strings.Join(right, ", "))
	} else if left != nil {
		lines = append(lines, strings.Join(left, ", ")+" = "+strings.Join(right, ", "))
	}
	if home == statement {
		p.Expand(statement, strings.Join(lines, "\n"))
	} else {
		p.Splice(home.Pos(), home.Child(edge.IfStmt_Cond).Pos(), strings.Join(lines, "\n")+"\nif ")
	}
	return nil
}

// clashes reports whether a name could mean something else to other code, if it were declared before the statement that is its home.
func clashes(name program.Node, call program.Call, home program.Node) bool {
	if home == call.Parent() {
		return call.HasName(name.Text())
	}
	return !patch.IsFree(name.Variable(), home)
}
