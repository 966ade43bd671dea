package patch

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/hone/hone/internal/program"
)

// Text is a file of the user's, and what is put into it. Nothing that is put in has a line break.
type Text struct {
	// Head goes before the file.
	Head    string
	file    *program.File
	inserts []*Insert
}

// Insert is code that is put in.
type Insert struct {
	Code string
	// Drops is how many bytes it replaces.
	Drops int
	at    token.Pos
	// Among those at one place, what ends a node comes first, from the inside out; then what begins one, from the outside in.
	rank int
}

// NewText returns a file that imports an agent.
func NewText(file *program.File, alias, agent string) *Text {
	t := &Text{file: file}
	t.After(program.As[*ast.File](file.Root()).Name.End(), fmt.Sprintf("; import %s %q", alias, agent))
	return t
}

// Before puts in code that begins a node.
func (t *Text) Before(at token.Pos, code string) *Insert {
	t.inserts = append(t.inserts, &Insert{at: at, rank: len(t.inserts), Code: code})
	return t.inserts[len(t.inserts)-1]
}

// After puts in code that ends a node.
func (t *Text) After(at token.Pos, code string) { t.Before(at, code).rank = -len(t.inserts) }

// Bytes returns the file with all that was put in.
func (t *Text) Bytes() []byte {
	syntax := program.As[*ast.File](t.file.Root())
	slices.SortStableFunc(t.inserts, func(a, b *Insert) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.rank, b.rank)) })
	var out strings.Builder
	from := syntax.FileStart
	for _, i := range t.inserts {
		out.WriteString(t.file.Between(from, i.at) + i.Code)
		from = i.at + token.Pos(i.Drops)
	}
	out.WriteString(t.file.Between(from, syntax.FileEnd))
	return []byte(t.Head + strings.TrimPrefix(out.String(), "\uFEFF"))
}
