package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// Graph is places with their callers and callees. It is behind the call graph, peek, and pprof's tables.
type Graph struct {
	Summary
	Nodes []Node `json:"nodes"`
	// Omitted counts the nodes that the limit left out.
	Omitted int `json:"omitted"`
	// DroppedNodes and DroppedEdges count what cost less than the query's fractions.
	DroppedNodes int `json:"dropped_nodes"`
	DroppedEdges int `json:"dropped_edges"`
}

// Node is one place in a Graph.
type Node struct {
	Place
	Cost
	Owner   Owner  `json:"owner"`
	Callers []Call `json:"callers"`
	Callees []Call `json:"callees"`
}

// Call is an edge as seen from one end; Place is the other end. Recursion is a call to the node itself.
type Call struct {
	Place
	Amount
	// Node is the other end's index in Nodes, or NoNode.
	Node    int  `json:"node"`
	Inlined bool `json:"inlined"`
	// Indirect is true if some of the calls pass through places that were left out.
	Indirect bool `json:"indirect"`
}

// NoNode marks a call to or from a place that is not among the nodes.
const NoNode = -1

// NewGraph returns the nodes that the query's fractions and limit leave, in the order that it asks for.
func NewGraph(p, base *profile.Profile, q profile.Query) (*Graph, error) {
	b, err := newGraphBuilder(p, base, q)
	if err != nil {
		return nil, err
	}
	b.dropCheapNodes()
	b.sortNodes(q.Sort)
	b.limitNodes()
	b.connect()
	b.DroppedEdges = b.dropCheapEdges()
	return b.finish(), nil
}

// NewPicture is NewGraph for drawing. Like pprof it prefers nodes where cost forks or joins
// to those in a chain, and leaves out indirect calls that other edges already explain.
func NewPicture(p, base *profile.Profile, q profile.Query) (*Graph, error) {
	b, err := newGraphBuilder(p, base, q)
	if err != nil {
		return nil, err
	}
	b.dropCheapNodes()
	b.connect()
	b.sortNodes(cmp.Or(q.Sort, byInterest))
	if b.limitNodes(); b.Omitted > 0 {
		b.connect()
		b.sortNodes(cmp.Or(q.Sort, byInterest))
	}
	b.DroppedEdges = b.dropCheapEdges()
	b.dropRedundantEdges()
	if err := b.markHidden(p, base); err != nil {
		return nil, err
	}
	return b.finish(), nil
}

// NewPeek returns the functions that name means, with all of their callers and callees.
func NewPeek(p, base *profile.Profile, q profile.Query, name string) (*Graph, error) {
	functions, err := matchName(p, base, name)
	if err != nil {
		return nil, err
	}
	b, err := newGraphBuilder(p, base, q)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, function := range functions {
		names[function.Name] = true
	}
	b.nodes = slices.DeleteFunc(b.nodes, func(id uint32) bool { return !names[b.keys[id].Name] })
	b.sortNodes(cmp.Or(q.Sort, "cum"))
	b.nodes, b.Omitted = limit(b.nodes, q.Limit)
	b.connect()
	graph := b.finish()
	if len(graph.Nodes) == 0 {
		graph.Warnings = append(graph.Warnings, fmt.Sprintf("%s has no %s in this profile", name, graph.Metric))
	}
	return graph, nil
}

type graphBuilder struct {
	*placed
	Graph
	q         profile.Query
	summary   func() Summary
	flat, cum []pair
	// nodes are the places to show. Once trimmed, edges pass through all others.
	nodes   []uint32
	trimmed bool
	edges   []*edge
	// whole is what the fractions are taken of.
	whole float64
	// counted is the profile whose total the summary has.
	counted *profile.Profile
}

func newGraphBuilder(p, base *profile.Profile, q profile.Query) (*graphBuilder, error) {
	x, summary, err := place(p, base, q)
	if err != nil {
		return nil, err
	}
	b := &graphBuilder{placed: x, q: q, summary: summary, counted: p}
	if q.Relative {
		b.counted = x.sides[0].Profile
	}
	if q.Mean {
		// The counts are added up as a second side.
		b.sides, b.groups = sides{x.sides[0], {x.sides[0].Profile, 0, 1}}, []*profile.Rows[uint32]{x.groups[0], x.groups[0]}
	}
	b.flat, b.cum = b.sums()
	var whole pair
	for id := range b.keys {
		flat, cum := b.sum(b.flat[id]), b.sum(b.cum[id])
		if flat.Size() == 0 && cum.Size() == 0 || q.DropNegative && cmp.Or(flat.Change(), cum.Change()) < 0 {
			continue
		}
		b.nodes = append(b.nodes, uint32(id))
		whole = pair{whole[0] + b.flat[id][0], whole[1] + b.flat[id][1]}
	}
	b.whole = b.sum(whole).Size()
	return b, nil
}

// sum is what decides order and trimming, even where a mean is shown.
func (b *graphBuilder) sum(sums pair) Amount {
	if b.q.Mean {
		return b.sides[:1].amount(sums)
	}
	return b.amount(sums)
}

func (b *graphBuilder) shown(sums pair) Amount {
	if b.q.Mean && sums[1] != 0 {
		sums[0] /= sums[1]
	}
	return b.sum(sums)
}

// cutoff rounds down to a whole stored value, as pprof does.
func (b *graphBuilder) cutoff(fraction float64) float64 {
	return b.sides[0].scale(int64(b.whole / b.sides[0].scale(1) * fraction))
}

func (b *graphBuilder) dropCheapNodes() {
	all, cutoff := len(b.nodes), b.cutoff(b.q.NodeFraction)
	b.nodes = slices.DeleteFunc(b.nodes, func(id uint32) bool { return b.sum(b.cum[id]).Size() < cutoff })
	b.DroppedNodes = all - len(b.nodes)
	b.trimmed = b.DroppedNodes > 0
}

func (b *graphBuilder) limitNodes() {
	b.nodes, b.Omitted = limit(b.nodes, b.q.Limit)
	b.trimmed = b.trimmed || b.Omitted > 0
}

const byInterest = "interest"

// sortNodes breaks ties by name, as pprof does.
func (b *graphBuilder) sortNodes(order string) {
	scores, names := make([]float64, len(b.keys)), make([]string, len(b.keys))
	if order == byInterest {
		scores = b.interest()
	}
	for _, id := range b.nodes {
		names[id] = b.keys[id].String()
		if order == "cum" {
			scores[id] = b.sum(b.cum[id]).Change()
		} else if order != byInterest {
			scores[id] = b.sum(b.flat[id]).Change()
		}
	}
	slices.SortFunc(b.nodes, func(x, y uint32) int {
		if order := cmp.Compare(math.Abs(scores[y]), math.Abs(scores[x])); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(names[x], names[y]), compareAmounts(b.sum(b.cum[x]), b.sum(b.cum[y])))
	})
}

func (b *graphBuilder) finish() *Graph {
	positions := slices.Repeat([]int{NoNode}, len(b.keys))
	b.Nodes = make([]Node, len(b.nodes))
	for i, id := range b.nodes {
		positions[id] = i
		b.Nodes[i] = Node{b.keys[id], costOf(b.shown(b.flat[id]), b.shown(b.cum[id])), b.owner(id), []Call{}, []Call{}}
	}
	for _, e := range b.edges {
		from, to, amount := positions[e.from], positions[e.to], b.sum(e.weight)
		if from != NoNode {
			b.Nodes[from].Callees = append(b.Nodes[from].Callees, Call{b.keys[e.to], amount, to, !e.called, e.indirect})
		}
		if to != NoNode {
			b.Nodes[to].Callers = append(b.Nodes[to].Callers, Call{b.keys[e.from], amount, from, !e.called, e.indirect})
		}
	}
	for _, node := range b.Nodes {
		slices.SortFunc(node.Callers, compareCalls)
		slices.SortFunc(node.Callees, compareCalls)
	}
	b.Summary = b.summary()
	if b.q.Mean {
		b.Total = b.meanTotal()
	}
	return &b.Graph
}

func (b *graphBuilder) meanTotal() float64 {
	var count int64
	for _, value := range b.counted.Values[0] {
		count += value
	}
	return math.Trunc(b.Total / float64(cmp.Or(count, 1)))
}

func compareCalls(a, b Call) int {
	if order := compareAmounts(a.Amount, b.Amount); order != 0 {
		return order
	}
	return cmp.Compare(a.String(), b.String())
}

// HotPath returns the nodes from where most cost enters, always along the heaviest call.
// With a base it follows the greatest change.
func (g *Graph) HotPath() []int {
	start, most := NoNode, 0.0
	for i, node := range g.Nodes {
		// What no caller accounts for enters the graph here.
		entering := node.Whole().Change()
		for _, call := range node.Callers {
			if call.Node != i && call.Node != NoNode {
				entering -= call.Change()
			}
		}
		// In a cycle the callers add up to more than the whole.
		if entering *= math.Copysign(1, node.Whole().Change()); entering > most {
			start, most = i, entering
		}
	}
	var path []int
	for at := start; at != NoNode; {
		path = append(path, at)
		node := g.Nodes[at]
		next := slices.IndexFunc(node.Callees, func(c Call) bool { return c.Node != NoNode && !slices.Contains(path, c.Node) })
		if at = NoNode; next >= 0 && compareAmounts(node.Callees[next].Amount, node.Self()) < 0 {
			at = node.Callees[next].Node
		}
	}
	return path
}
