package launch

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/patch"
	"github.com/hone/hone/internal/sys/toolchain"
)

//go:embed _agent/runtime/*.go _agent/runtime/pprof/*.go
var agentFiles embed.FS

var edits = map[string]map[string][]patch.Edit{
	"runtime": {
		"proc.go": {
			{In: "func main(", Find: `\tgcenable\(\)`, Replace: "$0; honeStartEarly()"},
			{In: "func runExitHooks(", Find: `exithook\.Run\(\w+\)`, Replace: "$0; honeEnding()"},
		},
		"panic.go": {{In: "func gopanic(", Find: `preprintpanics\(&p\)`, Replace: "$0; honeEnding()"}},
		"signal_unix.go": {
			{In: "func sighandler(", Find: `if c\.sigFromUser\(\) \|\| flags&_SigNotify != 0 \{`, Replace: "honeSawSignal(sig); $0"},
			{In: "func sighandler(", Find: `dieFromSignal\(sig\)`, Replace: "if honeDefersDeath(sig) { return }; $0"},
			{In: "func sigpipe(", Find: `dieFromSignal\(_SIGPIPE\)`, Replace: "honeEnding(); $0"},
		},
		"mprof.go": {
			{In: "type memRecord struct", Find: `active memRecordCycle`, Replace: "active, honePeak memRecordCycle"},
			{In: "func mProf_FlushLocked(", Find: `\}$`, Replace: "honeNotePeak(); honeNoteCycle() }"},
			{In: "func memProfileInternal(", Find: `mp\.active\.`, Replace: "mp.honeView()."},
		},
	},
	"runtime/pprof": {
		"pprof.go": {
			{In: "func StartCPUProfile(", Find: `cpu\.profiling = true`, Replace: "$0; honeLendCPU()"},
			{In: "func profileWriter(", Find: `data, tags, eof := readProfile\(\)`, Replace: "$0; honeCopyCPU(data, tags)"},
			{In: "func StopCPUProfile(", Find: `<-cpu\.done`, Replace: "$0; honeReclaimCPU()"},
		},
		"proto.go":    {{In: "func (b *profileBuilder) ", Find: `b\.zw\.`, Replace: "b.honeOut()."}},
		"protomem.go": {{In: "func writeHeapProto(", Find: `hideRuntime := true`, Replace: "hideRuntime := !honeOwns(w)"}},
	},
}

// dumpEdits keep a heap dump from crashing the program. Since Go 1.26 it does if a goroutine is just leaving a system call.
var dumpEdits = map[string][]patch.Edit{"heapdump.go": {{In: "func dumpgs(", Find: `\tfallthrough`, Replace: "return"}}}

// importFile is added to the main package, to link the agent in.
const (
	importFile  = "hone_agent_import.go"
	importAgent = "package main\n\nimport _ \"runtime/pprof\"\n"
)

// Built is a main package, built.
type Built struct {
	Package  *toolchain.Package
	Compiler *toolchain.Compiler
	Path     string
}

// Name is what go build would call the program.
func (b *Built) Name() string { return strings.TrimSuffix(filepath.Base(b.Path), ".exe") }

func instrument(g *toolchain.Go) (*toolchain.Go, error) {
	g, err := g.WithEditableRoot()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for pkg, pkgEdits := range edits {
		pkgFiles, err := patch.Package(g, agentFiles, pkg, pkgEdits)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, pkgFiles)
	}
	// A release that has mended this, or moved it, does without.
	if mended, err := patch.Package(g, agentFiles, "runtime", dumpEdits); err == nil {
		path := patch.Path(g, "runtime", "heapdump.go")
		files[path] = mended[path]
	}
	return g.WithFiles(files)
}

// Build builds a package or loose files, and notes the build in the recording's variant.
// If extra is not empty, it is one more file of the main package.
func Build(r *capture.Recording, g *toolchain.Go, patterns []string, extra string) (*Built, error) {
	what := strings.Join(patterns, " ")
	g, patterns, err := g.WithEditablePackage(r.Context(), patterns)
	if err != nil {
		return nil, err
	}
	graph, err := g.List(r.Context(), false, patterns...)
	if err != nil {
		return nil, err
	}
	main, err := findMain(graph, what)
	if err != nil {
		return nil, err
	}
	if extra == "" {
		g, err = g.Frozen(graph)
	} else if g, err = g.WithFiles(map[string][]byte{filepath.Join(main.Dir, importFile): []byte(extra)}); err == nil {
		if main.Path() == toolchain.LooseFiles {
			patterns = append(slices.Clone(patterns), filepath.Join(filepath.Dir(patterns[0]), importFile))
		}
		graph, err = g.List(r.Context(), false, patterns...)
	}
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(r.WorkDir(), "program")
	if err != nil {
		return nil, err
	}
	built := &Built{Package: graph.Roots[0], Compiler: r.UseBuild(g, graph), Path: filepath.Join(dir, programName(main, patterns)+g.Vars["GOEXE"])}
	if err := built.Compiler.Build(r.Context(), built.Package, built.Path); err != nil {
		return nil, cmp.Or(r.Context().Err(), toolchain.DoesNotBuild(what, err))
	}
	return built, r.AddBinary(main.Path(), built.Path)
}

func findMain(graph *toolchain.Graph, what string) (*toolchain.Package, error) {
	var mains []*toolchain.Package
	var names []string
	for _, p := range graph.Roots {
		if p.Error != nil && (p.Name == "" || len(graph.Roots) == 1) {
			return nil, p.LoadError()
		}
		if p.Name == "main" {
			mains, names = append(mains, p), append(names, p.Path())
		}
	}
	switch len(mains) {
	case 0:
		return nil, errors.New(what + " is not a main package; for a library, write a benchmark and use hone bench")
	case 1:
		if len(graph.Roots) == 1 {
			return mains[0], nil
		}
	}
	return nil, fmt.Errorf("%s is several packages; name one program: %s", what, strings.Join(names, ", "))
}

func programName(main *toolchain.Package, patterns []string) string {
	if main.Path() == toolchain.LooseFiles {
		return strings.TrimSuffix(filepath.Base(patterns[0]), ".go")
	}
	elements := strings.Split(main.Path(), "/")
	last := len(elements) - 1
	if last > 0 && strings.HasPrefix(elements[last], "v") && strings.Trim(elements[last][1:], "0123456789") == "" {
		last-- // a major version
	}
	return elements[last]
}
