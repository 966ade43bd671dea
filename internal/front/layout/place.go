package layout

import "math"

// place gives each vertex its x, and returns the width of the whole.
//
// Each layer in turn moves as near to its neighbours as its order allows. Edges start as
// springs, which settle quickly. They then pull the harder the straighter they are, which
// makes heavy edges upright rather than all edges a little slanted.
func place(layers [][]*vertex) float64 {
	const sweeps, loosest, tightest = 120, 2000, 0.5
	var pools []pool
	for sweep := range sweeps {
		slack := loosest * math.Pow(tightest/loosest, float64(sweep)/(sweeps-1))
		for i := range layers {
			if sweep%2 == 1 {
				i = len(layers) - 1 - i
			}
			pools = settle(layers[i], slack, pools[:0])
		}
	}
	left, right := math.Inf(1), math.Inf(-1)
	for _, layer := range layers {
		for _, v := range layer {
			left, right = min(left, v.x-v.left), max(right, v.x+v.right)
		}
	}
	for _, layer := range layers {
		for _, v := range layer {
			v.x -= left
		}
	}
	return right - left
}

// pool is neighbours in a layer that press against each other, and so move as one.
type pool struct {
	count          int
	moment, weight float64
}

// settle is isotonic regression: the least squares placing that keeps the order and the gaps.
func settle(layer []*vertex, slack float64, pools []pool) []pool {
	offset := 0.0
	for i, v := range layer {
		if i > 0 {
			offset += distance(layer[i-1], v)
		}
		// A slight pull to the middle keeps the picture together, and places what has no edges.
		const gravity = 0.05
		p := pool{count: 1, weight: gravity / (math.Abs(v.x) + slack)}
		for _, links := range v.links {
			for _, l := range links {
				pull := l.weight / (math.Abs(l.to.x-v.x) + slack)
				if !v.isBox && !l.to.isBox {
					pull *= 2
				}
				p.moment, p.weight = p.moment+pull*l.to.x, p.weight+pull
			}
		}
		p.moment, v.x = p.moment-p.weight*offset, offset
		for len(pools) > 0 {
			last := pools[len(pools)-1]
			if last.moment/last.weight <= p.moment/p.weight {
				break
			}
			p, pools = pool{p.count + last.count, p.moment + last.moment, p.weight + last.weight}, pools[:len(pools)-1]
		}
		pools = append(pools, p)
	}
	for _, p := range pools {
		for _, v := range layer[:p.count] {
			v.x += p.moment / p.weight
		}
		layer = layer[p.count:]
	}
	return pools
}

// straighten turns an edge's many small steps into as few upright runs as its neighbours leave room for.
func straighten(chain []*vertex, layers [][]*vertex, width float64) {
	last := len(chain) - 1
	for start, end := 1, 1; start < last; start = end {
		low, high := math.Inf(-1), math.Inf(1)
		for ; end < last; end++ {
			v, layer := chain[end], layers[chain[end].layer]
			from, to := v.left, width-v.right
			if v.position > 0 {
				from = layer[v.position-1].x + distance(layer[v.position-1], v)
			}
			if v.position+1 < len(layer) {
				to = layer[v.position+1].x - distance(v, layer[v.position+1])
			}
			if end > start && max(low, from) > min(high, to) {
				break
			}
			low, high = max(low, from), min(high, to)
		}
		// The run lines up with what it leaves or what it enters, whichever is nearer.
		x := min(max(chain[start-1].x, low), high)
		if other := min(max(chain[end].x, low), high); end == last && math.Abs(other-chain[end].x) < math.Abs(x-chain[start-1].x) {
			x = other
		}
		for _, v := range chain[start:end] {
			v.x = x
		}
	}
}

// distance is the least that two neighbours may be apart.
func distance(left, right *vertex) float64 {
	if left.isBox || right.isBox {
		return left.right + boxGap + right.left
	}
	return left.right + lineGap + right.left
}
