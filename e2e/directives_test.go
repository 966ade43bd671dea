package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

// placed is a finding that must be there: its kind, the text of its line of Go, and its directive's file and text.
type placed struct {
	kind                 finding.Kind
	code, file, template string
}

func checkPlaced(u *user, findings []finding.Finding, wanted ...placed) {
	u.Helper()
	lines := finding.ByLine(findings)
	for _, want := range wanted {
		i := slices.IndexFunc(lines, func(f finding.Finding) bool { return f.Kind == want.kind && strings.Contains(f.Source, want.code) })
		if i < 0 {
			u.Errorf("there is no %s finding on %q in %+v", want.kind, want.code, findings)
			continue
		}
		f := lines[i]
		if d := f.Directive; d == nil || d.File != want.file || d.Source != want.template || !strings.Contains(strings.Split(u.read(f.File), "\n")[f.Line-1], want.code) {
			u.Errorf("%q is at %s:%d, under %+v", want.code, f.File, f.Line, d)
		}
	}
}

func TestGoyaccOutputIsTheUsersCode(t *testing.T) {
	testenv.Slow(t, "this builds goyacc, and profiles its parser three ways")
	t.Parallel()
	const text = `strings.Repeat("1+2,", 50) + "3"`
	u := inModule(t, "calc/parser.y", in(t, "testdata/directives").read("parser.y"),
		"calc/calc_test.go", "package calc\nimport (\"strings\"; \"testing\")\nvar text = "+text+"\nfunc BenchmarkParse(b *testing.B) {\nfor b.Loop() {\nParse(text)\n}\n}\n",
		"main.go", "package main\nimport (\"strings\"; \"example.com/m/calc\")\nvar text = "+text+"\nfunc main() {\nfor range 150000 {\ncalc.Parse(text)\n}\n}\n")
	goyacc := filepath.Join(t.TempDir(), "goyacc.exe")
	in(t, ".").tool("go", "build", "-o", goyacc, "golang.org/x/tools/cmd/goyacc")
	in(t, filepath.Join(u.dir, "calc")).tool(goyacc, "-v", "", "parser.y")
	wanted := []placed{
		{finding.SliceGrowth, "append(yyDollar[1].list", "calc/parser.y", "$$ = append($1, $3)"},
		{finding.Escape, "&node{", "calc/parser.y", "$$ = &node{value: $1}"},
		{finding.StringBuild, `trace += "+"`, "calc/parser.y", `yylex.(*lexer).trace += "+"`},
		{finding.Escape, "&yyParserImpl{}", "calc/yaccpar", ""},
	}

	measured := u.hone("bench", "./calc", "-benchtime=200x", "-count=1", "--json")
	checkPlaced(u, findingsOf(measured.report()), wanted...)
	checkAddsUp(t, measured.target("BenchmarkParse"))
	u.hone("why").says("calc/parser.y:", "$$ = append($1, $3)", "calc/y.go:", "stored in yyS[yyp]")
	if again := u.with("HONE_CACHE="+t.TempDir()).hone("why", "--json"); again.stdout != measured.stdout {
		t.Errorf("hone why says\n%s\nafter\n%s", again.stdout, measured.stdout)
	}
	u.hone("list", "yyNewParser|yyParserImpl", "--metric", "alloc_objects").says("return &yyParserImpl{}", "$$ = append($1, $3)").lacks("warning")
	u.hone("disasm", "yyNewParser", "--metric", "alloc_objects").says("return &yyParserImpl{}").lacks("cannot find")

	// Go's own profiler gives all of a function's lines one file.
	checkPlaced(u, findingsOf(u.hone("run", "-trimpath", ".", "--json").report()), wanted...)
	u.hone("list", "yyParserImpl").says("yyS[yyp] = yyVAL", "$$ = append($1, $3)").lacks("warning")
	u.tool("go", "test", "./calc", "-bench=.", "-benchtime=200x", "-memprofile=heap.prof", "-memprofilerate=1")
	checkPlaced(u, findingsOf(u.hone("why", "heap.prof", "--json").report()), wanted...)
	u.hone("list", "yyNewParser", "heap.prof", "--metric", "alloc_objects").says("return &yyParserImpl{}").lacks("warning")

	u.write("calc/parser.y", strings.Replace(u.read("calc/parser.y"), "\n", "\n// Two\n// more.\n", 1))
	in(t, filepath.Join(u.dir, "calc")).tool(goyacc, "-v", "", "parser.y")
	u.hone("why", "heap.prof").says("calc/parser.y is not the version that was profiled").lacks("y.go")
}

const directed = `//line first.tmpl:1
package m

import "fmt"

var Kept any
var Text string

func Relative(n int) {
//line views/page.tmpl:2
	Kept = &[8]int{n}
}

func Absolute(n int) {
//line DIR/views/page.tmpl:3:1
	Kept = &[9]int{n}
}

func Elsewhere(n int) {
//line /no/such/folder/page.tmpl:7
	Kept = &[10]int{n}
}

func Inline(n int) {
	n++; Kept = /*line views/page.tmpl:4:9*/ &[11]int{n}
}

func Shared(n int) (list []int) {
//line views/page.tmpl:5
	Text = fmt.Sprint(n, n)
//line views/page.tmpl:5
	list = append(list, n, n, n, n, n, n)
//line views/page.tmpl:5
	Kept = &[12]int{n}
//line views/page.tmpl:5
	Kept = &[13]int{n}
	return list
}

func Closure(n int) func() {
//line plain.go:4
	return func() { Kept = &[14]int{n} }
}

type Pair[T any] struct{ a, b T }

func (p Pair[T]) Keep() {
//line views/page.tmpl:1
	Kept = &[18]T{p.a}
}

var Keeper interface{ Keep() } = Pair[int]{}

var Literal = func(n int) {
//line views/page.tmpl:1
	Kept = &[19]int{n}
}

func Nameless(n int) {
//line :40
	Kept = &[15]int{n}
}
`

const shifted = `package m

func Shifted(n int) {
	/*line :100:1*/ Kept = &[16]int{n}
}
`

func TestEachFormOfLineDirective(t *testing.T) {
	t.Parallel()
	u := inModule(t, "views/page.tmpl", "one\ntwo\nthree\nfour\nfive\n", "shifted.go", shifted,
		"plain.go", "package m\n\nfunc Plain(n int) {\n\tKept = &[17]int{n}\n}\n",
		"m_test.go", "package m\nimport \"testing\"\nvar list []int\nfunc BenchmarkAll(b *testing.B) {\nfor n := range b.N {\n"+
			"Relative(n)\nAbsolute(n)\nElsewhere(n)\nInline(n)\nlist = Shared(n)\nClosure(n)()\nNameless(n)\nShifted(n)\nPlain(n)\nKeeper.Keep()\nLiteral(n)\n}\n}\n")
	u.write("gen.go", strings.ReplaceAll(directed, "DIR", filepath.ToSlash(u.dir)))
	for _, flag := range []string{"-trimpath=false", "-trimpath"} {
		findings := findingsOf(u.hone("bench", flag, "-benchtime=100x", "-count=1", "--json").report())
		checkPlaced(u, findings,
			placed{finding.Escape, "[8]int", "views/page.tmpl", "two"},
			placed{finding.Escape, "[9]int", "views/page.tmpl", "three"},
			placed{finding.Escape, "[10]int", "/no/such/folder/page.tmpl", ""},
			placed{finding.Escape, "[11]int", "views/page.tmpl", "four"},
			placed{finding.Formatting, "fmt.Sprint", "views/page.tmpl", "five"},
			placed{finding.SliceGrowth, "append(list", "views/page.tmpl", "five"},
			placed{finding.Escape, "[12]int", "views/page.tmpl", "five"},
			placed{finding.Escape, "[14]int", "plain.go", "Kept = &[17]int{n}"},
			placed{finding.Escape, "[18]T", "views/page.tmpl", "one"},
			placed{finding.Escape, "[19]int", "views/page.tmpl", "one"},
			placed{finding.Escape, "[15]int", "??", ""},
			placed{finding.Escape, "[16]int", "shifted.go", ""})
		if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.File == "plain.go" && f.Directive == nil && *f.Allocs == 1 }) {
			t.Errorf("%s: the line of plain.go that a directive also names has lost its own finding", flag)
		}
		u.hone("why", "--limit", "0").says("Kept = &[12]int{n} (or line 36)")
		u.hone("list", "Relative|Nameless|Shifted", "--metric", "alloc_objects").says("2 two", "40 Kept = &[15]int{n}", "100 /*line :100:1*/").lacks("warning")
	}
}
