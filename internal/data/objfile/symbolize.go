package objfile

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sort"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// functionAt returns the index of the function that holds an address, or -1.
func (b *Binary) functionAt(pc uint64) int {
	functions := b.table.Funcs
	i := sort.Search(len(functions), func(i int) bool { return functions[i].End > pc })
	if i == len(functions) || pc < functions[i].Entry {
		return -1
	}
	return i
}

// mappings marks the mappings that are this binary: by build ID, else by name, else the first, which is the program.
func (b *Binary) mappings(p *profile.Profile) ([]bool, error) {
	for _, matches := range []func(profile.Mapping) bool{
		func(m profile.Mapping) bool { return b.buildID != "" && m.BuildID == b.buildID },
		func(m profile.Mapping) bool { return path.Base(m.File) == filepath.Base(b.Path) },
		func(m profile.Mapping) bool { return m.File == p.Mappings[0].File },
	} {
		own := make([]bool, len(p.Mappings))
		for i, m := range p.Mappings {
			if own[i] = matches(m); own[i] && m.BuildID != "" && b.buildID != "" && m.BuildID != b.buildID {
				return nil, fmt.Errorf("%s is not the binary that was profiled: its build ID is %s, and the profile's is %s", b.Path, b.buildID, m.BuildID)
			}
		}
		if slices.Contains(own, true) {
			return own, nil
		}
	}
	return nil, nil
}

// Symbolize names the locations that have only an address, or with force all that are in the binary.
func (b *Binary) Symbolize(p *profile.Profile, force bool) (*profile.Profile, error) {
	needsName := func(l int) bool { return p.Locations[l].Address != 0 && (force || len(p.Frames.Row(l)) == 0) }
	needed := false
	for l := range p.Locations {
		needed = needed || needsName(l)
	}
	if !needed {
		return p, nil
	}
	own, err := b.mappings(p)
	if err != nil {
		return nil, err
	}
	named := *p
	named.Functions, named.Mappings, named.Frames = slices.Clone(p.Functions), slices.Clone(p.Mappings), profile.Rows[profile.Frame]{}
	functions := map[profile.Function]uint32{}
	found := 0
	for l, location := range p.Locations {
		pc := b.unmapped(p, location)
		holder := b.functionAt(pc)
		if !needsName(l) || holder < 0 || location.Mapping != profile.NoMapping && !own[location.Mapping] {
			named.Frames.Add(p.Frames.Row(l)...)
			continue
		}
		found++
		for _, c := range b.table.calls(holder, pc) {
			if _, ok := functions[c.Function]; !ok {
				functions[c.Function], named.Functions = uint32(len(named.Functions)), append(named.Functions, c.Function)
			}
			named.Frames.Items = append(named.Frames.Items, profile.Frame{Function: functions[c.Function], Line: int32(c.line)})
		}
		named.Frames.Add()
		if location.Mapping != profile.NoMapping {
			m := &named.Mappings[location.Mapping]
			m.HasFunctions, m.HasFilenames, m.HasLineNumbers, m.HasInlineFrames = true, true, true, b.table.inlineTrees != nil
		}
	}
	switch {
	case found == 0 && len(p.Functions) == 0:
		return nil, fmt.Errorf("%s is not the binary that was profiled: none of the profile's addresses is in it", b.Path)
	case found > 0 && b.table.inlineTrees == nil:
		named.Warnings = append(slices.Clip(p.Warnings), b.Path+" is stripped, so inlined calls count as the function that holds them")
	}
	named.Stacks = profile.Rows[uint32]{Items: slices.Clone(p.Stacks.Items), Ends: slices.Clone(p.Stacks.Ends)}
	return &named, named.Prune()
}

// smallestPage is what any system shifts a binary by a multiple of.
const smallestPage = 4096

// Locate returns where a named location is in the binary. It is false if the binary has other
// code there, as it does if it is another build.
//
// A profile need not say where the binary was loaded. The shift is a whole number of pages,
// though, which with the function's name and the line leaves one address.
func (b *Binary) Locate(p *profile.Profile, location int) (pc uint64, ok bool) {
	frames, l := p.Frames.Row(location), p.Locations[location]
	if len(frames) == 0 || l.Address == 0 {
		return 0, false
	}
	if l.Mapping != profile.NoMapping {
		if id := p.Mappings[l.Mapping].BuildID; id != "" && b.buildID != "" && id != b.buildID {
			return 0, false
		}
	}
	name := symbol.Short(p.Functions[frames[len(frames)-1].Function].Name)
	agrees := func(pc uint64) bool {
		holder := b.functionAt(pc)
		if holder < 0 {
			return false
		}
		calls := b.table.calls(holder, pc)
		return slices.ContainsFunc(calls, func(c call) bool { return c.line == int(frames[0].Line) }) &&
			slices.ContainsFunc(calls, func(c call) bool { return symbol.Short(c.Name) == name })
	}
	if pc = b.unmapped(p, l); agrees(pc) || b.fixed {
		return pc, agrees(pc)
	}
	for _, i := range b.named()[name] {
		function := b.table.Funcs[i]
		for pc = function.Entry + (l.Address-function.Entry)%smallestPage; pc < function.End; pc += smallestPage {
			if agrees(pc) {
				return pc, true
			}
		}
	}
	return 0, false
}

// named indexes the functions by short name; a generic one has an entry for each shape.
func (b *Binary) named() map[string][]int {
	if b.byName == nil {
		b.byName = map[string][]int{}
		for i, function := range b.table.Funcs {
			name := symbol.Short(function.Name)
			b.byName[name] = append(b.byName[name], i)
		}
	}
	return b.byName
}

// WithEachLinesFile mends a profile that Go wrote, which has one file for each function. Line directives can spread a function over several.
func (b *Binary) WithEachLinesFile(p *profile.Profile) *profile.Profile {
	mended := make([][]profile.Position, len(p.Locations))
	for l := range p.Locations {
		pc, ok := b.Locate(p, l)
		if !ok {
			continue
		}
		calls := b.table.calls(b.functionAt(pc), pc)
		mended[l] = p.Positions(uint32(l))
		for i, at := range mended[l] {
			if same := slices.IndexFunc(calls, func(c call) bool { return c.is(at) }); same >= 0 {
				mended[l][i].File = calls[same].File
			}
		}
	}
	return p.Relocated(func(s, depth int) []profile.Position { return mended[p.Stacks.Row(s)[depth]] })
}
