//go:build !linux

package pages

// PreferHuge does nothing on this system.
func PreferHuge[T any]([]T, bool) {}
