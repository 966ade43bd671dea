package probe

import (
	"cmp"
	"go/ast"
	"go/build/constraint"
	"go/token"
	"slices"
	"strings"

	"github.com/hone/hone/internal/program"
)

// agent is the package that probes call, and alias what the user's files call it.
const agent, alias = "honeprobe", "_hone"

// text is a file, and what is put into it. Nothing that is put in has a line break.
type text struct {
	file    *program.File
	inserts []*insert
	head    string
}

type insert struct {
	at token.Pos
	// Among those at one place, what ends a node comes first, from the inside out; then what begins one, from the outside in.
	rank int
	code string
	// drops is how many bytes it replaces.
	drops int
}

func newText(file *program.File) *text {
	t, syntax := &text{file: file}, program.As[*ast.File](file.Root())
	t.after(syntax.Name.End(), "; import "+alias+` "`+agent+`"`)
	if file.Package().Since("go1.18") || syntax.GoVersion != "" {
		return t
	}
	// Probes are generic. Go 1.21 is the oldest release that a file can ask for, and gives loop variables their old meaning.
	const newer = "//go:build go1.21"
	t.head = newer + "\n\n//line :1:1\n"
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < syntax.Package && constraint.IsGoBuild(comment.Text) {
				t.before(comment.Pos(), newer).drops, t.head = len(comment.Text), ""
			}
		}
	}
	return t
}

func (t *text) before(at token.Pos, code string) *insert {
	t.inserts = append(t.inserts, &insert{at: at, rank: len(t.inserts), code: code})
	return t.inserts[len(t.inserts)-1]
}

func (t *text) after(at token.Pos, code string) { t.before(at, code).rank = -len(t.inserts) }

// wrap puts an expression last among the arguments of one of the agent's functions.
func (t *text) wrap(n program.Node, opening string) {
	t.before(n.Pos(), " "+alias+"."+opening)
	t.after(n.End(), ")")
}

func (t *text) bytes() []byte {
	syntax := program.As[*ast.File](t.file.Root())
	slices.SortStableFunc(t.inserts, func(a, b *insert) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.rank, b.rank)) })
	var out strings.Builder
	from := syntax.FileStart
	for _, i := range t.inserts {
		out.WriteString(t.file.Between(from, i.at) + i.code)
		from = i.at + token.Pos(i.drops)
	}
	out.WriteString(t.file.Between(from, syntax.FileEnd))
	return []byte(t.head + strings.TrimPrefix(out.String(), "\uFEFF"))
}
