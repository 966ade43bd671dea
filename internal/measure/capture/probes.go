package capture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/measure/probe"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/toolchain"
)

// PlaceProbes returns probes for the hot code of some targets, and a go command that builds with them. That is nil if there is no such code.
func (r *Recording) PlaceProbes(compiler *toolchain.Compiler, targets ...*run.Target) (probes *probe.Set, probed *toolchain.Go, err error) {
	model := r.models[r.variant]
	probes = probe.NewSet(model)
	fault := model.Guard(func() {
		var subject []string
		for _, target := range targets {
			subject = append(subject, target.File, target.Package, target.Name)
			for _, artifact := range target.Profiles {
				if artifact.Kind == run.ProfileCPU {
					probes.Cover(model.InGoFiles(r.profiles[artifact.File], false, func(program.Place, string) bool { return false }))
				}
			}
		}
		probes.Settle(strings.Join(subject, "\n"))
		probed, err = probes.Place(compiler)
	})
	if fault != nil {
		return nil, nil, fault
	}
	return probes, probed, err
}

// NoCounts is the warning for a target whose counting failed.
func NoCounts(cause error) string {
	const mostLines = 3
	lines := strings.SplitN(strings.TrimSpace(cause.Error()), "\n", mostLines+1)
	return fmt.Sprintf("hone could not count what the hot code does, so some causes will be missed. The other figures stand. The reason: %s",
		strings.Join(lines[:min(len(lines), mostLines)], " "))
}

// Calls reports whether a function is in a target's profiles, or one that it declares.
func (r *Recording) Calls(target *run.Target, function string) bool {
	return slices.ContainsFunc(target.Profiles, func(artifact run.Artifact) bool {
		return slices.ContainsFunc(r.profiles[artifact.File].Functions, func(f profile.Function) bool { return strings.HasPrefix(f.Name, function) })
	})
}
