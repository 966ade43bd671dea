package edits

import (
	"strings"
	"testing"
)

func TestThinly(t *testing.T) {
	Checksum(strings.Repeat("qu", 11))
	a, b := &Node{id: 1}, &Node{id: 2}
	a.edges, b.edges = []*Node{b, a}, []*Node{a}
	Degree(a)
}
