package capture

import (
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/program"
)

// placeDirectives stores a target's profiles again, with the right path for each line under a line directive.
func (r *Recording) placeDirectives(model *program.Model, target *run.Target) error {
	graph := r.graphs[target.Variant]
	if graph == nil || !model.HasDirectives() {
		return nil
	}
	for _, artifact := range target.StoredProfiles() {
		p := r.profiles[artifact.File]
		if binary := r.binary(target); binary != nil {
			p = binary.WithEachLinesFile(p).WithFiles(graph.Resolve)
		}
		r.profiles[artifact.File] = model.WithDirectivePaths(p)
		if err := r.WriteProfile(artifact.File, r.profiles[artifact.File]); err != nil {
			return err
		}
	}
	return nil
}
