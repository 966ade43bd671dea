package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/sys/source"
)

// Listing is source code with its cost beside each line.
type Listing struct {
	Summary
	Functions []ListedFunction `json:"functions"`
	// Omitted counts the functions that the limit left out.
	Omitted int `json:"omitted"`
}

// ListedFunction is one function of a Listing.
type ListedFunction struct {
	Name string `json:"name"`
	File string `json:"file"`
	// GoFile is set if File is named by line directives, and the text is that of the Go code under them.
	GoFile string `json:"go_file,omitempty"`
	// Found is false if the source is missing; only lines with a cost are then listed.
	Found bool `json:"source_found"`
	Cost
	Lines []ListedLine `json:"lines"`
}

// ListedLine is one line of a ListedFunction.
type ListedLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	Cost
	// Removed marks a line that only the base has. Its number is then the base's.
	Removed bool        `json:"removed,omitempty"`
	Counts  *LineCounts `json:"counts,omitempty"`
}

// Sources finds the file that a profile names.
type Sources interface {
	Find(file, function string) (*source.File, error)
	// Generated returns the Go code that line directives put in a file, or nil.
	Generated(file, function string, startLine int) *source.File
	// Before returns a file as it was for the base, or nil if that is not known.
	Before(file string) *source.File
}

// textOf finds a function's source by the lines that a profile has. That is the generated code, where directives name no other file that exists.
func textOf(sources Sources, name, function string, startLine int) (file *source.File, isGenerated bool, err error) {
	if file, err = sources.Find(name, function); err != nil || source.HasDirectives(file.Content) {
		if generated := sources.Generated(name, function, startLine); generated != nil {
			return generated, true, nil
		}
	}
	return file, false, err
}

// NewListing lists the functions that name means, costliest first.
func NewListing(p, base *profile.Profile, q profile.Query, name string, sources Sources) (*Listing, error) {
	functionsMeant, err := matchName(p, base, name)
	if err != nil {
		return nil, err
	}
	// The base may have been built in another folder, so a function goes by its name where that is enough.
	startLines, files, gone := map[Place]int{}, map[string]string{}, map[Place]bool{}
	for _, function := range functionsMeant {
		place := Place{Name: function.Name, File: function.File}
		if _, known := files[function.Name]; function.inBase && known {
			continue
		}
		startLines[place], files[function.Name], gone[place] = int(function.StartLine), function.File, function.inBase
	}
	main, before, summary, err := prepare(p, base, q)
	if err != nil {
		return nil, err
	}
	moves := baseLines{sources, map[Place]*edit{}}
	within := func(byLine bool) func(*selection) grouping[Place] {
		return func(side *selection) grouping[Place] {
			return func(_ int, function *profile.Function, frame profile.Frame) (Place, bool) {
				if function == nil {
					return Place{}, false
				}
				place := Place{Name: function.Name, File: function.File}
				if _, listed := startLines[place]; !listed {
					place.File = files[function.Name]
				}
				start, listed := startLines[place]
				switch line := int(frame.Line); {
				case !byLine || !listed:
				case side == before && !gone[place]:
					place.Line = moves.move(place, start, function, line)
				case start > 0 && function.StartLine > 0:
					place.Line = line + start - int(function.StartLine)
				default:
					place.Line = line
				}
				return place, listed
			}
		}
	}
	lineCosts := map[Place]map[int]Cost{}
	for line, cost := range tallyAgainst(main, before, within(true)) {
		function := Place{Name: line.Name, File: line.File}
		if lineCosts[function] == nil {
			lineCosts[function] = map[int]Cost{}
		}
		lineCosts[function][line.Line] = cost
	}
	functions := []ListedFunction{}
	for place, cost := range tallyAgainst(main, before, within(false)) {
		functions = append(functions, ListedFunction{Name: place.Name, File: place.File, Cost: cost})
	}
	slices.SortFunc(functions, func(a, b ListedFunction) int {
		return cmp.Or(compareCosts(a.Cost, b.Cost, cmp.Or(q.Sort, "cum")), cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File))
	})

	listing := &Listing{Summary: summary()}
	listing.Functions, listing.Omitted = limit(functions, q.Limit)
	for i := range listing.Functions {
		function := &listing.Functions[i]
		place := Place{Name: function.Name, File: function.File}
		from := sources
		if gone[place] {
			from = olderSources{sources}
		}
		warning := function.fill(lineCosts[place], startLines[place], from, moves.edits[place])
		if warning != "" && !slices.Contains(listing.Warnings, warning) {
			listing.Warnings = append(listing.Warnings, warning)
		}
	}
	if len(functions) == 0 {
		listing.Warnings = append(listing.Warnings, fmt.Sprintf("%s has no %s in this profile", name, listing.Metric))
	}
	return listing, nil
}

// fill adds the function's lines, and returns a warning if its source is missing or doubtful.
func (f *ListedFunction) fill(costs map[int]Cost, startLine int, sources Sources, edited *edit) (warning string) {
	var costly []int
	for line := range costs {
		if edited == nil || !edited.moves[-line].Removed {
			costly = append(costly, line)
		}
	}
	slices.Sort(costly)
	numbers := costly
	file, isGenerated, err := textOf(sources, f.File, f.Name, startLine)
	if isGenerated {
		f.GoFile = file.Path
	}
	if err != nil {
		warning = err.Error()
	} else {
		f.Found, warning = true, file.Doubt
		first, last, matches := file.Extent(f.Name, startLine, costly)
		// A generator may give code any line of its input, even an empty one.
		if !matches && warning == "" && sources.Generated(f.File, f.Name, startLine) == nil {
			warning = fmt.Sprintf("%s is not the version that was profiled: %s is not where the profile has it", file.Path, symbol.Brief(f.Name))
		}
		for line := first; line <= last; line++ {
			numbers = append(numbers, line)
		}
		slices.Sort(numbers)
		numbers = slices.Compact(numbers)
	}
	for _, number := range numbers {
		line := ListedLine{Line: number, Cost: costs[number]}
		if f.BaseCum != nil && line.BaseCum == nil {
			line.Cost = line.against(Cost{})
		}
		if f.Found {
			line.Text = file.Line(number)
		}
		f.Lines = append(f.Lines, line)
	}
	f.Lines = edited.withRemoved(f.Lines, costs)
	return warning
}

// meant is a function that a NAME argument means.
type meant struct {
	profile.Function
	inBase bool
}

// matchName looks in the base too, which may have functions that are now gone. The base's come last.
func matchName(p, base *profile.Profile, name string) ([]meant, error) {
	both := profile.Profile{Functions: p.Functions}
	if base = cmp.Or(base, p.Base); base != nil {
		both.Functions = slices.Concat(p.Functions, base.Functions)
	}
	matched, err := both.MatchName(name)
	var functions []meant
	for i := range matched {
		if matched[i] {
			functions = append(functions, meant{both.Functions[i], i >= len(p.Functions)})
		}
	}
	return functions, err
}
