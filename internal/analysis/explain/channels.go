package explain

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
)

// exchange is one send or receive.
type exchange struct {
	node    ast.Node
	channel ast.Expr
	sends   bool
}

func exchangeOf(file *code.File, node ast.Node) (exchange, bool) {
	switch node := node.(type) {
	case *ast.SendStmt:
		return exchange{node, node.Chan, true}, true
	case *ast.UnaryExpr:
		return exchange{node, node.X, false}, node.Op == token.ARROW
	case *ast.RangeStmt:
		return exchange{node, node.X, false}, file.Fact(node.X).Kind == code.KindChan
	}
	return exchange{}, false
}

// exchangesOn returns what a line can block on: its own sends and receives, or those of its select.
func exchangesOn(file *code.File, line int) (all []exchange) {
	for node := range file.On(line) {
		nodes := []ast.Node{node}
		if choice, ok := node.(*ast.SelectStmt); ok {
			for _, clause := range choice.Body.List {
				if comm := clause.(*ast.CommClause).Comm; comm != nil {
					nodes = slices.AppendSeq(nodes, ast.Preorder(comm))
				}
			}
		}
		for _, node := range nodes {
			if x, ok := exchangeOf(file, node); ok {
				all = append(all, x)
			}
		}
	}
	return all
}

// element is the type of what a channel carries.
func (x exchange) element(file *code.File) string {
	_, element, _ := strings.Cut(file.Fact(x.channel).Type, " ")
	return element
}

// isSignal reports whether a receive waits for an event or a time, and not for data.
func (x exchange) isSignal(file *code.File) bool {
	return !x.sends && slices.Contains([]string{"struct{}", "bool", "error", "time.Time", "os.Signal"}, x.element(file))
}

// awaitsWork reports whether a receive heads a loop with no end of its own, as a worker's does.
func (x exchange) awaitsWork(file *code.File) bool {
	if _, isRange := x.node.(*ast.RangeStmt); isRange || x.sends {
		return isRange
	}
	for _, loop := range loopsAround(file, x.node) {
		endless, ok := loop.(*ast.ForStmt)
		return ok && (endless.Cond == nil || file.Fact(endless.Cond).Kind == code.KindBool && endless.Post == nil && !isBenchmarkLoop(file, loop)) && !sendsBefore(file, endless.Body, x.node)
	}
	return false
}

// sendsBefore tells a receive that waits for the answer to a request.
func sendsBefore(file *code.File, body *ast.BlockStmt, receive ast.Node) bool {
	for node := range ast.Preorder(body) {
		if _, ok := node.(*ast.SendStmt); ok && node.End() < receive.Pos() && !isConditional(file, node, body) {
			return true
		}
	}
	return false
}

func isConnectionPool(function string) bool { return function == "database/sql.(*DB).conn" }

// lostExchange returns the send or receive for which a group's wait is a loss. ok is false if the goroutine was only idle.
func (e *explainer) lostExchange(g *group) (lost *exchange, ok bool) {
	// Fewer waits than this are a goroutine that waits for others to finish.
	const fewestWaits = 20
	file := e.Code.File(g.file)
	isInFront, isRepeated := g.inFront > g.blocked/2, g.events*max(e.Divisor, 1) >= fewestWaits || e.PerUnit && g.events >= 0.5
	exchanges := exchangesOn(file, g.line)
	if !isRepeated || len(exchanges) == 0 {
		return nil, isRepeated && (g.sending > g.blocked/2 || isInFront)
	}
	// A select that takes work in and hands results on is idle too, for all that hone can tell.
	if !isInFront && slices.ContainsFunc(exchanges, func(x exchange) bool { return !x.isSignal(file) && x.awaitsWork(file) }) {
		return nil, false
	}
	i := slices.IndexFunc(exchanges, func(x exchange) bool { return x.sends || !x.isSignal(file) && (isInFront || !e.isGoroutineBody(g)) })
	if i < 0 {
		return nil, false
	}
	return &exchanges[i], true
}

// isGoroutineBody reports whether a line is in a function literal that a go statement starts.
func (e *explainer) isGoroutineBody(g *group) bool {
	file := e.Code.File(g.file)
	body := bodyOn(file, g.line)
	if body == nil {
		return false
	}
	parents := file.Parents(body)
	_, isGo := first[*ast.GoStmt](parents[:min(len(parents), 3)])
	return isGo
}

func (e *explainer) channelWait(g *group) (v verdict) {
	if len(g.parts) > 0 {
		v = e.hotSpot(g)
	}
	lost, ok := e.lostExchange(g)
	v.story, v.retell = fmt.Sprint("channel at ", g.function, ":", g.line), func(story) (verdict, bool) { return verdict{}, false }
	if ok && g.blocked > 0 {
		v.retell = e.slowChannel
		if file := e.Code.File(g.file); lost != nil && identityOf(file, lost.channel) != "" {
			v.story = storyOf(fmt.Sprint("channel ", lost.sends), file, lost.channel)
		}
	}
	return v
}

func (e *explainer) slowChannel(s story) (verdict, bool) {
	g, file := s[0].group, e.Code.File(s[0].file)
	v := verdict{kind: finding.ChannelWait, wait: s.sum(func(g *group) float64 { return g.blocked })}
	if !e.isWorthTelling(v.wait) {
		return v, false
	}
	if g.callee != "" {
		v.cause = "All of the database pool's connections are in use, so this waits for one to come free."
		v.advice = "Close rows and end transactions sooner, or raise SetMaxOpenConns if the database can take more."
		return v, true
	}
	lost, _ := e.lostExchange(g)
	name, sends := "a channel", g.sending > g.blocked/2
	if lost != nil {
		name, sends, v.evidence = file.Text(lost.channel), lost.sends, e.otherSide(g, *lost)
	}
	// A wait this short is the handing over itself, and not the other side's work.
	const handOver = 20e3
	isBrief := g.blocked/g.events < handOver
	switch {
	case lost == nil && g.sending == 0:
		v.cause = "This waits for another goroutine, on a channel. Without the code's types, hone cannot tell for what."
	case sends:
		v.cause = fmt.Sprintf("The send waits until a receiver is ready or %s has room.", name)
	default:
		v.cause = fmt.Sprintf("The receive waits until something is sent on %s.", name)
	}
	switch {
	case isBrief && e.CPU != nil:
		v.cause += " The waits are many and short: each value is handed over by itself."
		v.advice = "Send values in batches, or call the other side's work directly. A buffer also helps, if nothing relies on the two sides meeting."
	case sends:
		v.advice = "The receiving side sets the pace: make it quicker, or run more receivers if order does not matter. A larger buffer only smooths bursts."
	default:
		v.advice = "The sending side sets the pace: make it quicker, or do other work before asking for the result."
	}
	return v, true
}

// otherSide finds the counterparts of a send or receive in its file: on the same variable, or else the only one for that type.
func (e *explainer) otherSide(g *group, x exchange) []finding.Evidence {
	const mostLines = 3
	file := e.Code.File(g.file)
	var same, alike []finding.Evidence
	for function := range file.Funcs() {
		for node := range ast.Preorder(function) {
			other, ok := exchangeOf(file, node)
			if !ok || other.sends == x.sends || other.element(file) != x.element(file) {
				continue
			}
			step := e.evidenceAt(g.file, file.LineOf(node.Pos()), "%s is in %s", map[bool]string{true: "the sender", false: "the receiver"}[other.sends], function.Name.Name)
			if alike = append(alike, step); identityOf(file, other.channel) == identityOf(file, x.channel) {
				same = append(same, step)
			}
		}
	}
	if same == nil && len(alike) == 1 {
		alike[0].Text = "probably " + alike[0].Text
		return alike
	}
	return same[:min(len(same), mostLines)]
}
