package patch

import (
	"errors"
	"fmt"
	"go/types"

	"github.com/hone/hone/internal/program"
)

// Made is a statement that gives a local variable a slice from make.
type Made struct {
	program.Call
	Statement program.Node
	Variable  program.Variable
	// Length does not exist if it is the capacity.
	Length, Capacity program.Node
	// Declares is set if the statement declares the variable.
	Declares bool
}

// MadeBy matches a node as the make of such a statement.
func MadeBy(n program.Node) (m Made, ok bool) {
	m = Made{Call: n.Call(), Statement: n.Parent(), Variable: n.Assignee().Variable()}
	if !m.Is("make") || m.Node != n || !m.Variable.IsLocal() || !program.IsSlice(n.Type()) {
		return m, false
	}
	if m.Capacity = m.Args().Last(); m.Arg(2).Exists() && (!m.Arg(1).IsSame(m.Capacity) || !m.Capacity.IsInert()) {
		m.Length = m.Arg(1)
	}
	if m.Declares = m.Variable.Definition() == n.Assignee(); m.Declares && m.Variable.Declaration().IsAlone {
		m.Statement = m.Variable.Declaration().Statement
	}
	return m, m.Statement.IsListed() && types.Identical(m.Variable.Type(), n.Type())
}

// ReplaceMade puts statements in the place of the one that makes the slice, or of its part in "a, b := make(…), make(…)".
func (p *Patch) ReplaceMade(m Made, text string) error {
	targets, name := m.Statement.Targets(), m.Variable.Name()
	switch {
	case m.Declares && m.Statement.All().Any(func(n program.Node) bool {
		return n.Text() == name && n.Object() != nil && n.Object().Parent() != nil && n.Variable() != m.Variable
	}):
		return fmt.Errorf("the statement uses another %s", name)
	case len(targets) < 2:
		p.Replace(m.Statement, text)
		return nil
	case !targets.Every(func(target program.Node) bool { return target.Definition() == target }) || !m.Statement.Values().Every(program.Node.IsInert):
		return errors.New("the statement does other things at the same moment")
	}
	p.InsertBefore(m.Statement, text)
	for _, list := range []program.Nodes{targets, m.Statement.Values()} {
		if i := m.Index(); i == 0 {
			p.Splice(list[0].Pos(), list[1].Pos(), "")
		} else {
			p.Splice(list[i-1].End(), list[i].End(), "")
		}
	}
	return nil
}
