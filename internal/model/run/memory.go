package run

// ProfileHeld is the kind of profile whose stacks are paths of references.
const ProfileHeld = "held"

// Dump is about the heap dump that such a profile was made from.
type Dump struct {
	// Live is the runtime's own figure for the live heap, from the collection just before.
	Live    int64 `json:"live_bytes"`
	PauseNS int64 `json:"pause_ns"`
}

// Memory is one look at a process's size, in bytes.
type Memory struct {
	// Objects, live or not, Idle room, goroutines' Stacks and the Runtime's own records are what Go has from the system.
	// Pages that were never written count here, though they take no memory.
	Objects int64 `json:"objects"`
	Idle    int64 `json:"idle"`
	Stacks  int64 `json:"stacks"`
	Runtime int64 `json:"runtime"`
	// GOGC is negative if it is off, and Limit is GOMEMLIMIT.
	GOGC  int64 `json:"gogc"`
	Limit int64 `json:"limit"`

	// Live is what the last of the Collections so far left. Of the bytes that were Allocated before it, so many were Kept.
	Collections int64 `json:"collections"`
	Live        int64 `json:"live"`
	Allocated   int64 `json:"allocated"`
	Kept        int64 `json:"kept"`
	// Largest is the largest heap that a collection met since the look before, and LargestLive its live part.
	Largest     int64 `json:"largest"`
	LargestLive int64 `json:"largest_live"`

	// Resident is what the system has in memory, or zeros where it does not say. Heap includes the stacks.
	Resident struct {
		Heap   int64 `json:"heap"`
		Binary int64 `json:"binary"`
		Files  int64 `json:"files"`
		Other  int64 `json:"other"`
	} `json:"resident"`
}

// Mapped is all that Go has from the system.
func (m *Memory) Mapped() int64 { return m.Objects + m.Idle + m.Stacks + m.Runtime }

// LiveNow estimates the live heap between collections: what is new is taken to live as what came before it did.
func (m *Memory) LiveNow() float64 {
	kept := 1.0
	if m.Allocated > 0 {
		kept = min(float64(m.Kept)/float64(m.Allocated), 1)
	}
	return float64(min(m.Live, m.Objects)) + kept*float64(max(m.Objects-m.Live, 0))
}
