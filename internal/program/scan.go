package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// Scan is a loop that looks at each element, and seldom does anything with one.
type Scan struct {
	// Busy is the code of the body that runs on most passes.
	Busy Nodes
	// Carried are the variables from outside that it keeps updating, and Kept those that it sets only now and then.
	Carried, Kept []Variable
}

// Scan returns the scan that a loop was seen to be.
func (c Counts) Scan(l Loop) (s Scan, ok bool) {
	const seldom = 16
	w := idleness{Counts: c, most: c.Of(l.Node).Passes / seldom, seen: Nodes{l.Func().Node}}
	s.Busy = w.busy(l.Body())
	for _, write := range l.Body().All().Where(func(n Node) bool { return Is[*ast.Ident](n) && n.Variable().IsLocal() && n.IsWritten() }) {
		switch v := write.Variable(); {
		case l.Contains(v.Definition()) || v == l.Link():
		case slices.Contains(s.Busy, write):
			s.Carried = append(s.Carried, v)
		default:
			s.Kept = append(s.Kept, v)
		}
	}
	return s, w.most > 0 && w.isIdle(s.Busy)
}

type idleness struct {
	Counts
	// most is how often code may run and still count as rare.
	most int64
	seen Nodes
}

func (w *idleness) busy(region Node) Nodes {
	return region.All().Where(func(n Node) bool {
		times, known := w.Reached(n)
		return !known || times > w.most
	})
}

// isIdle reports whether some code changes nothing but local variables, and has no loop.
func (w *idleness) isIdle(code Nodes) bool {
	return code.Every(func(n Node) bool {
		call := n.Call()
		switch {
		case n.Loop().Exists(), Is[*ast.SendStmt](n), Is[*ast.GoStmt](n), n.Op() == token.ARROW:
			return false
		case n.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X):
			return n.IsBlank() || n.isOwnStorage()
		case !Is[*ast.CallExpr](n) || !call.Exists() || call.Is("len", "cap", "min", "max"):
			return true
		case call.Target().IsOwn():
			if slices.Contains(w.seen, call.Target().Node) {
				return true
			}
			w.seen = append(w.seen, call.Target().Node)
			return w.isIdle(w.busy(call.Target().Body()))
		case call.IsDynamic():
			// One that takes nothing and gives something is taken for an accessor.
			return call.Callee != nil && len(call.Args()) == 0 && !call.IsIn(edge.ExprStmt_X) && Each(call.Implementations(), func(f Func) Answer { return f.Body().Avoids(Writes) }).Truth != No
		}
		return call.Has(library.Pure|library.Equates) && !call.Has(library.Changes|library.Fills|library.Appends) || library.Matches(call.Name, "time.Time.Before", "time.Time.After")
	})
}

// Root returns the variable at the start of an expression such as a.b[i].c.
func (n Node) Root() Variable {
	for n = n.Base(); n.IsField() || n.Call().Receiver().Exists(); n = n.Base() {
		if n.IsField() {
			n = n.X()
		} else {
			n = n.Call().Receiver()
		}
	}
	return n.Variable()
}

// IsCompared reports whether a name, or a field of it, is one whole side of a comparison.
func (n Node) IsCompared(operators ...token.Token) bool {
	for n.Parent().IsField() || n.Parent().Converted() == n {
		n = n.Parent()
	}
	return Is[*ast.BinaryExpr](n.Parent()) && n.Parent().HasOp(operators...) && Has(n.Parent().Type(), types.IsBoolean)
}
