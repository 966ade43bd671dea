package profile

// Query is what a view is asked for, apart from how it is shown.
type Query struct {
	Metric string `json:"metric,omitempty"`
	Filter
	// By is "function", "line", "file" or "package".
	By string `json:"by,omitempty"`
	// Sort is "flat" or "cum".
	Sort string `json:"sort,omitempty"`
	// Limit is the most rows to give; 0 means all.
	Limit int `json:"limit,omitempty"`
}
