// Ranks finds the clusters in a graph of links, many times over. It is slow on purpose:
// it keeps per-page state in maps, uses maps as tiny sets, and makes its working storage
// afresh on every pass. hone run shows each in turn.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
)

type page struct {
	id    int
	links []*page
}

// newWeb links each page to the next and to a few near it, so that clusters are small and paths are long.
func newWeb(size int) []*page {
	random := rand.New(rand.NewPCG(1, 2))
	pages := make([]*page, size)
	for id := range pages {
		pages[id] = &page{id: id}
	}
	for id, p := range pages {
		if id%200 != 199 && id+1 < size {
			p.links = append(p.links, pages[id+1])
		}
		if id%200 >= 3 && random.IntN(4) == 0 {
			p.links = append(p.links, pages[id-1-random.IntN(3)])
		}
	}
	return pages
}

// search is the state of Tarjan's algorithm for strongly connected components.
type search struct {
	order, low, cluster map[*page]int
	stack               []*page
	clusters            int
}

func (s *search) visit(p *page) {
	s.order[p] = len(s.order) + 1
	s.low[p] = s.order[p]
	s.stack = append(s.stack, p)
	for _, next := range p.links {
		if s.order[next] == 0 {
			s.visit(next)
			s.low[p] = min(s.low[p], s.low[next])
		} else if s.cluster[next] == 0 {
			s.low[p] = min(s.low[p], s.order[next])
		}
	}
	if s.low[p] != s.order[p] {
		return
	}
	s.clusters++
	for member := (*page)(nil); member != p; s.stack = s.stack[:len(s.stack)-1] {
		member = s.stack[len(s.stack)-1]
		s.cluster[member] = s.clusters
	}
}

// countBridges returns the number of clusters, and of pairs of clusters that a link joins.
func countBridges(pages []*page) (clusters, bridges int) {
	s := &search{order: map[*page]int{}, low: map[*page]int{}, cluster: map[*page]int{}}
	for _, p := range pages {
		if s.order[p] == 0 {
			s.visit(p)
		}
	}
	neighbours := make([]map[int]bool, s.clusters+1)
	for _, p := range pages {
		from := s.cluster[p]
		for _, next := range p.links {
			if to := s.cluster[next]; to != from {
				if neighbours[from] == nil {
					neighbours[from] = map[int]bool{}
				}
				neighbours[from][to] = true
			}
		}
	}
	for _, set := range neighbours {
		bridges += len(set)
	}
	return s.clusters, bridges
}

func main() {
	size := flag.Int("pages", 50_000, "the number of pages")
	passes := flag.Int("passes", 60, "how often to search them")
	flag.Parse()
	pages := newWeb(*size)
	var clusters, bridges int
	for range *passes {
		clusters, bridges = countBridges(pages)
	}
	fmt.Println(clusters, "clusters,", bridges, "bridges")
}
