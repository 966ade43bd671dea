package suite

import (
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hone/hone/internal/measure/patch"
	"github.com/hone/hone/internal/sys/toolchain"
)

//go:embed _agent/testing/*.go _agent/runtime/*/*.go
var agentFiles embed.FS

var testingEdits = map[string][]patch.Edit{
	"testing.go": {
		{In: "type common struct", Find: `isParallel +bool`, Replace: "$0; hone *honeTest"},
		{In: "func tRunner(", Find: `t\.runner = callerName\(0\)`, Replace: "$0; honeBegin(&t.common)"},
		{In: "func tRunner(", Find: `t\.signal <- signal`, Replace: "t.hone.end(); $0"},
		{In: "func tRunner(", Find: `didPanic = true`, Replace: "$0; honeEnd()"},
		{In: "func (t *T) Parallel(", Find: `t\.signal <- true`, Replace: "t.hone.pause(); $0"},
		{In: "func (t *T) Parallel(", Find: `\.waitParallel\(\)`, Replace: "$0; t.hone.resume()"},
		{In: "func (t *T) ", Find: `t\.denyParallel = true`, Replace: "$0; t.hone.noteSetsProcess()"},
		{In: "func (m *M) startAlarm(", Find: `m\.after\(\)`, Replace: "$0; honeEnd()"},
	},
	"fuzz.go": {
		{In: "func fRunner(", Find: `f\.signal <- true`, Replace: "f.hone.end(); $0"},
		{In: "func fRunner(", Find: `fn func\(\*F\)\) \{`, Replace: "$0 honeBegin(&f.common)"},
	},
	"run_example.go": {{In: "func runExample(", Find: `stdout := os\.Stdout`, Replace: "defer honeExample(eg.Name)(); $0"}},
}

var profilerEdits = map[string][]patch.Edit{"pprof.go": {
	{In: "func StartCPUProfile(", Find: `cpu\.Lock\(\)`, Replace: "honeYield(w); $0"},
	{In: "func StartCPUProfile(", Find: `go profileWriter\(w\)`, Replace: "if honeOwns(w) { go honeWrite() } else { $0 }"},
}}

// instrument returns a go command whose test binaries hold the agent.
func instrument(g *toolchain.Go) (*toolchain.Go, error) {
	g, err := g.WithEditableRoot()
	if err != nil {
		return nil, err
	}
	tracer := "subscribe.go" // new in Go 1.25
	if _, err := g.ReadFile(patch.Path(g, "runtime/trace", tracer)); err != nil {
		tracer = "trace.go"
	}
	files := map[string][]byte{}
	for pkg, edits := range map[string]map[string][]patch.Edit{
		"testing": testingEdits, "runtime/pprof": profilerEdits,
		"runtime/trace": {tracer: {{In: "func ", Find: `runtime\.StartTrace\(\)`, Replace: "honeYield()"}}},
	} {
		patched, err := patch.Package(g, agentFiles, pkg, edits)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, patched)
	}
	// If its one use of package runtime is gone, the file would not compile.
	path := patch.Path(g, "runtime/trace", tracer)
	files[path] = append(files[path], "\nvar _ = runtime.StartTrace\n"...)
	return g.WithFiles(files)
}

// withOrders returns a go command whose tests leave their evidence below dir. wanted may name "cpu" and "trace".
func withOrders(g *toolchain.Go, dir string, wanted ...string) *toolchain.Go {
	ordered := *g
	ordered.Env = append(g.Env[:len(g.Env):len(g.Env)], "HONE_TESTS="+dir+"\n"+strings.Join(wanted, " ")+"\n"+os.Getenv("GOTMPDIR"))
	return &ordered
}

// process is what the agent of one test binary left.
type process struct {
	// dir has its files.
	dir   string
	tests []timing
	notes map[string]bool
	// hasEnded is false if it crashed or was killed. The figures below are then missing.
	hasEnded bool
	// ending is how long the agent took to write its files.
	user, system, children, ending int64
	atOnce                         int
}

// timing is one run of one test.
type timing struct {
	name                              string
	wall, cpu, children               int64
	isShared, isParallel, setsProcess bool
}

// readProcesses returns the processes below dir, by the folder that each ran in.
func readProcesses(dir string) map[string]*process {
	all := map[string]*process{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		p := &process{dir: filepath.Join(dir, entry.Name()), notes: map[string]bool{}}
		content, _ := os.ReadFile(filepath.Join(p.dir, "records"))
		for line := range strings.SplitSeq(string(content), "\n") {
			switch verb, rest, _ := strings.Cut(line, " "); verb {
			case "dir":
				var folder string
				if _, err := fmt.Sscanf(rest, "%q", &folder); err == nil {
					all[realPath(folder)] = p
				}
			case "test":
				var t timing
				if _, err := fmt.Sscanf(rest, "%q %d %d %d %t %t %t", &t.name, &t.wall, &t.cpu, &t.children, &t.isShared, &t.isParallel, &t.setsProcess); err == nil {
					p.tests = append(p.tests, t)
				}
			case "end":
				_, err := fmt.Sscan(rest, &p.user, &p.system, &p.children, &p.ending, &p.atOnce)
				p.hasEnded = err == nil
			default:
				p.notes[verb] = true
			}
		}
	}
	return all
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
