//go:build !other

package types

import "bytes"

type (
	entry  struct{ node uint64 }
	chosen = small
	sink   = bytes.Buffer
)

func (j *journal) Write(p []byte) (int, error) { return len(p), nil }
