package evidence

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/program"
)

// reasons is the object that a variant's Evidence names.
type reasons struct {
	ByFile map[string][]reason.Diagnostic `json:"reasons"`
}

// Store keeps a snapshot with a variant. add stores content, and returns its hash.
func Store(snapshot program.Snapshot, v *run.Variant, add func(content []byte) (string, error)) (err error) {
	for file, content := range snapshot.Sources {
		if v.Sources[file], err = add(content); err != nil {
			return err
		}
	}
	for hash, object := range map[*string]any{&v.Evidence: reasons{snapshot.Reasons}, &v.Program: snapshot.Listing} {
		encoded, err := json.Marshal(object)
		if err == nil {
			*hash, err = add(encoded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Stored is evidence from a stored run.
type Stored struct {
	ctx     context.Context
	run     *store.Run
	variant *run.Variant
	reasons reasons
	listing *program.Listing
	// standIn returns a file that serves for its declarations.
	standIn func(file string) []byte
}

// Open returns the evidence of a variant. It is false for a run that was exported without its source.
func Open(ctx context.Context, r *store.Run, v *run.Variant) (*Stored, bool) {
	s := &Stored{ctx: ctx, run: r, variant: v}
	encoded, ok := r.Object(v.Evidence)
	return s, ok && json.Unmarshal(encoded, &s.reasons) == nil
}

// Source implements program.Evidence.
func (s *Stored) Source(file string) ([]byte, bool) {
	if content, ok := s.run.Object(s.variant.Sources[file]); ok {
		return content, true
	}
	s.Listing()
	return s.standIn(file), false
}

// Reasons implements program.Evidence.
func (s *Stored) Reasons(file string) ([]reason.Diagnostic, bool) {
	diagnostics, ok := s.reasons.ByFile[file]
	// An imported run is untrusted, and every place must have a position.
	if slices.ContainsFunc(diagnostics, func(d reason.Diagnostic) bool {
		return slices.ContainsFunc(d.Places(), func(place reason.Place) bool { return len(place) == 0 })
	}) {
		return nil, false
	}
	return diagnostics, ok
}

// Listing implements program.Evidence.
func (s *Stored) Listing() *program.Listing {
	if s.listing != nil {
		return s.listing
	}
	s.listing = &program.Listing{Arch: s.variant.GOARCH}
	s.standIn = func(file string) []byte { return []byte(s.listing.Declarations[file]) }
	if encoded, ok := s.run.Object(s.variant.Program); !ok || json.Unmarshal(encoded, s.listing) != nil {
		s.migrate()
	}
	return s.listing
}
