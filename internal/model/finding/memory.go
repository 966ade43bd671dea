package finding

// Memory accounts for the whole size of a process.
type Memory struct{}
