//go:build other

package types

import "io"

type (
	entry  struct{ node int32 }
	chosen = large
	legacy = int32
	sink   struct{ io.Writer }
)

func (j *journal) Write(p []byte) (int, error) {
	j.kept = append(j.kept, p)
	return len(p), nil
}

func hex() {}

func clear([]byte) {}
