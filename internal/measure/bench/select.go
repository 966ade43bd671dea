package bench

import (
	"go/ast"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// declaredBenchmarks reads a package's benchmark functions from its source, so that
// packages with none to run need not be built. broken is true if a file does not parse.
func declaredBenchmarks(g *toolchain.Go, p *toolchain.Package) (names []string, broken bool) {
	for _, path := range p.TestFiles() {
		content, err := g.ReadFile(path)
		if err != nil {
			return nil, true
		}
		if !strings.Contains(string(content), "Benchmark") {
			continue
		}
		file := source.NewFile(path, content)
		_, syntax := file.Syntax()
		broken = broken || file.SyntaxErr != nil
		for _, decl := range syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil {
				rest, isBenchmark := strings.CutPrefix(fn.Name.Name, "Benchmark")
				if first, _ := utf8.DecodeRuneInString(rest); isBenchmark && !unicode.IsLower(first) {
					names = append(names, fn.Name.Name)
				}
			}
		}
	}
	return names, broken
}
