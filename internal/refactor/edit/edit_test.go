package edit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

const (
	before = "package p\n\nimport \"fmt\"\n\nfunc Name(n int) string {\n\treturn fmt.Sprint(n) // in decimal\n}\n\nvar raw = `a\nb`\n"
	after  = "package p\n\nimport (\n\t\"strconv\"\n)\n\nfunc Name(n int) string {\n\treturn strconv.Itoa(n) // in decimal\n}\n\nvar raw = `a\nb`\n"
)

func useItoa(t *testing.T, saved string) string {
	t.Helper()
	plain := Plain(saved)
	at := strings.Index(plain, "fmt.Sprint")
	edited, err := Apply(plain, Change{
		Edits: []Edit{{Start: at, End: at + len("fmt.Sprint"), New: "strconv.Itoa"}},
		Needs: []Import{{"strconv", "strconv"}}, Spare: []Import{{"fmt", "fmt"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return Restore(saved, edited)
}

func wantGitToApply(t *testing.T, name, before, after string) {
	t.Helper()
	dir, patch := testenv.WriteFiles(t, t.TempDir(), name, before), Diff(name, before, after)
	cmd := exec.Command(testenv.Tool(t, "git"), "apply")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(patch)
	out, err := cmd.CombinedOutput()
	if applied, _ := os.ReadFile(filepath.Join(dir, name)); err != nil || string(applied) != after {
		t.Errorf("git apply: %v %s\ngave %q\nfrom %q", err, out, applied, patch)
	}
}

func TestAFileKeepsTheWayItWasSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":            func(s string) string { return s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"mixed endings":    func(s string) string { return strings.Replace(s, "`a\n", "`a\r\n", 1) },
		"byte order mark":  func(s string) string { return byteOrderMark + s },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"not gofmt-clean":  func(s string) string { return strings.Replace(s, "var raw = ", "\n\nvar   raw=", 1) },
		"all of them": func(s string) string {
			return byteOrderMark + strings.ReplaceAll(strings.TrimSuffix(strings.Replace(s, "raw = ", "raw=", 1), "\n"), "\n", "\r\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := useItoa(t, save(before))
			if got != save(after) {
				t.Errorf("got %q\nwant %q", got, save(after))
			}
			wantGitToApply(t, "some dir/é.go", save(before), got)
		})
	}
}

func TestOnlyTheChangedDeclarationOfAnUntidyFileIsFormatted(t *testing.T) {
	got := useItoa(t, "package p // import \"x\"\nimport \"fmt\" // to print\nfunc Other( ) { fmt.Println( ) }\nfunc Name(n int)string{\n  return fmt.Sprint(n)}")
	for _, want := range []string{"// import \"x\"\n", "\"fmt\" // to print\n", "func Other( ) { fmt.Println( ) }\n", "func Name(n int) string {\n\treturn strconv.Itoa(n)\n}"} {
		if strings.Count(got, want) != 1 {
			t.Errorf("want %q once in:\n%s", want, got)
		}
	}
}

func TestManyChangesStayApart(t *testing.T) {
	var old, updated strings.Builder
	const functions = 200
	for i := range functions {
		fmt.Fprintf(&old, "\nfunc f%d() int {\n\tn := 1\n\treturn n\n}\n", i)
		fmt.Fprintf(&updated, "\nfunc f%d() int {\n\tn := 1\n\tn++\n\treturn n\n}\n", i)
	}
	if patch := Diff("p.go", old.String(), updated.String()); strings.Count(patch, "\n+\t") != functions || strings.Contains(patch, "\n-\t") {
		t.Errorf("the patch has more than the new lines:\n%s", patch)
	}
	if line := Follow(old.String(), updated.String(), 5*100+4); line != 6*100+5 {
		t.Errorf("the return of f100 is said to be on line %d", line)
	}
	wantGitToApply(t, "p.go", old.String(), updated.String())
}

func TestWriteChangesAllFilesOrNone(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "a.go", "a", "b.go", "edited meanwhile")
	a, b := filepath.Join(dir, "a.go"), filepath.Join(dir, "b.go")
	read := func(path string) string {
		content, _ := os.ReadFile(path)
		return string(content)
	}
	err := Write([]File{{a, "a", "A"}, {b, "b", "B"}})
	if err == nil || !strings.Contains(err.Error(), "b.go has changed since it was measured") || read(a)+read(b) != "aedited meanwhile" {
		t.Fatalf("%v, and the files hold %q and %q", err, read(a), read(b))
	}
	if runtime.GOOS == "windows" {
		return
	}
	link := filepath.Join(dir, "link.go")
	if err := os.Symlink(a, link); err != nil {
		t.Fatal(err)
	}
	for mode, wantError := range map[os.FileMode]bool{0o444: true, 0o640: false} {
		if err := os.Chmod(a, mode); err != nil {
			t.Fatal(err)
		}
		if err := Write([]File{{link, read(a), read(a) + "!"}}); (err != nil) != wantError {
			t.Errorf("with mode %v: %v", mode, err)
		}
		if info, _ := os.Stat(a); info.Mode() != mode {
			t.Errorf("the mode went from %v to %v", mode, info.Mode())
		}
	}
	entries, _ := os.ReadDir(dir)
	if _, err := os.Readlink(link); err != nil || read(a) != "a!" || len(entries) != 3 {
		t.Errorf("the link: %v; a.go holds %q; the folder has %v", err, read(a), entries)
	}
}
