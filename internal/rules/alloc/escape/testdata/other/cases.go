// Package other has a file with the same name as one in the package above. The compiler
// logs generic code under the package that uses it, by the file's base name.
package other

//go:noinline
func Box[T any](v T) *T { // want escape allocs=1 "Box returns it"
	return &v
}
