// Package count holds what probes saw of hot code: how often it ran, and summaries of its values. docs/counts.md gives the method.
package count

import "cmp"

// Counts are those of one target.
type Counts struct {
	// Operations is how many operations or requests they cover. It is 1 for a program.
	Operations float64 `json:"operations"`
	// MixesOperations is set if hone could not see where one operation ends, so that a repeat may be the benchmark's own.
	MixesOperations bool    `json:"mixes_operations,omitempty"`
	Sites           []*Site `json:"sites"`

	index map[Place]*Site
}

// Kind is the sort of code that a probe watches.
type Kind string

// The kinds. A Block is the start of a branch or a body, or a statement that a jump may skip. A Call may also be a conversion.
const (
	Function Kind = "function"
	Block    Kind = "block"
	Loop     Kind = "loop"
	Call     Kind = "call"
)

// Place tells a site from all others.
type Place struct {
	Kind   Kind   `json:"kind"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Site is what one probe saw.
type Site struct {
	Place
	LastLine int `json:"last_line"`
	// Times is how often it was called, entered or reached.
	Times int64 `json:"times"`
	// IsBranch is set for a block that a condition guards.
	IsBranch bool `json:"branch,omitempty"`

	// Passes is the total of a loop, Each its passes by entry, and Early how many entries ended in a jump out of it.
	Passes int64  `json:"passes,omitempty"`
	Each   Series `json:"each,omitzero"`
	Early  int64  `json:"early,omitempty"`
	// Order is that of the elements which a search compared.
	Order Order `json:"order,omitzero"`

	// Operands are the receiver and the arguments or parameters, as far as they could be watched. For a loop it is the collection.
	Operands []Value `json:"operands,omitempty"`
	Result   Value   `json:"result,omitzero"`
	// Inputs is for all operands together. It is empty if one that can vary was not watched.
	Inputs Repeats `json:"inputs,omitzero"`
	// Confirmed and Contradicted count the repeated inputs that gave the same first result as before, and another.
	Confirmed    int64 `json:"confirmed,omitempty"`
	Contradicted int64 `json:"contradicted,omitempty"`
}

// Receiver is the Position of a method's receiver.
const Receiver = -1

// Value summarises what an expression held. It keeps no value.
type Value struct {
	Position int     `json:"position,omitempty"`
	Measure  Measure `json:"measure,omitempty"`
	Size     Series  `json:"size,omitzero"`
	Repeats
	// Among those examined: texts and numbers that were all ASCII; numbers with a fraction; and texts or lists that began as the one before did, or pointers and maps that were the same.
	ASCII     int64 `json:"ascii,omitempty"`
	Fractions int64 `json:"fractions,omitempty"`
	SameStart int64 `json:"same_start,omitempty"`
	// Unchanged is how often it was equal to the one before, even in another operation.
	Unchanged int64 `json:"unchanged,omitempty"`
	// Returned is how often the call's result was equal to it.
	Returned int64 `json:"returned,omitempty"`
}

// Measure says what the Size of a value is.
type Measure string

// The measures. Text is a string or bytes, and a List any other slice; their size is their length, as is a Map's.
// The size of a Number is itself, but a range past ±65,536 is widened to powers of two. Bits is for math/big.
const (
	Text   Measure = "text"
	List   Measure = "list"
	Map    Measure = "map"
	Number Measure = "number"
	Bits   Measure = "bits"
)

// Repeats says how often something was the same as earlier in one pass of the benchmark's own loops.
type Repeats struct {
	Examined int64 `json:"examined,omitempty"`
	Distinct int64 `json:"distinct,omitempty"`
	// IsShallow is set if they lead to memory that was not compared.
	IsShallow bool `json:"shallow,omitempty"`
}

// Each is how many times a distinct value came, on average.
func (r Repeats) Each() float64 { return float64(r.Examined) / float64(max(r.Distinct, 1)) }

// Share is the part that repeated an earlier value. It stops short of what would be rounded to all.
func (r Repeats) Share() float64 { return min(1-1/max(r.Each(), 1), 0.99) }

// Series summarises numbers. Steps counts those that followed another in one operation, of which some rose and some fell.
type Series struct {
	N     int64 `json:"n"`
	Sum   int64 `json:"sum,omitempty"`
	Min   int64 `json:"min,omitempty"`
	Max   int64 `json:"max,omitempty"`
	Steps int64 `json:"steps,omitempty"`
	Rises int64 `json:"rises,omitempty"`
	Falls int64 `json:"falls,omitempty"`
}

// Mean is 0 for an empty series, and for a Number.
func (s Series) Mean() float64 { return float64(s.Sum) / float64(max(s.N, 1)) }

// Accumulates reports whether the numbers climb all along in small steps, so that their sum is like the square of their count.
func (s Series) Accumulates() bool { return s.runs(s.Rises, s.Falls) }

// Drains is the reverse of Accumulates.
func (s Series) Drains() bool { return s.runs(s.Falls, s.Rises) }

func (s Series) runs(with, against int64) bool {
	// Doubling reaches any size in fewer steps than this, and with a smaller sum.
	const leastSteps, part = 24, 8
	climbs := max(s.N-s.Steps, against, 1)
	return with/leastSteps >= climbs && s.Max >= 2*s.Min && part*with >= s.Steps && s.Sum/climbs >= part*s.Max
}

// Order counts the neighbours that were compared, and how many of them were out of ascending order.
type Order struct {
	Pairs     int64 `json:"pairs"`
	Descended int64 `json:"descended,omitempty"`
}

// IsAscending reports whether enough were seen, and all in order.
func (o Order) IsAscending() bool { return o.Pairs >= 15 && o.Descended == 0 }

// IsNearlyAscending allows for one list in many that was in no order.
func (o Order) IsNearlyAscending() bool { return o.Pairs >= 15 && 8*o.Descended <= o.Pairs }

// At returns the site at a place. Where there was no probe, it is empty.
func (c *Counts) At(place Place) *Site {
	if c != nil && c.index == nil {
		c.index = map[Place]*Site{}
		for _, site := range c.Sites {
			c.index[site.Place] = site
		}
	}
	if c == nil {
		return &Site{}
	}
	return cmp.Or(c.index[place], &Site{})
}

// PerOperation divides a count by the operations.
func (c *Counts) PerOperation(n int64) float64 {
	if c == nil {
		return 0
	}
	return float64(n) / c.Operations
}

// Exists reports whether there was a probe.
func (s *Site) Exists() bool { return s.Kind != "" }

// Operand returns the one at a position. If that was not watched, it is empty.
func (s *Site) Operand(position int) Value {
	for _, value := range s.Operands {
		if value.Position == position {
			return value
		}
	}
	return Value{Position: position}
}

// MeanPasses is how many passes a loop made for each entry.
func (s *Site) MeanPasses() float64 { return float64(s.Passes) / float64(max(s.Times, 1)) }
