package program

import (
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
)

// Snapshot is what it takes to make a model again, without the build.
type Snapshot struct {
	Sources map[string][]byte
	Listing *Listing
	Reasons map[string][]reason.Diagnostic
}

// Gather asks for the compiler's reasons about the user's code that is costly in a profile, and about all that its escapes lead through.
// The compiler is not at hand when a run is read.
func (m *Model) Gather(p *profile.Profile) {
	const leastShare = 0.01
	// Findings may choose any of the lines that share a directive's place.
	p = m.InGoFiles(p, false, func(line Place, _ string) bool {
		escapes, _ := m.Escapes([]profile.Call{{File: line.File, Line: line.Line}})
		for _, e := range escapes {
			e.trace()
		}
		return len(escapes) > 0
	})
	cpu, isHeap := p.CPUMetric(), p.HasAllocations()
	shares, done := map[string]float64{}, map[[2]profile.Call]bool{}
	var calls []profile.Call
	for s := 0; s < p.Len() && (cpu >= 0 || isHeap); s++ {
		calls = p.SourceCalls(calls, s)
		owner := slices.IndexFunc(calls, func(c profile.Call) bool { return m.Owns(c.File) })
		if owner < 0 {
			continue
		}
		frame := profile.PhysicalFrame(calls, owner)
		if !isHeap {
			shares[calls[owner].File] += float64(p.Values[cpu][s])
			shares[frame[len(frame)-1].File] += float64(p.Values[cpu][s])
		}
		allocates := isHeap || slices.ContainsFunc(calls[:owner], func(c profile.Call) bool { return strings.HasPrefix(c.Function, "runtime.mallocgc") })
		if key := [2]profile.Call{frame[0], frame[len(frame)-1]}; allocates && !done[key] {
			done[key] = true
			escapes, _ := m.Escapes(frame)
			for _, e := range escapes {
				e.trace()
			}
		}
	}
	for file, value := range shares {
		if m.Owns(file) && p.Metrics[cpu].Scale(int64(value)) >= leastShare*p.Total(cpu) {
			m.File(file).Reasons(0)
		}
	}
}

// Snapshot keeps the files that have been asked for, and the compiler's reasons likewise. It keeps all of the source of the
// user's packages among those, and of the user's own that they import. Of the rest it keeps the declarations that these need.
func (m *Model) Snapshot() Snapshot {
	m.unit("")
	whole := map[*Unit]bool{}
	for name, f := range m.files {
		if f.isRead && m.Owns(name) {
			whole[m.unit(name)] = true
			for _, id := range m.unit(name).Imports {
				if other := m.units[id]; other != nil && other.Own {
					whole[m.unit(other.Files[0])] = true
				}
			}
		}
	}
	n := &needs{model: m, packages: map[*Unit]declarations{}, kept: map[ast.Node]bool{}}
	for u := range whole {
		for _, name := range slices.Concat(u.Files, u.Unbuilt) {
			m.File(name)
		}
	}
	// A fault here costs some of the types, and never the run.
	_ = m.Guard(func() {
		defer m.guard.loading()()
		for u := range whole {
			for _, f := range m.load(u) {
				n.walk(u, declared{f.syntax, f})
			}
		}
		for key, p := range m.packages {
			if f, isLibrary := key.(*File); isLibrary && f.isRead && f.syntax != nil {
				n.walk(p.Unit, declared{f.syntax, f})
			}
		}
	})
	s := Snapshot{map[string][]byte{}, &Listing{Arch: m.listing.Arch, Declarations: map[string]string{}}, map[string][]reason.Diagnostic{}}
	for name, f := range m.files {
		if f.isRead && f.isWhole {
			s.Sources[name] = f.text
		} else if text := n.textOf(f); text != "" {
			s.Listing.Declarations[name] = text
		}
		if f.hasReasons {
			s.Reasons[name] = []reason.Diagnostic{}
			for _, line := range slices.Sorted(maps.Keys(f.reasons)) {
				s.Reasons[name] = append(s.Reasons[name], f.reasons[line]...)
			}
		}
	}
	for _, u := range m.listing.Units {
		kept := *u
		kept.Files = slices.DeleteFunc(slices.Clone(u.Files), func(name string) bool { return s.Sources[name] == nil && s.Listing.Declarations[name] == "" })
		if len(kept.Files) > 0 && (whole[u] || n.packages[u] != nil) {
			s.Listing.Units = append(s.Listing.Units, &kept)
		}
	}
	return s
}
