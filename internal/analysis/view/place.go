package view

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/sys/source"
)

// Place is a function, file or package. The other fields are set by the groupings that need them.
type Place struct {
	Name    string `json:"name"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Address uint64 `json:"address,omitempty"`
	// StartLine tells apart the functions of one file.
	StartLine int32 `json:"start_line,omitempty"`
}

// String spells a place in full, as pprof does.
func (p Place) String() string {
	text := p.Name
	if p.Address != 0 {
		text = fmt.Sprintf("%016x %s", p.Address, text)
	}
	if p.File != "" || p.Line != 0 {
		text += " " + p.File
	}
	if p.Line != 0 {
		text += ":" + strconv.Itoa(p.Line)
	}
	if p.Line != 0 && p.Column != 0 {
		text += ":" + strconv.Itoa(p.Column)
	}
	return text
}

// ID is a short name for a place that is the same in every profile.
func (p Place) ID() string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(p.String()))), 36)
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.StartLine, b.StartLine))
}

func byLine(f *profile.Function, at profile.Frame) Place {
	return Place{Name: f.Name, File: f.File, Line: int(at.Line)}
}

var places = map[string]func(*profile.Function, profile.Frame) Place{
	"function":     func(f *profile.Function, _ profile.Frame) Place { return Place{Name: f.Name} },
	"line":         byLine,
	"address":      byLine,
	"filefunction": func(f *profile.Function, _ profile.Frame) Place { return Place{Name: f.Name, File: f.File} },
	"file":         func(f *profile.Function, _ profile.Frame) Place { return Place{Name: f.File} },
	"filepart":     func(f *profile.Function, _ profile.Frame) Place { return Place{Name: f.File, StartLine: f.StartLine} },
	"package": func(f *profile.Function, _ profile.Frame) Place {
		if pkg := symbol.Package(f.Name); pkg != "" || !symbol.IsRuntime(f.Name) {
			return Place{Name: pkg}
		}
		return Place{Name: "runtime"}
	},
}

// placesBy returns the grouping that a query asks for. Every frame belongs to some place.
func placesBy(q profile.Query) (func(*selection) grouping[Place], error) {
	placeOf, ok := places[cmp.Or(q.By, "function")]
	if !ok {
		return nil, fmt.Errorf("--by takes function, line, file or package, not %q", q.By)
	}
	return func(s *selection) grouping[Place] {
		return func(location int, function *profile.Function, frame profile.Frame) (Place, bool) {
			var place Place
			if function != nil {
				place = placeOf(function, frame)
			}
			if place.Name == "" {
				place.Name = s.Unsymbolized(location)
			}
			if q.Columns && place.Line != 0 {
				place.Column = int(frame.Column)
			}
			if q.By == "address" {
				place.Address = s.Locations[location].Address
			}
			return place, true
		}
	}, nil
}

// Owner says whose code a place is.
type Owner string

// The owners.
const (
	OwnerUser     Owner = "user"
	OwnerLibrary  Owner = "library"
	OwnerStandard Owner = "standard"
	OwnerRuntime  Owner = "runtime"
)

// placed is the sides of a view, with their frames numbered by place.
type placed struct {
	sides
	*index[Place]
	// groups has the places of each location, for each side.
	groups []*profile.Rows[uint32]
	// examples has a frame of each place, to tell its owner by.
	examples []example
}

type example struct {
	side     *selection
	location int
	function *profile.Function
}

// place prepares the profiles, and numbers their frames.
func place(p, base *profile.Profile, q profile.Query) (*placed, func() Summary, error) {
	byPlace, err := placesBy(q)
	if err != nil {
		return nil, nil, err
	}
	return placeBy(byPlace, p, base, q)
}

func placeBy(byPlace func(*selection) grouping[Place], p, base *profile.Profile, q profile.Query) (*placed, func() Summary, error) {
	main, before, summary, err := prepare(p, base, q)
	if err != nil {
		return nil, nil, err
	}
	x := &placed{sides: sidesOf(main, before), index: newIndex[Place]()}
	for _, side := range x.sides {
		groups := x.group(side.Profile, byPlace(side))
		x.groups = append(x.groups, groups)
		x.examples = append(x.examples, make([]example, len(x.keys)-len(x.examples))...)
		for l := range side.Locations {
			frames := side.Frames.Row(l)
			for i, id := range groups.Row(l) {
				if x.examples[id].side != nil {
					continue
				}
				if x.examples[id] = (example{side: side, location: l}); i < len(frames) {
					x.examples[id].function = &side.Functions[frames[i].Function]
				}
			}
		}
	}
	return x, summary, nil
}

// sums adds up the flat and cumulative cost of every place.
func (x *placed) sums() (flat, cum []pair) {
	flat, cum = make([]pair, len(x.keys)), make([]pair, len(x.keys))
	for i, side := range x.sides {
		for id, sum := range accumulate(side, x.groups[i], len(x.keys)) {
			flat[id][i], cum[id][i] = sum.flat, sum.cum
		}
	}
	return flat, cum
}

// owner needs no source: a path tells a dependency, and a mapping a shared library.
func (x *placed) owner(id uint32) Owner {
	e := x.examples[id]
	var name, file, mark, binary string
	if e.function != nil {
		name, file, mark = e.function.Name, e.function.File, e.function.Mark()
	}
	if m := e.side.Locations[e.location].Mapping; m != profile.NoMapping {
		binary = e.side.Mappings[m].File
	}
	switch {
	case symbol.IsRuntime(name), mark == profile.KernelMark, strings.HasPrefix(binary, "["):
		return OwnerRuntime
	case source.IsDependency(file) && !strings.Contains(file, "golang.org/toolchain@") && !symbol.IsStandard(symbol.Package(name)):
		return OwnerLibrary
	case symbol.IsStandard(symbol.Package(name)):
		return OwnerStandard
	case strings.HasSuffix(binary, ".so"), strings.Contains(binary, ".so."), strings.HasSuffix(binary, ".dylib"), strings.HasSuffix(binary, ".dll"):
		return OwnerLibrary
	}
	return OwnerUser
}
