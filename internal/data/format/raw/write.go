// Package raw reads and writes the text that pprof -raw prints.
package raw

import (
	reference "github.com/google/pprof/profile"

	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
)

// Text prints through pprof's own package, which defines the layout that scripts parse.
func Text(p *profile.Profile) (string, error) {
	parsed, err := reference.ParseUncompressed(pprof.Encode(p))
	if err != nil {
		return "", err
	}
	return parsed.String(), nil
}
