package view

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// Assembly is machine code with its cost and its source.
type Assembly struct {
	Summary
	Functions []AssembledFunction `json:"functions"`
	// Omitted counts the functions that the limit left out.
	Omitted int `json:"omitted"`
}

// AssembledFunction is one function of an Assembly.
type AssembledFunction struct {
	Name string `json:"name"`
	Cost
	Blocks []Block `json:"blocks"`
}

// Block is a run of instructions from one line of source.
type Block struct {
	// Place is in another function where a call was inlined.
	Place
	Source       string        `json:"source"`
	Instructions []Instruction `json:"instructions"`
}

// Instruction is one instruction. It has a base's figures only if the base is of the same build.
type Instruction struct {
	Address uint64 `json:"address"`
	Text    string `json:"text"`
	// Note says in words what a call into the runtime is for.
	Note string `json:"note,omitempty"`
	Cost
	stack []profile.Call
}

// Code is where an Assembly's instructions and source come from.
type Code struct {
	// Binaries are tried in turn: a run of several packages has one for each.
	Binaries []*objfile.Binary
	Sources  Sources
	Intel    bool
}

// routine is a function in a binary.
type routine struct {
	binary *objfile.Binary
	objfile.Function
}

// site is where a location is in the code.
type site struct {
	routine
	pc uint64
}

// NewAssembly disassembles the functions that name means, costliest first. If they
// were inlined wherever they cost anything, it shows the functions that hold them.
func NewAssembly(p, base *profile.Profile, q profile.Query, name string, code Code) (*Assembly, error) {
	matched, err := p.MatchName(name)
	if err != nil {
		return nil, err
	}
	holders, inlined := holdersOf(p, matched)
	return assemble(p, base, q, name, code, holders, inlined)
}

// assemble disassembles the holders. name and inlined are for its messages.
func assemble(p, base *profile.Profile, q profile.Query, name string, code Code, holders map[string]bool, inlined bool) (*Assembly, error) {
	q.NoInlines = true
	main, before, summary, err := prepare(p, base, q)
	if err != nil {
		return nil, err
	}
	a := &Assembly{Summary: summary(), Functions: []AssembledFunction{}}
	if inlined {
		a.Warnings = append(a.Warnings, name+" was inlined, so this shows the functions that hold it")
	}
	sites, missed := code.locate(p, holders)
	if len(sites) == 0 && missed > 0 {
		return nil, code.mismatch(p, name)
	}
	if missed > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("%d of %d sampled addresses do not match the binary, and are left out; it may not be the build that was profiled", missed, missed+len(sites)))
	}
	routines, costs := tallySites(main, sites)
	var baseCosts map[site]Cost
	var baseRoutines map[Place]Cost
	if before != nil {
		byName, _ := placesBy(profile.Query{})
		baseRoutines = tally(before, byName(before))
		if baseSites, missed := code.locate(cmp.Or(base, p.Base), holders); missed == 0 {
			_, baseCosts = tallySites(before, baseSites)
		} else {
			a.Warnings = append(a.Warnings, "the base is of another build, so only whole functions are compared; hone list compares lines")
		}
	}

	order := slices.SortedFunc(maps.Keys(routines), func(x, y routine) int {
		return cmp.Or(compareCosts(routines[x], routines[y], cmp.Or(q.Sort, "cum")), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Entry, y.Entry))
	})
	order, a.Omitted = limit(order, q.Limit)
	for _, r := range order {
		function := AssembledFunction{Name: r.Name, Cost: routines[r]}
		if before != nil {
			function.Cost = function.against(cmp.Or(baseRoutines[Place{Name: r.Name}], baseRoutines[Place{Name: symbol.Short(r.Name)}]))
		}
		if function.Blocks, err = a.blocks(r, code, costs, baseCosts); err != nil {
			return nil, err
		}
		a.Functions = append(a.Functions, function)
	}
	if len(order) == 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("%s has no %s in this profile", name, a.Metric))
	}
	return a, nil
}

// holdersOf names the matched functions that have code of their own, or else those that they were inlined into.
func holdersOf(p *profile.Profile, matched []bool) (names map[string]bool, inlined bool) {
	own, hosts := map[string]bool{}, map[string]bool{}
	for l := range p.Locations {
		frames := p.Frames.Row(l)
		if slices.ContainsFunc(frames, func(f profile.Frame) bool { return matched[f.Function] }) {
			holder := frames[len(frames)-1].Function
			if hosts[p.Functions[holder].Name] = true; matched[holder] {
				own[p.Functions[holder].Name] = true
			}
		}
	}
	if len(own) > 0 {
		return own, false
	}
	return hosts, len(hosts) > 0
}

// locate finds the locations of the named functions in the binaries, and counts those that it cannot find.
func (c Code) locate(p *profile.Profile, holders map[string]bool) (sites map[int]site, missed int) {
	sites = map[int]site{}
	for l := range p.Locations {
		frames := p.Frames.Row(l)
		if len(frames) == 0 || !holders[p.Functions[frames[len(frames)-1].Function].Name] {
			continue
		}
		missed++
		for _, binary := range c.Binaries {
			if pc, ok := binary.Locate(p, l); ok {
				sites[l] = site{routine{binary, binary.FunctionAt(pc)}, pc}
				missed--
				break
			}
		}
	}
	return sites, missed
}

func (c Code) mismatch(p *profile.Profile, name string) error {
	if !slices.ContainsFunc(p.Locations, func(l profile.Location) bool { return l.Address != 0 }) {
		return errors.New("the profile has no addresses, so its cost cannot be placed on instructions; hone list shows lines")
	}
	var paths []string
	for _, binary := range c.Binaries {
		paths = append(paths, binary.Path)
	}
	return fmt.Errorf("%s is not the build that was profiled: %s is not where the profile has it", strings.Join(paths, ", "), name)
}

func tallySites(s *selection, sites map[int]site) (map[routine]Cost, map[site]Cost) {
	routines := tally(s, func(location int, _ *profile.Function, _ profile.Frame) (routine, bool) {
		at, ok := sites[location]
		return at.routine, ok
	})
	return routines, tally(s, func(location int, _ *profile.Function, _ profile.Frame) (site, bool) {
		at, ok := sites[location]
		return at, ok
	})
}

// spread gives each cost to the instruction that holds its address, which for a call is that of its last byte.
func spread(r routine, instructions []objfile.Instruction, costs map[site]Cost) []Cost {
	spread := make([]Cost, len(instructions))
	for at, cost := range costs {
		if i := sort.Search(len(instructions), func(i int) bool { return instructions[i].Address > at.pc }) - 1; at.routine == r && i >= 0 {
			spread[i].Flat += cost.Flat
			spread[i].Cum += cost.Cum
		}
	}
	return spread
}

func (a *Assembly) blocks(r routine, code Code, costs, baseCosts map[site]Cost) ([]Block, error) {
	instructions, err := r.binary.Disassemble(r.Function, code.Intel)
	if err != nil {
		return nil, err
	}
	now, before := spread(r, instructions, costs), spread(r, instructions, baseCosts)
	var blocks []Block
	for i, in := range instructions {
		place := Place{Name: in.Function, File: in.File, Line: in.Line}
		if i == 0 || blocks[len(blocks)-1].Place != place {
			blocks = append(blocks, Block{Place: place, Source: a.source(place, code.Sources)})
		}
		if baseCosts != nil {
			now[i] = now[i].against(before[i])
		}
		block := &blocks[len(blocks)-1]
		block.Instructions = append(block.Instructions, Instruction{in.Address, in.Text, objfile.Purpose(in.Calls), now[i], in.Stack})
	}
	return blocks, nil
}

func (a *Assembly) source(place Place, sources Sources) (text string) {
	if place.File == profile.WrapperFile {
		return ""
	}
	var warning string
	if file, _, err := textOf(sources, place.File, place.Name, 0); err != nil {
		warning = err.Error()
	} else {
		text, warning = strings.TrimSpace(file.Line(place.Line)), file.Doubt
	}
	if warning != "" && !slices.Contains(a.Warnings, warning) {
		a.Warnings = append(a.Warnings, warning)
	}
	return text
}
