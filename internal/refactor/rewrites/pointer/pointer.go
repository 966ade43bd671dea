// Package pointer lets a variable point to a large value, where it held a copy that was only read.
package pointer

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite pointer.
var Rule = patch.Rule{
	Name: "pointer", Apply: apply, SavesWork: true,
	Kinds: []finding.Kind{finding.LargeCopy, finding.HotSpot, finding.TooLarge},
}

// The compiler keeps a smaller value in registers. Where no claim blames the copy, it has to be larger to be worth a trial.
const smallest, smallestUnblamed = 40, 128

func apply(p *patch.Patch, n program.Node) error {
	c, ok := n.CopyInto()
	if !ok || n.FirstLine() != p.Claim.Line || c.Size < smallest || c.Size < smallestUnblamed && p.Claim.Kind != finding.LargeCopy {
		return nil
	}
	v := n.Variable()
	if v.Uses().Every(isWhole) {
		return nil // the copy would only be made later
	}
	err := c.MayBeAPointer().Err()
	if err == nil || p.Claim.Kind == finding.LargeCopy {
		p.Propose("let %s point to the original", n)
	}
	if err != nil {
		return err
	}
	for _, use := range v.Uses().Where(isWhole) {
		switch parent := use.Parent(); {
		case program.Is[*ast.UnaryExpr](parent) && parent.Op() == token.AND:
			p.Replace(parent, use.Text())
		case use.IsIn(edge.SliceExpr_X):
		default:
			p.Replace(use, "*"+use.Text())
		}
	}
	if c.Role == program.RangeVariable {
		return byIndex(p, c, n.Parent().Loop())
	} else if d := v.Declaration(); !d.IsAlone || d.Type.Exists() {
		return errors.New("its declaration gives a type, or declares more")
	}
	p.Splice(c.From.Pos(), c.From.Pos(), "&")
	return nil
}

// isWhole reports whether a use needs the value itself. Go follows a pointer by itself for a field, a method or an element.
func isWhole(use program.Node) bool { return !use.IsIn(edge.SelectorExpr_X, edge.IndexExpr_X) }

func byIndex(p *patch.Patch, c program.Copy, loop program.Loop) error {
	key, list, body := loop.Child(edge.RangeStmt_Key), c.From.Operand(), loop.Body()
	// The loop evaluates its expression once, and the new line would do so in each pass.
	isWork := func(n program.Node) bool {
		return program.Is[*ast.CallExpr](n) || program.Is[*ast.SliceExpr](n) || n.IsMapUse()
	}
	isRepeatable := !c.From.All().Any(isWork) && c.From.Base().Variable().Exists() && c.From.IsInert() && c.From.MeansTheSameAt(body.Statements()[0])
	switch t := c.From.Type(); {
	case !patch.IsFree(c.To.Variable(), body.Statements()[0]):
		return fmt.Errorf("the loop has another %s", c.To)
	case program.IsArray(t) && isRepeatable && program.Is[*ast.Ident](c.From):
	case !program.IsSlice(t):
		return errors.New("it ranges over neither a slice nor an array variable")
	case !isRepeatable || !c.From.IsUnchangedBy(body).IsYes():
		list = p.Local("items")
		p.InsertBefore(loop.WithLabel(), list+" := "+c.From.Text())
		p.Replace(c.From, list)
	}
	counter := p.Counter(loop)
	p.Splice(key.End(), c.To.End(), "")
	p.InsertBefore(body.Statements()[0], fmt.Sprintf("%s := &%s[%s]", c.To.Text(), list, counter))
	return nil
}
