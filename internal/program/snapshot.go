package program

import (
	"bytes"
	"go/ast"
	"go/build/constraint"
	"go/token"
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
	seen := map[*Unit]bool{}
	var need func(u *Unit, withBodies bool)
	need = func(u *Unit, withBodies bool) {
		if had, ok := seen[u]; u == nil || ok && (had || !withBodies) {
			return
		}
		seen[u] = withBodies
		needed := m.neededBy(u, m.load(u))
		for path, id := range u.Imports {
			if withBodies || needed[path] {
				need(m.units[id], false)
			}
		}
	}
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
	for u := range whole {
		for _, name := range slices.Concat(u.Files, u.Unbuilt) {
			m.File(name)
		}
		need(u, true)
	}
	for u := range m.packages {
		need(u, true)
	}
	m.unit("")
	s := Snapshot{map[string][]byte{}, &Listing{Arch: m.listing.Arch, Declarations: map[string]string{}}, map[string][]reason.Diagnostic{}}
	for _, u := range m.listing.Units {
		if _, ok := seen[u]; ok || u.Own {
			s.Listing.Units = append(s.Listing.Units, u)
		}
	}
	for name, f := range m.files {
		if f.isRead && f.isWhole {
			s.Sources[name] = f.text
		}
		// Also for a file that is kept whole, so that runs of the same build share one listing.
		if u := m.unitOf[name]; f.syntax != nil && u != nil && (!u.Own || !f.isRead) {
			s.Listing.Declarations[name] = f.declarations()
		}
		if f.hasReasons {
			s.Reasons[name] = []reason.Diagnostic{}
			for _, line := range slices.Sorted(maps.Keys(f.reasons)) {
				s.Reasons[name] = append(s.Reasons[name], f.reasons[line]...)
			}
		}
	}
	return s
}

// omitted returns the part of a node that no declaration's type depends on: the inside of a body or of a literal.
func omitted(node ast.Node) (from, to token.Pos) {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.Lbrace + 1, node.Rbrace
	case *ast.CompositeLit:
		// The elements of [...]T decide its length, and a literal's type may name an import.
		if array, ok := node.Type.(*ast.ArrayType); ok {
			if _, isCounted := array.Len.(*ast.Ellipsis); isCounted {
				break
			}
		}
		if _, isLocal := node.Type.(*ast.Ident); isLocal {
			return node.Lbrace + 1, node.Rbrace
		}
	case *ast.Comment:
		if !constraint.IsGoBuild(node.Text) {
			return node.Pos(), node.End()
		}
	}
	return token.NoPos, token.NoPos
}

// declarations returns the file without what is omitted. Every declaration stays on its line.
func (f *File) declarations() string {
	var cuts [][2]token.Pos
	note := func(node ast.Node) bool {
		from, to := omitted(node)
		if from.IsValid() && from <= to {
			cuts = append(cuts, [2]token.Pos{from, to})
		}
		return !from.IsValid()
	}
	ast.Inspect(f.syntax, note)
	for _, group := range f.syntax.Comments {
		ast.Inspect(group, note)
	}
	slices.SortFunc(cuts, func(a, b [2]token.Pos) int { return int(a[0] - b[0]) })
	var text strings.Builder
	done := 0
	for _, cut := range cuts {
		if from, to := f.Offset(cut[0]), f.Offset(cut[1]); from >= done {
			text.Write(f.text[done:from])
			text.WriteString(strings.Repeat("\n", bytes.Count(f.text[from:to], []byte("\n"))))
			done = to
		}
	}
	return text.String() + string(f.text[done:])
}
