package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

const allocatingProgram = `package main

import "example.com/m/lib"

var kept []byte

//go:noinline
func first() { kept = make([]byte, 8<<20) }

func main() { first(); kept = lib.Second() }
`

const allocatingLibrary = "package lib\n\n//go:noinline\nfunc Second() []byte { return make([]byte, 8<<20) }\n"

func TestListTakesAFile(t *testing.T) {
	t.Parallel()
	u := inModule(t, "main.go", allocatingProgram, "lib/main.go", allocatingLibrary, "proc.go", "package main\n")
	u.hone("run", ".", "--profiles=heap", "-trimpath")
	u.hone("export", "-o", "heap.pb.gz")
	for _, source := range []string{"@1", "heap.pb.gz"} {
		for _, name := range []string{"main.go", "./main.go", filepath.Join(u.dir, "main.go")} {
			u.hone("list", name, source).says("func first()", "func main()").lacks("func Second")
		}
		u.hone("list", "lib/main.go", source).says("func Second").lacks("func first")
		u.hone("-C", "lib", "list", "../main.go", "@1").says("func first()")
		u.exits(2, "list", "proc.go", source).says("nothing in the profile is from")
	}
	u.hone("list", "runtime/proc.go").says("runtime.main")
	u.hone("peek", "lib/main.go").says("lib.Second")
	u.hone("disasm", "lib/main.go").says("lib.Second")
}

func TestADamagedStoreIsReportedAndMended(t *testing.T) {
	t.Parallel()
	u := inModule(t, "main.go", allocatingProgram, "lib/main.go", allocatingLibrary)
	u.hone("run", ".", "--profiles=heap")
	u.hone("runs", "export", "--source", "--binaries", "-o", "run.zip")
	damage := func(pattern string) {
		for _, file := range in(t, u.store).glob(pattern) {
			testenv.WriteFiles(t, u.store, file, "rubbish")
		}
	}
	damage("objects/*")
	damage("binaries/*")
	u.hone("why").says("of @1 are damaged", "Importing the run again")
	u.hone("list", "first").says("are damaged", "func first()")
	u.exits(2, "disasm", "first").says("damaged")
	u.hone("runs", "export", "--source", "-o", "partial.zip").says("are damaged")
	in(t, u.dir).hone("runs", "import", "partial.zip")
	damage("runs/1/*.pb.gz")
	u.exits(2, "top").says("importing it again")

	u.hone("runs", "import", "run.zip").says("as @1", "had been damaged")
	u.hone("runs", "import", "run.zip").lacks("damaged")
	u.hone("disasm", "first").lacks("damaged")
	u.hone("why").lacks("damaged")

	damage("objects/*")
	u.hone("run", ".", "--profiles=heap").lacks("damaged")
}

func TestABuildErrorNamesTheUsersFile(t *testing.T) {
	t.Parallel()
	const sound, broken = "package main\n\nfunc main() {}\n", "package main\n\nfunc main() {\n\tmissing()\n}\n"
	u := in(t, t.TempDir())
	u.write("m/go.mod", "module example.com/m\n\ngo 1.26\n", "m/app/a.go", sound, "m/twin/a.go", sound,
		"m/app/a_test.go", "package main\n\nimport \"testing\"\n\nfunc BenchmarkA(b *testing.B) {}\n")
	u.tool("git", "init", "-q")
	u.tool("git", "add", ".")
	u.tool("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false", "commit", "-qm", "sound")
	u.write("m/app/a.go", broken, "m/twin/a.go", broken)
	u = u.with("HONE_DIR=" + filepath.Join(u.store, "a b"))
	for line, status := range map[string]int{"bench": 2, "run": 125, "ab": 2, "ab --program": 2, "check": 2, "fix": 2} {
		u.exits(status, append(strings.Fields("-C m "+line), "./app")...).says("does not build: " + filepath.FromSlash("app/a.go") + ":4:2: undefined: missing")
	}
	u.exits(2, "-C", "m/app", "check", "--format=github").says("::error file=m/app/a.go,line=4,title=Does not build::undefined: missing")
}

func TestRunTakesAToolDependency(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	t.Parallel()
	const goMod = "module example.com/tool\n\ngo 1.26\n"
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for name, content := range map[string]string{"go.mod": goMod, "main.go": "package main\n\nvar kept []byte\n\nfunc main() { kept = make([]byte, 8<<20); println(\"the tool ran\") }\n"} {
		entry, _ := archive.Create("example.com/tool@v1.0.0/" + name)
		_, _ = io.WriteString(entry, content)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	proxy := testenv.WriteFiles(t, t.TempDir(), "example.com/tool/@v/v1.0.0.mod", goMod, "example.com/tool/@v/v1.0.0.zip", zipped.String(),
		"example.com/tool/@v/v1.0.0.info", `{"Version":"v1.0.0"}`, "example.com/tool/@v/list", "v1.0.0\n")
	root := in(t, t.TempDir()).with("GOPROXY=file:///"+strings.TrimPrefix(filepath.ToSlash(proxy), "/"), "GOSUMDB=off", "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw", "HONE_CACHE="+t.TempDir())
	root.write("m/go.mod", "module example.com/m\n\ngo 1.26\n")
	root.tool("go", "-C", "m", "get", "-tool", "example.com/tool@v1.0.0")
	root.hone("-C", "m", "run", "example.com/tool").says("the tool ran", "make([]byte, 8<<20)")

	const work = "go 1.26\n\nuse ./m\n"
	root.write("go.work", work)
	for _, dir := range []string{".", "m"} {
		root.hone("-C", dir, "run", "example.com/tool").says("the tool ran", "make([]byte, 8<<20)")
	}
	root.hone("run", "example.com/tool@v1.0.0").says("the tool ran")
	if entries, _ := os.ReadDir(root.dir); root.read("go.work") != work || len(entries) != 2 {
		t.Errorf("the workspace now has %v, and go.work is\n%s", entries, root.read("go.work"))
	}
}
