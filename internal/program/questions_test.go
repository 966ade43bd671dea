package program_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/evidence"
	"github.com/hone/hone/internal/sys/toolchain"
	"github.com/hone/hone/internal/testenv"
)

func truth(a program.Answer) string {
	return map[program.Truth]string{program.Yes: "yes", program.No: "no", program.Unknown: "unknown"}[a.Truth] + " " + a.Witness.Text
}

// questions are asked of the outermost node that follows a "/*question: answer*/" comment. The answer need only begin so.
var questions = map[string]func(program.Node) string{
	"stays":      func(n program.Node) string { return truth(n.Flow().Stays()) },
	"only read":  func(n program.Node) string { return truth(n.DeepFlow().IsOnlyRead()) },
	"inert":      func(n program.Node) string { return truth(n.Avoids(program.Writes)) },
	"no panic":   func(n program.Node) string { return truth(n.Avoids(program.Panics)) },
	"no frames":  func(n program.Node) string { return truth(n.Avoids(program.SeesFrames)) },
	"no wait":    func(n program.Node) string { return truth(n.Avoids(program.Waits)) },
	"portable":   func(n program.Node) string { return truth(n.IsPortable()) },
	"invariant":  func(n program.Node) string { return truth(n.IsInvariant()) },
	"after init": func(n program.Node) string { return truth(n.Func().RunsAfterInit()) },
	"once":       func(n program.Node) string { return truth(n.Func().IsNotRecursive()) },
	"ends":       func(n program.Node) string { return truth(n.Loop().RunsToItsEnd()) },
	"loops":      func(n program.Node) string { return fmt.Sprint(len(n.Targets()[0].Variable().LoopsAround(n))) },
	"pure":       func(n program.Node) string { return truth(n.IsPure()) },
	"harmless":   func(n program.Node) string { return truth(n.IsHarmless()) },
	"steady":     func(n program.Node) string { return truth(n.IsUnchangedBy(n.Loops()[0].Node)) },
	"numbering":  func(n program.Node) string { return "field " + n.Numbering() + "." },
	"beside":     func(n program.Node) string { return truth(n.MayRunBesideOthers()) },
	"table": func(n program.Node) string {
		_, alone := program.Func{Node: n}.SubtestsStandAlone()
		return truth(alone)
	},
	"spread": func(n program.Node) string {
		return map[program.Spread]string{program.Serial: "serial", program.Bounded: "bounded", program.Unseen: "unseen", program.Sparse: "sparse"}[n.Spread()]
	},
	"family": func(n program.Node) string {
		family, known := n.MapFamily()
		return fmt.Sprint(len(family.Spellings), " written, ", truth(known))
	},
	"unshared": func(n program.Node) string {
		family, _ := n.MapFamily()
		return truth(family.IsUnshared())
	},
	"only grows": func(n program.Node) string {
		appends, grows := n.Variable().OnlyGrows(program.Nodes{n.Top()})
		return fmt.Sprint(len(appends), " appends, ", truth(grows))
	},
	"counter": func(n program.Node) string {
		_, only := n.All().Calls()[0].Counter()
		return truth(only)
	},
	"plain": func(n program.Node) string {
		code, same := n.Call().Concatenation(path.Base)
		if !same.IsYes() {
			return truth(same)
		}
		return code
	},
}

func build(t *testing.T, dir string) (*evidence.Build, []string) {
	g, err := toolchain.Find(t.Context(), toolchain.Settings{Dir: dir, WorkDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	graph, err := g.List(t.Context(), true, ".")
	if err != nil {
		t.Fatal(err)
	}
	return evidence.NewBuild(t.Context(), toolchain.NewCompiler(g, graph)), graph.Roots[0].Files()
}

// ask returns how many questions the files have, and those that got another answer.
func ask(t *testing.T, model *program.Model, files []string) (asked int, wrong []string) {
	for _, name := range files {
		root := model.File(name).Root()
		for _, group := range program.As[*ast.File](root).Comments {
			mark := regexp.MustCompile(`^/\*([a-z ]+): (.*)\*/$`).FindStringSubmatch(group.List[len(group.List)-1].Text)
			if mark == nil {
				continue
			}
			n := root.All().First(func(n program.Node) bool { return n.Pos() >= group.End() })
			var got string
			if err := model.Guard(func() { got = questions[mark[1]](n) }); err != nil {
				t.Errorf("%v: %s: %v", n.Place(), mark[1], err)
			}
			if asked++; !strings.HasPrefix(got, mark[2]) {
				wrong = append(wrong, fmt.Sprintf("%s:%d: %s: got %q, want %q", path.Base(name), n.FirstLine(), mark[1], got, mark[2]))
			}
		}
	}
	return asked, wrong
}

// kept is evidence that has nothing but a snapshot.
type kept struct{ snapshot program.Snapshot }

func (k kept) Reasons(string) ([]reason.Diagnostic, bool) { return nil, false }
func (k kept) Listing() *program.Listing                  { return k.snapshot.Listing }
func (k kept) Source(file string) ([]byte, bool) {
	if content, ok := k.snapshot.Sources[file]; ok {
		return content, true
	}
	return []byte(k.snapshot.Listing.Declarations[file]), false
}

func TestAnswers(t *testing.T) {
	t.Parallel()
	live, files := build(t, filepath.Join("testdata", "questions"))
	source := program.New(live)
	source.File(files[0])
	snapshot := source.Snapshot()
	for name, from := range map[string]program.Evidence{"a build": live, "a snapshot": kept{snapshot}} {
		model := program.New(from)
		if err := model.File(files[0]).Package().Err; err != nil {
			t.Errorf("from %s: %v", name, err)
		}
		if asked, wrong := ask(t, model, files); asked < len(questions) || wrong != nil {
			t.Errorf("from %s, of %d:\n%s", name, asked, strings.Join(wrong, "\n"))
		}
	}
	for file, text := range snapshot.Listing.Declarations {
		if strings.Contains(text, "\treturn ") {
			t.Errorf("the declarations of %s have a function's body", file)
		}
	}
	// With no packages but its own, the model must still answer, and without a panic.
	snapshot.Listing.Declarations = nil
	if _, wrong := ask(t, program.New(kept{snapshot}), files); wrong == nil {
		t.Error("the answers do not depend on the declarations")
	}
}

func TestWhatTestsShare(t *testing.T) {
	t.Parallel()
	live, files := build(t, filepath.Join("testdata", "tests"))
	if asked, wrong := ask(t, program.New(live), files); asked == 0 || wrong != nil {
		t.Errorf("of %d:\n%s", asked, strings.Join(wrong, "\n"))
	}
}

func TestAFunctionThatDoesNotCheckCostsOnlyItsOwnAnswers(t *testing.T) {
	t.Parallel()
	live, files := build(t, testenv.WriteFiles(t, t.TempDir(), "go.mod", "module m\n\ngo 1.26\n", "m.go", `package m
func broken(n int) { missing(/*stays: unknown*/ make([]int, n)) }
func sound(n int) []int { return /*stays: no it is returned*/ make([]int, n) }`))
	if asked, wrong := ask(t, program.New(live), files); asked != 2 || wrong != nil {
		t.Error(asked, wrong)
	}
}

func TestASnapshotHasWhatRealPackagesNeed(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{"../front/web", "../measure/load", "../sys/proc"} {
		live, files := build(t, dir)
		source := program.New(live)
		source.File(files[0])
		if err := program.New(kept{source.Snapshot()}).File(files[0]).Package().Err; err != nil {
			t.Errorf("%s: %v", dir, err)
		}
	}
}

func TestDeclarationsCheckWhateverBeginsTheirFile(t *testing.T) {
	for _, head := range []string{"package lib\nimport \"C\"", "//go:build linux\n// +build linux\n\npackage lib", "\ufeff/* a licence */ package lib"} {
		whole := program.New(kept{program.Snapshot{
			Sources: map[string][]byte{"p.go": []byte("package p; import \"lib\"; var _ int = lib.N"), "lib.go": []byte(head + "\nvar N int")},
			Listing: &program.Listing{Units: []*program.Unit{
				{ID: "p", Path: "p", Name: "p", Own: true, Files: []string{"p.go"}, Imports: map[string]string{"lib": "lib"}},
				{ID: "lib", Path: "lib", Name: "lib", Files: []string{"lib.go"}},
			}},
		}})
		whole.File("p.go")
		snapshot := whole.Snapshot()
		if err := program.New(kept{snapshot}).File("p.go").Package().Err; err != nil || snapshot.Listing.Declarations["lib.go"] == "" {
			t.Errorf("%q: %v in %q", head, err, snapshot.Listing.Declarations)
		}
	}
}

// text is evidence of one file that imports nothing.
func text(source string) program.Evidence {
	return kept{program.Snapshot{
		Sources: map[string][]byte{"p.go": []byte(source)},
		Listing: &program.Listing{Units: []*program.Unit{{ID: "p", Path: "p", Name: "p", Own: true, Files: []string{"p.go"}}}},
	}}
}

// The tests are seeded, so that a failure is the same on every machine.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestACountIsHowOftenItsLoopRuns(t *testing.T) {
	known := 0
	rapid.Check(t, func(t *rapid.T) {
		bound := func(name string) (string, int) {
			a, b := rapid.IntRange(-2, 6).Draw(t, name), rapid.IntRange(0, 2).Draw(t, name+" less")
			if b == 0 {
				return fmt.Sprint(a), a
			}
			return fmt.Sprint(a, " - ", b), a - b
		}
		start, i := bound("start")
		limit, end := bound("limit")
		test, step := rapid.SampledFrom([]string{"<", "<=", ">", ">=", "!="}).Draw(t, "test"), rapid.SampledFrom([]int{1, -1}).Draw(t, "step")
		header := fmt.Sprintf("for i := %s; i %s %s; i%s {}", start, test, limit, map[int]string{1: "++", -1: "--"}[step])
		loop := program.New(text("package p; func f() { " + header + " }")).File("p.go").Root().All().First(program.Is[*ast.ForStmt]).Loop()
		count, answer := loop.Passes()
		if !answer.IsYes() {
			return
		}
		known++
		passes := 0
		for ; passes < 100 && map[string]bool{"<": i < end, "<=": i <= end, ">": i > end, ">=": i >= end, "!=": i != end}[test]; i += step {
			passes++
		}
		if value, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "max(0, "+count.String()+")"); err != nil || value.Value.String() != fmt.Sprint(passes) {
			t.Fatalf("%s runs %d times, not %s: %v", header, passes, count, err)
		}
	})
	if known == 0 {
		t.Error("no count was known")
	}
}

func TestEveryFunctionOfTheTableExists(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile(filepath.Join("library", "table.txt"))
	if err != nil {
		t.Fatal(err)
	}
	// Only what is named in full and exported can be written in code.
	source, imports := "", map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(table), "\n\t", " ")) {
		_, functions, _ := strings.Cut(line, " => ")
		for _, name := range regexp.MustCompile(`(?:^| )-?([a-z0-9/]+)\.(?:\(\*([A-Z]\w*)\)\.|([A-Z]\w*)\.)?([A-Z]\w*)\b\*?`).FindAllStringSubmatch(functions, -1) {
			if line[0] == '#' || strings.HasSuffix(name[0], "*") || name[4] == name[3] {
				continue
			}
			imports[name[1]] = "p" + strings.NewReplacer("/", "_").Replace(name[1])
			source += fmt.Sprintf("var _ = %s.%s // %s\n", imports[name[1]], name[2]+name[3]+map[bool]string{true: name[4]}[name[2]+name[3] == ""], name[4])
		}
	}
	head := "package m\n"
	for importPath, name := range imports {
		head += fmt.Sprintf("import %s %q\n", name, importPath)
	}
	live, files := build(t, testenv.WriteFiles(t, t.TempDir(), "go.mod", "module m\n\ngo 1.26\n", "m.go", head+source))
	file := program.New(live).File(files[0])
	for _, n := range file.Root().All().Where(program.Is[*ast.SelectorExpr]) {
		_, member, _ := strings.Cut(file.Text(n.FirstLine()), "// ")
		owner, isType := n.Object().(*types.TypeName)
		if n.Object() == nil {
			t.Errorf("there is no %s", n)
		} else if !isType || owner.Name() == member {
			continue
		} else if found, _, _ := types.LookupFieldOrMethod(owner.Type(), true, nil, member); found == nil {
			t.Errorf("%s has no %s", n, member)
		}
	}
}
