package suite

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/hone/hone/internal/sys/toolchain"
)

// RaceBenchmarks runs, briefly and under the race detector, the benchmarks that
// start goroutines and that the filter keeps. Outcome.Ran counts them.
func (s *Suite) RaceBenchmarks(ctx context.Context, keep func(name string) bool, subPattern string) (*Outcome, error) {
	all := &Outcome{}
	for _, p := range s.Graph.Roots {
		names := slices.DeleteFunc(parallelBenchmarks(s.Go, p), func(name string) bool { return !keep(name) })
		if len(names) == 0 {
			continue
		}
		packages := []string{p.Path()}
		if p.Path() == toolchain.LooseFiles {
			packages = s.Packages
		}
		// With one CPU, RunParallel would start a single goroutine.
		outcome, err := s.run(ctx, packages, "-race", "-run=^$", "-bench=^("+strings.Join(names, "|")+")$"+subPattern, "-benchtime=50ms", "-cpu=4")
		if err != nil {
			return nil, err
		}
		for i := range outcome.Failures {
			outcome.Failures[i].Test = strings.TrimSuffix(outcome.Failures[i].Test, "-4")
		}
		all.Ran, all.Failures, all.Races = all.Ran+len(names), append(all.Failures, outcome.Failures...), MergeRaces(all.Races, outcome.Races)
	}
	return all, nil
}

// parallelBenchmarks finds the benchmarks that call RunParallel or start a goroutine,
// themselves or through other functions of the test files.
func parallelBenchmarks(g *toolchain.Go, p *toolchain.Package) (names []string) {
	mentions := map[string][]string{}
	var benchmarks []string
	for _, path := range p.TestFiles() {
		content, err := g.ReadFile(path)
		if err != nil {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, content, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body == nil {
				continue
			}
			name := fn.Name.Name
			if fn.Recv == nil && strings.HasPrefix(name, "Benchmark") {
				benchmarks = append(benchmarks, name)
			}
			for node := range ast.Preorder(fn.Body) {
				switch node := node.(type) {
				case *ast.GoStmt:
					mentions[name] = append(mentions[name], "Go")
				case *ast.Ident:
					mentions[name] = append(mentions[name], node.Name)
				}
			}
		}
	}
	// Go is also the method by which a WaitGroup or an errgroup starts one.
	parallel := map[string]bool{"RunParallel": true, "Go": true}
	for grew := true; grew; {
		grew = false
		for name, mentioned := range mentions {
			if !parallel[name] && slices.ContainsFunc(mentioned, func(other string) bool { return parallel[other] }) {
				parallel[name], grew = true, true
			}
		}
	}
	return slices.DeleteFunc(benchmarks, func(name string) bool { return !parallel[name] })
}
