package code

import (
	"context"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Build is evidence from a build on this machine.
type Build struct {
	ctx      context.Context
	compiler *toolchain.Compiler
	checker  *checker
	sources  map[string][]byte
}

// NewBuild returns the evidence of a compiler's packages. It reads the files of the
// user's own packages at once, so that an edit during the measurement is not mistaken
// for the code that was measured.
func NewBuild(ctx context.Context, compiler *toolchain.Compiler) *Build {
	b := &Build{ctx: ctx, compiler: compiler, sources: map[string][]byte{}}
	b.checker = newChecker(compiler.Graph, compiler.Go.Vars["GOARCH"], b.Source)
	for _, file := range compiler.Graph.EditableFiles() {
		if content, ok := b.Source(file); ok {
			b.sources[file] = content
		}
	}
	return b
}

// Source implements Evidence.
func (b *Build) Source(file string) ([]byte, bool) {
	if content, ok := b.sources[file]; ok {
		return content, true
	}
	content, err := b.compiler.Go.ReadFile(file)
	return content, err == nil
}

// Reasons implements Evidence.
func (b *Build) Reasons(file string) ([]reason.Diagnostic, bool) {
	diagnostics, err := b.compiler.Reasons(b.ctx, file)
	return diagnostics, err == nil
}

// Types implements Evidence.
func (b *Build) Types(file string, start, end int) ([]Fact, bool) {
	return b.checker.facts(file, start, end)
}
