package capture

import (
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/run"
)

// binary returns the executable that a target ran. It is nil if there is none, or none that hone can read.
func (r *Recording) binary(target *run.Target) *objfile.Binary {
	hash := r.Run.Variants[target.Variant].Binaries[target.Package]
	if hash != r.opened.hash {
		r.opened.hash = hash
		r.opened.binary, _ = objfile.Open(r.BinaryPath(hash))
	}
	return r.opened.binary
}

// addStalls stores a second copy of a CPU profile, with the samples on the instructions that took the time.
func (r *Recording) addStalls(target *run.Target, artifact *run.Artifact) error {
	artifact.Stalls = ""
	// An emulator takes a signal between its own blocks of code.
	if artifact.Kind != run.ProfileCPU || r.Run.Variants[target.Variant].Emulator != "" || r.binary(target) == nil {
		return nil
	}
	p := r.profiles[artifact.File]
	moved := r.binary(target).AtStalls(p)
	if moved == p {
		return nil
	}
	if graph := r.graphs[target.Variant]; graph != nil {
		moved = moved.WithFiles(graph.Resolve)
	}
	artifact.Stalls = "stalls-" + artifact.File
	r.profiles[artifact.Stalls] = moved
	return r.WriteProfile(artifact.Stalls, moved)
}
