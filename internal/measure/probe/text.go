package probe

import (
	"go/ast"
	"go/build/constraint"

	"github.com/hone/hone/internal/measure/patch"
	"github.com/hone/hone/internal/program"
)

// agent is the package that probes call, and alias what the user's files call it.
const agent, alias = "honeprobe", "_hone"

// text is a file with probes in it.
type text struct{ *patch.Text }

func newText(file *program.File) *text {
	t, syntax := &text{patch.NewText(file, alias, agent)}, program.As[*ast.File](file.Root())
	if file.Package().Since("go1.18") || syntax.GoVersion != "" {
		return t
	}
	// Probes are generic. Go 1.21 is the oldest release that a file can ask for, and gives loop variables their old meaning.
	const newer = "//go:build go1.21"
	t.Head = newer + "\n\n//line :1:1\n"
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < syntax.Package && constraint.IsGoBuild(comment.Text) {
				t.Before(comment.Pos(), newer).Drops, t.Head = len(comment.Text), ""
			}
		}
	}
	return t
}

// wrap puts an expression last among the arguments of one of the agent's functions.
func (t *text) wrap(n program.Node, opening string) {
	t.Before(n.Pos(), " "+alias+"."+opening)
	t.After(n.End(), ")")
}
