package profile

// Query is what a view is asked for, apart from how it is shown.
type Query struct {
	Metric string `json:"metric,omitempty"`
	Filter
	// By is "function", "line", "file", "package" or "address". For pprof's sake there are also
	// "filefunction" and "filepart", which names each function by its file alone.
	By string `json:"by,omitempty"`
	// Sort is "flat" or "cum".
	Sort string `json:"sort,omitempty"`
	// Limit is the most rows to give; 0 means all.
	Limit int `json:"limit,omitempty"`

	// NodeFraction and EdgeFraction leave out what costs less than that share.
	NodeFraction float64 `json:"node_fraction,omitempty"`
	EdgeFraction float64 `json:"edge_fraction,omitempty"`
	// DropNegative leaves out of a graph what a difference made cheaper.
	DropNegative bool `json:"drop_negative,omitempty"`
	// NoInlines charges inlined calls to their callers.
	NoInlines bool `json:"no_inlines,omitempty"`
	// Columns tells apart the positions on one line.
	Columns bool `json:"columns,omitempty"`
	// Relative takes shares of what the filters leave.
	Relative bool `json:"relative,omitempty"`
	// Mean divides a graph's costs by those of the first metric, which is a count.
	Mean bool `json:"mean,omitempty"`

	// CutShare, if set, stands in for Profile.CutShare of the metric, which many queries of one profile need work out only once.
	CutShare func() float64 `json:"-"`
}
