package finding

// Memory accounts for the whole size of a process at its peak. Its parts add up to Peak.
type Memory struct {
	Peak float64 `json:"peak_bytes"`
	// Live is the heap that was in use, and Garbage that which awaited collection. Before the first collection, all counts as Live.
	Live    float64 `json:"live_heap_bytes"`
	Garbage float64 `json:"garbage_bytes"`
	// Freed is heap that was free, but not returned to the system.
	Freed   float64 `json:"freed_bytes"`
	Stacks  float64 `json:"stacks_bytes"`
	Runtime float64 `json:"runtime_bytes"`
	// Binary is the executable's code and variables, and Outside what Go's runtime does not manage, of which Files is mapped from files.
	// They are nil where the system does not say.
	Binary  *float64 `json:"binary_bytes"`
	Outside *float64 `json:"outside_go_bytes"`
	Files   *float64 `json:"mapped_files_bytes"`
	// Unseen is the rest: what came and went between two looks, or what the system does not say.
	Unseen float64 `json:"unseen_bytes"`

	// IsCollected is false if no collection had yet told garbage from what is live.
	IsCollected bool `json:"collected"`
	// Verdict is set if something other than the live heap is the large part, and says what to do about that.
	Verdict string `json:"verdict,omitempty"`
}
