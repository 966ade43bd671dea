// Package dep is a second package of the module, for chains that cross into one.
package dep

var Kept any

//go:noinline
func Keep(label string, p *int) { keepDeeper(p, label) }

//go:noinline
func keepDeeper(p *int, _ string) {
	Kept = p
}
