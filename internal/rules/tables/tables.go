// Package tables holds what the rules about maps share: how Go lays them out. Each rule is in a folder below it.
package tables

import "math"

// A map's table has a power of two of slots, from Smallest up to Largest, and is at most 7/8 full. Then it splits in two.
const (
	Smallest = 8
	Largest  = 1024
)

// Slots returns how many slots a table of this many bytes has. Each has a control byte.
func Slots(size, slotSize int64) float64 {
	return math.Exp2(math.Round(math.Log2(float64(size) / float64(slotSize+1))))
}
