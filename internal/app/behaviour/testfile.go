package behaviour

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/refactor/patch"
)

// testWriter turns a finding into statements.
type testWriter struct {
	*subject
	*finding
	lines []string
	// variables maps what a gap calls an argument or a result to its name.
	variables map[string]string
	taken     map[string]bool
}

// testImports are the packages that literals and probes may name.
var testImports = []string{"bytes", "context", "errors", "fmt", "io", "math", "reflect", "runtime", "strconv", "strings", "testing", "time"}

var placeholder = regexp.MustCompile(`\$(r\d+\.\d+|\d+)`)

// stretch is a string literal, or the code between two.
var stretch = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^"]+`)

func (t *trial) describe(f *finding) *Difference {
	w := &testWriter{subject: t.subject, finding: f, variables: map[string]string{}, taken: map[string]bool{"t": true, "value": true, "start": true, "end": true}}
	t.involved = map[string]bool{}
	for n, sequence := range f.sequences {
		receiver := ""
		for i, call := range sequence {
			if isLast := n == len(f.sequences)-1; !isLast || i <= f.position {
				t.involved[call.Func] = true
				w.call(call, i, isLast, &receiver)
			}
		}
	}
	return &Difference{
		Subject: t.same.Subject, Input: clipped(tidy(strings.Join(w.lines, "; "))), What: w.words(f.what), Old: w.words(f.gap.before), New: w.words(f.gap.after), Test: w.file(),
	}
}

// tidy shortens what is exact in a test, and long to read.
func tidy(code string) string {
	return regexp.MustCompile(`append\(make\((\[\]byte), 0, \d+\), ("(?:[^"\\]|\\.)*")\.\.\.\)`).ReplaceAllString(code, "$1($2)")
}

func clipped(text string) string {
	const most = 400
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most]) + "…"
}

func (w *testWriter) words(text string) string { return clipped(tidy(w.named(text))) }

func (w *testWriter) named(code string) string {
	return stretch.ReplaceAllStringFunc(code, func(part string) string {
		if part[0] == '"' {
			return part
		}
		return w.local(placeholder.ReplaceAllStringFunc(part, func(mark string) string { return cmp.Or(w.variables[mark], mark) }))
	})
}

func (w *testWriter) isProbed(mark string) bool {
	return slices.Contains(placeholder.FindAllString(w.probe, -1), mark)
}

// fresh returns a name that hides nothing which the test may need.
func (w *testWriter) fresh(stem string) string {
	if stem == "" || stem == "_" {
		stem = "x"
	}
	name := stem
	isNamed := func(p *types.Package) bool { return p.Name() == name }
	for n := 2; w.taken[name] || w.pkg.Types.Scope().Lookup(name) != nil || types.Universe.Lookup(name) != nil || slices.Contains(testImports, name) || slices.ContainsFunc(w.pkg.Types.Imports(), isNamed); n++ {
		name = fmt.Sprint(stem, n)
	}
	w.taken[name] = true
	return name
}

func (w *testWriter) call(call honecall.Call, position int, isJudged bool, receiver *string) {
	all := w.callables()
	c := all[slices.IndexFunc(all, func(c callable) bool { return c.name == call.Func })]
	args := w.arguments(c, call.Args, isJudged && position == w.position, receiver)
	code := c.written + "(" + strings.Join(args, ", ") + c.dots() + ")"
	if c.isVariable {
		code = c.written
	} else if c.receiver != nil {
		code = args[0] + "." + c.written + "(" + strings.Join(args[1:], ", ") + c.dots() + ")"
	}
	targets := slices.Repeat([]string{"_"}, c.signature.Results().Len())
	isKept := false
	for i := range targets {
		if mark := fmt.Sprintf("$r%d.%d", position, i); isJudged && w.isProbed(mark) {
			targets[i], isKept = w.fresh("got"), true
			w.variables[mark] = targets[i]
		}
	}
	if isKept {
		code = strings.Join(targets, ", ") + " := " + code
	} else if c.isVariable {
		code = "_ = " + code
	}
	w.lines = append(w.lines, code)
}

// arguments gives a variable to each that is needed again.
func (w *testWriter) arguments(c callable, values []value, isProbed bool, receiver *string) (args []string) {
	s := &speller{subject: w.subject, shared: map[int]bool{}, prefix: fmt.Sprint("p", len(w.lines), "_")}
	anyIn(value{Items: values}, func(v value) bool {
		s.shared[v.ID] = s.shared[v.ID] || v.Kind == honecall.Same
		return false
	})
	for i, v := range values {
		parameter, mark := c.signature.Params().At(i), fmt.Sprint("$", i)
		v.Type = cmp.Or(v.Type, nameOf(parameter.Type()))
		code, isReceiver := s.code(v), i == 0 && c.receiver != nil
		switch v.Kind {
		case honecall.Again:
			code = *receiver
		case honecall.Part:
			code = args[v.ID] + strings.TrimSuffix(fmt.Sprintf("[%d:]", v.Offset), "[0:]")
		}
		w.lines, s.prelude = append(w.lines, s.prelude...), nil
		isWhole := slices.ContainsFunc(values, func(other value) bool { return other.Kind == honecall.Part && other.ID == i })
		if v.Kind != honecall.Again && (isReceiver || isWhole || isProbed && w.isProbed(mark)) {
			name := w.fresh(parameter.Name())
			if v.Kind == honecall.Boxed || v.Kind == honecall.Nil || v.Kind == honecall.Error {
				w.lines = append(w.lines, fmt.Sprintf("var %s %s = %s", name, w.local(nameOf(parameter.Type())), code))
			} else {
				w.lines = append(w.lines, name+" := "+code)
			}
			code = name
		}
		if args = append(args, code); isReceiver {
			*receiver = code
		}
		if isProbed {
			w.variables[mark] = code
		}
	}
	return args
}

// body asserts what the old code did.
func (w *testWriter) body() string {
	before, last := w.lines[:len(w.lines)-1], w.lines[len(w.lines)-1]
	switch old := w.before; {
	case old.Panic != nil && w.probe != "":
		last = "func() {\ndefer func() { _ = recover() }()\n" + last + "\n}()"
	case old.Panic != nil && old.IsFault:
		last = "defer func() {\nif _, ok := recover().(runtime.Error); !ok {\nt.Error(\"want a runtime error\")\n}\n}()\n" + last
	case old.Panic != nil:
		last = fmt.Sprintf("defer func() {\nif value := fmt.Sprint(recover()); value != %q {\nt.Errorf(\"it panicked with %%q\", value)\n}\n}()\n%s", *old.Panic, last)
	}
	if strings.HasPrefix(w.after.Stopped, honecall.OverMemory) {
		last = fmt.Sprintf("var start, end runtime.MemStats\nruntime.ReadMemStats(&start)\ndefer func() {\nif runtime.ReadMemStats(&end); end.TotalAlloc-start.TotalAlloc > %d<<20 {\n"+
			"t.Error(\"it allocates too much\")\n}\n}()\n%s", newBytes>>20-1, last)
	}
	body := strings.Join(append(slices.Clip(before), last), "\n")
	if w.probe != "" {
		body += fmt.Sprintf("\nif value := %s; value != %s {\nt.Errorf(\"got %%#v, want %%s\", value, %q)\n}", w.named(w.probe), w.want, clipped(w.want))
	}
	return body
}

func (w *testWriter) file() string {
	name := namesOf(w.decl)[0].Text()
	if w.isVariable {
		name = w.written
	} else if named, ok := w.receiver.(*types.Named); ok {
		name = named.Obj().Name() + patch.Capitalized(name)
	}
	test := fmt.Sprintf("func Test%sAsBefore(t *testing.T) {\n%s\n}\n", patch.Capitalized(name), w.body())
	imports := map[string]bool{}
	if syntax, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+test, parser.SkipObjectResolution); err == nil {
		for n := range ast.Preorder(syntax) {
			if selector, ok := n.(*ast.SelectorExpr); ok && w.importOf(types.ExprString(selector.X)) != "" {
				imports[fmt.Sprintf("%q\n", w.importOf(types.ExprString(selector.X)))] = true
			}
		}
	}
	file := fmt.Sprintf("package %s\n\nimport (\n%s)\n\n%s", w.pkg.Name, strings.Join(slices.Sorted(maps.Keys(imports)), ""), test)
	if formatted, err := format.Source([]byte(file)); err == nil {
		return string(formatted)
	}
	return file
}

// importOf returns the path of a package that the test may name, or "".
func (w *testWriter) importOf(name string) string {
	if slices.Contains(testImports, name) {
		return name
	} else if w.taken[name] {
		return ""
	} else if name == "httptest" {
		return recorderPackage
	}
	if p := w.imported(name); p != nil {
		return p.Path()
	}
	return ""
}
