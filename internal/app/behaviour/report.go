package behaviour

// Report says how the changed functions fared.
type Report struct {
	Same      []Same       `json:"same"`
	Different []Difference `json:"different"`
	Skipped   []Skip       `json:"skipped"`
}

// Place is a line of the new code. File is relative to the module's root.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Path string `json:"-"`
}

// Subject is a function, or a package variable.
type Subject struct {
	Function string `json:"function"`
	Place
}

// Same is a function whose two versions agreed.
type Same struct {
	Subject
	// RealCalls are those of the Calls that the tests and benchmarks made just so. Panics are those that panicked on both sides.
	Calls     int `json:"calls"`
	RealCalls int `json:"real_calls"`
	Panics    int `json:"panics"`
	// Unreached are the changed lines that no call ran, in it and in the functions that were compared only through it.
	Unreached []Place `json:"unreached"`
	Note      string  `json:"note,omitempty"`
}

// Difference is the smallest input that was found on which two versions disagree.
type Difference struct {
	Subject
	// Input is the calls, as Go. What says which of their effects is Old in one version and New in the other.
	Input string `json:"input"`
	What  string `json:"what"`
	Old   string `json:"old"`
	New   string `json:"new"`
	// IsReal is set if the difference first showed on a call that a test or a benchmark made just so.
	IsReal bool `json:"real"`
	// Test is a file for the function's package, which passes on the old code and fails on the new.
	Test string `json:"test"`
}

// Skip is a changed function that was not compared.
type Skip struct {
	Subject
	Reason string `json:"reason"`
}

// Summary words a difference in one line.
func (d Difference) Summary() string {
	return "after " + d.Input + ", " + d.What + " was " + d.Old + ", and is now " + d.New
}
