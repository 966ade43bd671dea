//go:build !other
// +build !other

package types

type legacy = uint64
