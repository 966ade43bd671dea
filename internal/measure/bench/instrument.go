package bench

import (
	"embed"
	"maps"

	"github.com/hone/hone/internal/measure/patch"
	"github.com/hone/hone/internal/sys/toolchain"
)

//go:embed _agent/*/*.go _agent/runtime/pprof/*.go
var agentFiles embed.FS

var testingEdits = []patch.Edit{
	{In: "func (b *B) StartTimer(", Find: `b\.start = `, Replace: `honeTellProbes(b, "on"); honeTimerStarts(b); $0`},
	{In: "func (b *B) StopTimer(", Find: `b\.timerOn = false`, Replace: `$0; honeTimerStopped(b); honeTellProbes(b, "off")`},
	{In: "func (b *B) ResetTimer(", Find: `if b\.timerOn \{`, Replace: `honeTellProbes(b, "reset"); honeTimerResets(b); $0`},
	{In: "func (b *B) runN(", Find: `runtime\.GC\(\)`, Replace: "honeCollect()"},
	{In: "func (b *B) RunParallel(", Find: `^func .*\{`, Replace: "$0 honeParallel = true;"},
	{In: "func (b *B) Loop(", Find: `b\.loopSlowPath\(\)`, Replace: "honeLoop(b)"},
	{In: "func (b *B) Run(", Find: `sub\.run1\(\)`, Replace: "honeBenchmark(sub)"},
}

var (
	tinyEdits = []patch.Edit{
		{In: "func mallocgcTiny", Find: `c\.tinyAllocs\+\+`, Replace: "$0; if honeCounting { honeSharedBlock(mp, c, x, size) }"},
		{In: "func mallocgcTiny", Find: `profilealloc\(mp, x, [\w.]+\)`, Replace: "profilealloc(mp, x, honeOpenedBlock(size))"},
	}
	profilerEdits = []patch.Edit{
		{In: "func mProf_Malloc(", Find: `if mp\.profStack == nil`, Replace: "$0 || MemProfileRate == 0"},
		// Tracking each object until it is freed is most of the profiler's cost, and hone wants only counts.
		{In: "func mProf_Malloc(", Find: `systemstack\(`, Replace: "if honeCounting { return }; $0"},
	}
)

// instrument returns a go command whose test binaries hold the agent. countsTiny tells
// whether the runtime was patched too, which fails for one that has changed too much.
func instrument(g *toolchain.Go, patchRuntime bool) (instrumented *toolchain.Go, countsTiny bool, err error) {
	files, err := patch.Package(g, agentFiles, "testing", map[string][]patch.Edit{"benchmark.go": testingEdits})
	if err != nil {
		return nil, false, err
	}
	pprofFiles, err := patch.Package(g, agentFiles, "runtime/pprof", nil)
	if err != nil {
		return nil, false, err
	}
	maps.Copy(files, pprofFiles)
	edits := map[string][]patch.Edit{"malloc.go": tinyEdits, "mprof.go": profilerEdits}
	const generated = "malloc_generated.go" // new in Go 1.26
	if _, err := g.ReadFile(patch.Path(g, "runtime", generated)); err == nil {
		edits[generated] = tinyEdits
	}
	unwanted := "hone_patched.go"
	if runtimeFiles, err := patch.Package(g, agentFiles, "runtime", edits); patchRuntime && err == nil {
		maps.Copy(files, runtimeFiles)
		unwanted, countsTiny = "hone_stock.go", true
	}
	delete(files, patch.Path(g, "testing", unwanted))
	instrumented, err = g.WithFiles(files)
	return instrumented, countsTiny, err
}
