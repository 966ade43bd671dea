package patch

import (
	"go/ast"
	"go/token"
	"strings"

	"github.com/hone/hone/internal/program"
)

// WithComments returns where a statement begins and ends, with the comment on the lines above it and the one that ends its line.
func WithComments(statement program.Node) (from, to token.Pos) {
	from, to = statement.Pos(), statement.End()
	indent, rest := beside(statement, from, to)
	if strings.HasPrefix(strings.TrimSpace(rest), "//") {
		to += token.Pos(len(rest))
	}
	for _, group := range program.As[*ast.File](statement.File().Root()).Comments {
		if statement.File().LineOf(group.End()) == statement.FirstLine()-1 {
			if before, after := beside(statement, group.Pos(), group.End()); strings.TrimSpace(before+after+indent) == "" {
				from = group.Pos()
			}
		}
	}
	return from, to
}

// Expand puts several lines in the place of a statement. The comment that ends its line goes above them.
func (p *Patch) Expand(statement program.Node, text string) {
	_, to := WithComments(statement)
	comment := statement.File().Between(statement.End(), to)
	p.Splice(statement.Pos(), to, strings.TrimSpace(comment+"\n"+text))
}
