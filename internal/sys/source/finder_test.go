package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

func TestFindsSourceFromAnyBuild(t *testing.T) {
	root := testenv.WriteFiles(t, t.TempDir(),
		"app/go.mod", "module example.com/app\nrequire (\nexample.com/vendored v1.0.0\ngithub.com/Big/Name v1.2.0\n)\nreplace example.com/local => ../local\n",
		"app/cmd/tool/main.go", "package main\nfunc main() {}\n",
		"app/store/store.go", "package store\n",
		"app/vendor/example.com/vendored/v.go", "package vendored\n",
		"local/l.go", "package local\n",
		"cache/github.com/!big/!name@v1.2.0/sub/n.go", "package sub\n",
		"elsewhere/lib/x.c", "int x;\n",
		"secret.go", "package secret\n")
	t.Setenv("GOMODCACHE", filepath.Join(root, "cache"))
	if err := os.Symlink(filepath.Join(root, "secret.go"), filepath.Join(root, "app", "link.go")); err != nil {
		t.Skip(err)
	}
	const cached = "cache/github.com/!big/!name@v1.2.0/sub/n.go"
	for _, c := range []struct{ file, function, want, doubt string }{
		{"example.com/app/store/store.go", "example.com/app/store.Open", "app/store/store.go", ""},
		{"/build/src/store/store.go", "example.com/app/store.Open", "app/store/store.go", ""},
		{`C:\work\app\store\store.go`, "example.com/app/store_test.Open", "app/store/store.go", ""},
		{"/home/ci/checkout/cmd/tool/main.go", "main.main", "app/cmd/tool/main.go", ""},
		{"/home/ci/app/vendor/example.com/vendored/v.go", "example.com/vendored.F", "app/vendor/example.com/vendored/v.go", ""},
		{"example.com/vendored@v1.0.0/v.go", "example.com/vendored.F", "app/vendor/example.com/vendored/v.go", ""},
		{"example.com/local@v0.0.0/l.go", "example.com/local.F", "local/l.go", ""},
		{"github.com/Big/Name@v1.2.0/sub/n.go", "github.com/Big/Name/sub.F", cached, ""},
		{"/home/ci/go/pkg/mod/github.com/!big/!name@v1.2.0/sub/n.go", "github.com/Big/Name/sub.F", cached, ""},
		{"github.com/Big/Name@v1.1.0/sub/n.go", "github.com/Big/Name/sub.F", cached, "v1.1.0 was profiled"},
		{"bytes/buffer.go", "bytes.NewBuffer", "src/bytes/buffer.go", ""},
		{"/opt/go1.20/src/runtime/sema.go", "sync.runtime_Semacquire", "src/runtime/sema.go", ""},
		{"/build/lib/x.c", "x", "elsewhere/lib/x.c", ""},
		{filepath.Join(root, "secret.go"), "main.main", "", ""},
		{"example.com/app/../secret.go", "example.com/app.F", "", ""},
		{"example.com/app/link.go", "example.com/app.F", "", ""},
		{"/another/program/cmd/tool/main.go", "main.serve", "", ""},
	} {
		found, err := NewFinder(filepath.Join(root, "app", "store"), []string{filepath.Join(root, "elsewhere")}).Find(c.file, c.function)
		switch {
		case c.want == "" && err == nil:
			t.Errorf("%s: read %s, which is not allowed or is another file", c.file, found.Path)
		case c.want == "":
		case err != nil:
			t.Errorf("%s: %v", c.file, err)
		case !strings.HasSuffix(filepath.ToSlash(found.Path), c.want) || !strings.Contains(found.Doubt, c.doubt) || (c.doubt == "") != (found.Doubt == ""):
			t.Errorf("%s: found %s with doubt %q", c.file, found.Path, found.Doubt)
		}
	}
}

func TestExtentNoticesAnotherVersion(t *testing.T) {
	const text = "package p\n\nfunc (s *Set[T]) Add() {\n\tgo func() {\n\t\twork()\n\t}()\n\n}\n"
	for _, content := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		file := NewFile("p.go", []byte(content))
		for _, c := range []struct {
			function         string
			start, line, end int
			matches          bool
		}{
			{"p.(*Set[go.shape.int]).Add", 3, 4, 8, true},
			{"p.(*Set[go.shape.int]).Add", 0, 4, 8, true},
			{"p.(*Set[go.shape.int]).Add.func1", 4, 5, 6, true},
			{"p.(*Set[go.shape.int]).Add", 2, 4, 6, false},
			{"p.(*Set[go.shape.int]).Add", 3, 7, 8, false},
			{"p.Gone", 20, 21, 8, false},
		} {
			if _, end, matches := file.Extent(c.function, c.start, []int{c.line}); end != c.end || matches != c.matches {
				t.Errorf("%+v: ends at %d, matches %v", c, end, matches)
			}
		}
	}
}
