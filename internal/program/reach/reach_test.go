package reach

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/sys/toolchain"
	"github.com/hone/hone/internal/testenv"
)

// Each number is in one place, so a case can edit it there.
var module = []string{
	"go.mod", "module example.com/m\n\ngo 1.26\n",
	"m.go", `package m

import (
	_ "embed"
	"math/rand"
	_ "unsafe"

	"example.com/m/lib"
	_ "example.com/m/one"
	_ "example.com/m/two"
)

const limit = 100
const (
	first kind = iota
	second
)

type kind int
func (kind) String() string { return "101" }
type layout struct{ a, b int32 }

var table = []int{102}
var handlers = map[string]func() int{"h": handler}
var built = build()
var lazy = func() int { return 103 }
var counter int
var early = []any{counter, delays}
var later = bump()
func bump() int { counter++; return 0 }
func delays() int { return 125 }
var _ sizer = (*box)(nil)

//go:embed page.md
var page string

func init() { registered() }

func Plain() int    { return 104 }
func Deep() int     { return lib.Outer() }
func Random() int   { return rand.Int() }
func handler() int  { return 105 }
func build() int    { return 106 }
func registered()   { _ = 107 }
func prepare()      { _ = 108 }
func unused() int   { return 109 }
func Builtin() int  { return min(1, 2) }
func fromAssembly() { _ = 110 }

//go:linkname linked
func linked() int { return 111 }

type sizer interface{ size() int }
type box struct{}
func (*box) size() int { return 112 }
func (*box) spare() int { return 113 }
func Sized(s sizer) int { return s.size() }
func NewBox() sizer { return new(box) }

type inner struct{}
func (inner) Promoted() int { return 114 }
type Outer struct{ Field struct{ inner } }

type base struct{}
func (base) Bound() int { return 126 }
type wrapper struct{ base }
var bound = wrapper{}.Bound

type alias = aliased
type aliased struct{}
func (alias) Method() int { return 115 }

type list[T any] []T
func (l list[T]) Len() int { return 116 }
func Length[T interface{ Len() int }](t T) int { return t.Len() }
`,
	"m.s", "#define CALLBACK CALL ·fromAssembly(SB)\n",
	"page.md", "117", "README.md", "118", "testdata/notes.md", "119", "input.csv", "120", ".gitignore", "124",
	"lib/lib.go", "package lib\nfunc Outer() int { return nested() }\nfunc nested() int { return 121 }\nfunc Dotted() int { return 122 }\n",
	"one/one.go", "package one\n", "two/two.go", "package two\n",
	"apart/apart.go", "package apart\nconst C = 123\n",
	"m_test.go", `package m

import ("fmt"; "reflect"; "testing")

func TestMain(m *testing.M)          { prepare(); m.Run() }
func BenchmarkPlain(*testing.B)      { Plain() }
func BenchmarkValue(b *testing.B)    { f := Plain; b.Run("sub", func(*testing.B) { f() }) }
func BenchmarkDeep(*testing.B)       { Deep() }
func BenchmarkRandom(*testing.B)     { Random() }
func BenchmarkTable(*testing.B)      { handlers["h"]() }
func BenchmarkBuiltin(*testing.B)    { Builtin() }
func BenchmarkInterface(*testing.B)  { Sized(NewBox()) }
func BenchmarkStringer(*testing.B)   { _ = fmt.Sprint(second) }
func BenchmarkReflection(*testing.B) { reflect.ValueOf(Outer{}).Field(0).Method(0).Call(nil) }
func BenchmarkBound(*testing.B)      { bound() }
func BenchmarkGeneric(*testing.B)    { Length(list[int]{}) }
`,
	"x_test.go", `package m_test

import ("testing"; renamed "example.com/m"; . "example.com/m/lib")

func BenchmarkExternal(*testing.B) { renamed.Plain() }
func BenchmarkDotted(*testing.B)   { Dotted() }
`,
}

func TestWhatAChangeReaches(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), module...)
	g, err := toolchain.Find(t.Context(), toolchain.Settings{Dir: dir, WorkDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	build := func(t *testing.T, files map[string][]byte) Build {
		t.Helper()
		b := Build{Files: files}
		var err error
		if b.Go, err = g.WithFiles(files); err == nil {
			b.Graph, err = b.Go.List(t.Context(), true, ".")
		}
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	original := build(t, nil)
	all, err := Between(original, original).Unreached("example.com/m")
	if len(all) != 13 {
		t.Fatalf("with no change, %v are unreached: %v", all, err)
	}
	// want lists the benchmarks that are reached or, after "all: ", gives part of the reason why none is skipped.
	for _, c := range []struct{ name, file, old, edited, want string }{
		{"a function", "m.go", "104", "0", "External Plain Value"},
		{"a directive", "m.go", "func Plain", "//go:noinline\nfunc Plain", "External Plain Value"},
		{"comments and spaces", "m.go", "{ return 104 }", "{ /* so */ return   104 } // it is", ""},
		{"an unused function", "m.go", "109", "0", ""},
		{"new declarations", "m.go", "func unused", "const more = 1\ntype other int\nfunc added() {}\nfunc unused", ""},
		{"a function in another package", "lib/lib.go", "121", "0", "Deep"},
		{"a function behind a dot import", "lib/lib.go", "122", "0", "Dotted"},
		{"a package that is not linked", "apart/apart.go", "123", "0", ""},
		{"a function in a table", "m.go", "105", "0", "Table"},
		{"a name that hides a builtin", "m.go", "func unused", "func min(a, b int) int { return a }\nfunc unused", "Builtin"},
		{"what an import's name means", "m.go", `"math/rand"`, `rand "example.com/m/two"`, "Random"},
		{"a method behind an interface", "m.go", "112", "0", "Interface"},
		{"a method that nothing can call", "m.go", "113", "0", ""},
		{"a method set", "m.go", "spare()", "marker()", "Interface"},
		{"a method that fmt calls", "m.go", "101", "0", "Stringer"},
		{"a method that reflection calls", "m.go", "114", "0", "Reflection"},
		{"a method of a type argument", "m.go", "116", "0", "Generic"},
		{"the language's version", "lib/lib.go", "package lib", "//go:build go1.21\n\npackage lib", "Deep Dotted"},
		{"a method value", "m.go", "126", "0", "Bound"},
		{"a method that hides a promoted one", "m.go", "func unused", "func (wrapper) Bound() int { return 0 }\nfunc unused", "Bound"},
		{"prose", "README.md", "118", "0", ""},
		{"git's own files", ".gitignore", "124", "0", ""},

		{"a constant", "m.go", "100", "0", "all: the constant or type example.com/m.limit"},
		{"a layout", "m.go", "a, b int32", "b, a int32", "all: the constant or type example.com/m.layout"},
		{"a table", "m.go", "102", "0", "all: a variable"},
		{"a function in a variable", "m.go", "103", "0", "all: a variable"},
		{"init", "m.go", "{ registered() }", "{}", "all: an init function"},
		{"a setting", "m_test.go", "package m", "//go:debug panicnil=1\npackage m", "all: a directive"},
		{"what an initialiser calls", "m.go", "106", "0", "all: m.build has changed, and may run before"},
		{"what init calls", "m.go", "107", "0", "all: m.registered"},
		{"what TestMain calls", "m.go", "108", "0", "all: m.prepare"},
		{"TestMain", "m_test.go", "prepare();", "", "all: m.TestMain"},
		{"what assembly calls", "m.go", "110", "0", "all: m.fromAssembly"},
		{"what is linked by name", "m.go", "111", "0", "all: m.linked"},
		{"a method of an alias", "m.go", "115", "0", "all: m.alias"},
		{"a method that an alias loses", "m.go", "func (alias) Method() int { return 115 }", "", "all: m.alias"},
		{"when an initialiser reads a variable", "m.go", "return 125", "return later", "all: m.delays"},
		{"assembly", "m.s", "CALLBACK", "OTHER", "all: m.s has changed"},
		{"an embedded file", "page.md", "117", "0", "all: page.md has changed, and may be embedded"},
		{"test data", "testdata/notes.md", "119", "0", "all: notes.md has changed"},
		{"other data", "input.csv", "120", "0", "all: input.csv has changed"},
		{"go.mod", "go.mod", "1.26", "1.25", "all: go.mod has changed"},
		{"a new dependency", "one/one.go", "\n", "\nimport _ \"example.com/m/apart\"\n", "all: its dependencies"},
		{"the order of initialisation", "one/one.go", "\n", "\nimport _ \"example.com/m/two\"\n", "all: another order"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(dir, c.file)
			content, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(content), c.old) {
				t.Fatalf("%s lacks %q: %v", c.file, c.old, err)
			}
			edited := build(t, map[string][]byte{path: []byte(strings.Replace(string(content), c.old, c.edited, 1))})
			for _, change := range []*Change{Between(original, edited), Between(edited, original)} {
				unreached, err := change.Unreached("example.com/m")
				if reason, ok := strings.CutPrefix(c.want, "all: "); ok || err != nil {
					if !ok || err == nil || !strings.Contains(err.Error(), reason) || len(unreached) > 0 {
						t.Errorf("got %v, want %s", err, c.want)
					}
					continue
				}
				reached := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return unreached[name] })
				if got := strings.ReplaceAll(strings.Join(reached, " "), "Benchmark", ""); got != c.want {
					t.Errorf("reached %q, want %q", got, c.want)
				}
			}
		})
	}
}

func TestATestThatStartsItsOwnBinaryIsSeen(t *testing.T) {
	if !hintsOf("a.go", []byte(`exec.Command(os.Args[0], "-test.run=TestHelper")`)).runsTests || hintsOf("a.go", []byte("\t// Try -test.bench=.")).runsTests {
		t.Error("only code can start it")
	}
}
