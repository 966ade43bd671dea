package bench

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hone/hone/internal/toolchain"
)

//go:embed _agent/*/*.go
var agentFiles embed.FS

// edit changes a statement in the functions whose declarations start with prefix.
// It adds no line, so profiles keep the line numbers of the real file.
type edit struct {
	prefix, pattern, replacement string
}

var testingEdits = []edit{
	{"func (b *B) StartTimer(", `b\.start = `, "honeTimerStarts(b); $0"},
	{"func (b *B) StopTimer(", `b\.timerOn = false`, "$0; honeTimerStopped(b)"},
	{"func (b *B) ResetTimer(", `if b\.timerOn \{`, "honeTimerResets(b); $0"},
	{"func (b *B) Run(", `sub\.run1\(\)`, "honeBenchmark(sub)"},
}

var (
	tinyEdits = []edit{
		{"func mallocgcTiny", `c\.tinyAllocs\+\+`, "$0; if honeCounting { honeSharedBlock(mp, c, x, size) }"},
		{"func mallocgcTiny", `profilealloc\(mp, x, [\w.]+\)`, "profilealloc(mp, x, honeOpenedBlock(size))"},
	}
	profilerEdits = []edit{
		{"func mProf_Malloc(", `if mp\.profStack == nil`, "$0 || MemProfileRate == 0"},
		// Tracking each object until it is freed is most of the profiler's cost, and hone wants only counts.
		{"func mProf_Malloc(", `systemstack\(`, "if honeCounting { return }; $0"},
	}
)

var funcDeclaration = regexp.MustCompile(`(?ms)^func [^\n]*\{\r?\n.*?^\}`)

// applyEdits returns false unless every edit finds a place.
func applyEdits(content []byte, edits []edit) (edited []byte, ok bool) {
	text, ok := string(content), true
	for _, e := range edits {
		pattern, found := regexp.MustCompile(e.pattern), false
		text = funcDeclaration.ReplaceAllStringFunc(text, func(function string) string {
			if !strings.HasPrefix(function, e.prefix) {
				return function
			}
			found = found || pattern.MatchString(function)
			return pattern.ReplaceAllString(function, e.replacement)
		})
		ok = ok && found
	}
	return []byte(text), ok
}

// instrument returns a go command whose test binaries hold the agent. countsTiny tells
// whether the runtime was patched too, which fails for one that has changed too much.
func instrument(g *toolchain.Go, patchRuntime bool) (instrumented *toolchain.Go, countsTiny bool, err error) {
	src := filepath.Join(g.Vars["GOROOT"], "src")
	benchmarkFile := filepath.Join(src, "testing", "benchmark.go")
	original, err := g.ReadFile(benchmarkFile)
	if err != nil {
		return nil, false, fmt.Errorf("cannot read the source of package testing: %w", err)
	}
	edited, ok := applyEdits(original, testingEdits)
	if !ok {
		return nil, false, fmt.Errorf("this hone does not know package testing of %s; upgrade hone, or pick an older Go with GOTOOLCHAIN", g.Vars["GOVERSION"])
	}
	files := agentOverlay(src, "testing")
	files[benchmarkFile] = edited
	unwanted := "hone_patched.go"
	if patchRuntime {
		var patches map[string][]byte
		if patches, countsTiny = runtimeOverlay(g, src); countsTiny {
			maps.Copy(files, patches)
			unwanted = "hone_stock.go"
		}
	}
	delete(files, filepath.Join(src, "testing", unwanted))
	instrumented, err = g.WithFiles(files)
	return instrumented, countsTiny, err
}

func agentOverlay(src, pkg string) map[string][]byte {
	files := map[string][]byte{}
	names, _ := fs.Glob(agentFiles, "_agent/"+pkg+"/*.go")
	for _, name := range names {
		files[filepath.Join(src, pkg, filepath.Base(name))], _ = agentFiles.ReadFile(name)
	}
	return files
}

func runtimeOverlay(g *toolchain.Go, src string) (map[string][]byte, bool) {
	files := agentOverlay(src, "runtime")
	for name, edits := range map[string][]edit{"malloc.go": tinyEdits, "malloc_generated.go": tinyEdits, "mprof.go": profilerEdits} {
		path := filepath.Join(src, "runtime", name)
		content, err := g.ReadFile(path)
		if err != nil && name == "malloc_generated.go" {
			continue // new in Go 1.26
		}
		edited, ok := applyEdits(content, edits)
		if !ok {
			return nil, false
		}
		files[path] = edited
	}
	return files, true
}
