package probe

import (
	"encoding/json"
	"fmt"

	"github.com/hone/hone/internal/model/count"
)

// site is a count.Site before the run: the agent's probes that will fill it in.
type site struct {
	count.Site
	// id is its first probe. For a function or a call the result follows, and for a loop the passes and the collection.
	id       int
	operands []operand
	// exits count the jumps out of a loop.
	exits []int
	// isPartial is set if an operand that can vary is not watched.
	isPartial bool
	function  *site
}

type operand struct{ position, id int }

// seen is what the agent says of one probe.
type seen struct {
	ID    int
	Times int64
	count.Value
	count.Order
	Confirmed, Contradicted int64
}

// Read makes counts of the agent's report on so many operations.
func (s *Set) Read(report []byte, operations int64) (*count.Counts, error) {
	var said struct {
		Operations int64
		Probes     []seen
	}
	if err := json.Unmarshal(report, &said); err != nil {
		return nil, fmt.Errorf("the report of the probes is damaged: %w", err)
	}
	probes := map[int]seen{}
	for _, probe := range said.Probes {
		probes[probe.ID] = probe
	}
	ran := map[*site]bool{}
	for _, planned := range s.sites {
		ran[planned.function] = ran[planned.function] || probes[planned.id].Times > 0
	}
	counts := &count.Counts{Operations: float64(operations), MixesOperations: operations > 1 && said.Operations < operations}
	for _, planned := range s.sites {
		if ran[planned.function] || planned == planned.function {
			counts.Sites = append(counts.Sites, planned.filled(probes))
		}
	}
	return counts, nil
}

func (s *site) filled(probes map[int]seen) *count.Site {
	filled, own := s.Site, probes[s.id]
	filled.Times, filled.Order = own.Times, own.Order
	switch s.Kind {
	case count.Loop:
		filled.Passes, filled.Each = probes[s.id+1].Times, own.Size
		if collection := probes[s.id+2]; collection.Times > 0 {
			filled.Operands = []count.Value{collection.Value}
		}
		for _, exit := range s.exits {
			filled.Early += probes[exit].Times
		}
	case count.Function, count.Call:
		if filled.Result = probes[s.id+1].Value; !s.isPartial {
			filled.Inputs, filled.Confirmed, filled.Contradicted = own.Repeats, own.Confirmed, own.Contradicted
		}
		for _, o := range s.operands {
			if value := probes[o.id].Value; probes[o.id].Times > 0 {
				value.Position = o.position
				filled.Operands = append(filled.Operands, value)
			}
		}
	}
	return &filled
}
