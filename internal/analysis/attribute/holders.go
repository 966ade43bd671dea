package attribute

// Holding is a path of references that keeps memory alive.
type Holding struct{}
