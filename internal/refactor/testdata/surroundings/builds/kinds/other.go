//go:build other

package kinds

func (Kind) String() string { return "kind" }
