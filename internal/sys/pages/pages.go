// Package pages backs large arrays with huge pages. Taking a fault for each small one can cost a decoder as much as
// decoding does, and reading such an array at random takes twice as long.
package pages

// Make is make, for an array that may be large.
func Make[T any](length, capacity int) []T {
	items := make([]T, length, capacity)
	PreferHuge(items, false)
	return items
}
