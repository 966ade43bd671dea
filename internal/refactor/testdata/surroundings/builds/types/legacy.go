// +build !other

package types

type legacy = uint64
