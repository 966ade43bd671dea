package pprofcli

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/sys/source"
)

// finder follows source_path, which the shell can change.
func (r *report) finder() *source.Finder {
	finder, loaded := source.NewFinder(r.workbench.Loader.Dir, filepath.SplitList(r.sourcePath)), r.workbench.loaded.Finder
	finder.Snapshot, finder.Unchanged, finder.Trim = loaded.Snapshot, loaded.Unchanged, r.trimmed
	return finder
}

func (r *report) routineCost(cost view.Cost) {
	r.line("%10s %10s (flat, cum) %s of Total", r.value(cost.Flat), r.value(cost.Cum), r.share(cost.Cum))
}

func (r *report) list() error {
	r.showAll()
	r.By, r.Columns = "line", false
	top, err := view.NewTop(r.p, nil, r.Query)
	if err != nil {
		return err
	}
	r.accept(top.Summary)
	matches := r.matcher()
	routines := map[view.Place]map[int]view.Cost{}
	for _, row := range top.Rows {
		if routine := (view.Place{Name: row.Name, File: row.File}); matches(row.Name) {
			if routines[routine] == nil {
				routines[routine] = map[int]view.Cost{}
			}
			routines[routine][row.Line] = row.Cost
		}
	}
	if len(routines) == 0 {
		return r.noMatch()
	}
	starts := map[view.Place]int{}
	for _, function := range r.p.Functions {
		starts[view.Place{Name: function.Name, File: function.File}] = int(function.StartLine)
	}
	r.line("Total: %s", r.value(top.Total))
	sources := r.finder()
	for _, routine := range slices.SortedFunc(maps.Keys(routines), func(a, b view.Place) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File))
	}) {
		r.listRoutine(routine, starts[routine], routines[routine], sources)
	}
	return nil
}

func (r *report) listRoutine(routine view.Place, start int, costs map[int]view.Cost, sources view.Sources) {
	const margin = 5
	if routine.File == "" {
		r.line("No source information for %s", routine.Name)
		return
	}
	var sum view.Cost
	for _, cost := range costs {
		sum.Flat, sum.Cum = sum.Flat+cost.Flat, sum.Cum+cost.Cum
	}
	r.line("ROUTINE ======================== %s in %s", routine.Name, r.trimmed(routine.File))
	r.routineCost(sum)
	file, err := sources.Find(routine.File, routine.Name)
	if err != nil {
		r.line(" Error: %v", err)
		return
	}
	sampled := slices.Sorted(maps.Keys(costs))
	if _, _, matches := file.Extent(routine.Name, start, sampled); !matches || file.Doubt != "" {
		r.workbench.warn([]string{cmp.Or(file.Doubt, file.Path+" is not the version that was profiled")})
	}
	lines := len(slices.Collect(bytes.Lines(file.Content)))
	for n := max(cmp.Or(start, sampled[0]-margin), 1); n <= min(sampled[len(sampled)-1]+margin, lines); n++ {
		r.line("%10s %10s %6d:%s", r.valueOrDot(costs[n].Flat), r.valueOrDot(costs[n].Cum), n, file.Line(n))
	}
}

// everyMatch is the pattern as a NAME that means all of its matches, where NAME would prefer an exact one.
func (r *report) everyMatch() string {
	if _, err := regexp.Compile(r.pattern); err != nil {
		return r.pattern
	}
	return "(?:" + r.pattern + ")|" + regexp.QuoteMeta(r.pattern)
}

func (r *report) assembly() (*view.Assembly, error) {
	s := r.workbench
	code := view.Code{Binaries: []*objfile.Binary{s.binary}, Sources: r.finder(), Intel: r.intel}
	if s.binary == nil {
		var err error
		if code.Binaries, err = s.Loader.Binaries(s.loaded); err != nil {
			return nil, fmt.Errorf("%w; give the binary before the profile", err)
		}
	}
	return view.NewAssembly(r.p, nil, r.Query, r.everyMatch(), code)
}

// prepareListing checks the pattern, so that an error shows it as it was typed.
func (r *report) prepareListing() error {
	r.showAll()
	if _, err := r.p.MatchName(r.everyMatch()); err != nil {
		return r.noMatch()
	}
	return nil
}

func (r *report) disasm() error {
	if err := r.prepareListing(); err != nil {
		return err
	}
	assembly, err := r.assembly()
	if err != nil {
		return err
	}
	if r.accept(assembly.Summary); len(assembly.Functions) == 0 {
		return r.noMatch()
	}
	r.line("Total: %s", r.value(assembly.Total))
	slices.SortStableFunc(assembly.Functions, func(a, b view.AssembledFunction) int { return cmp.Compare(a.Name, b.Name) })
	for _, function := range assembly.Functions {
		r.line("ROUTINE ======================== %s", function.Name)
		r.routineCost(function.Cost)
		previous := ""
		for _, block := range function.Blocks {
			const column = 40
			for _, in := range block.Instructions {
				text, position := in.Text, fmt.Sprintf("%s:%d", path.Base(block.File), block.Line)
				if in.Cum != 0 {
					position = function.Name + " " + position
				}
				if position != previous && len(text) < column {
					text = fmt.Sprintf("%-*s;%s", column, text, position)
				} else if position != previous {
					r.line("%74s;%s", "", position)
				}
				previous = position
				r.line("%10s %10s %10x: %s", r.valueOrDot(in.Flat), r.valueOrDot(in.Cum), in.Address, text)
			}
		}
	}
	return nil
}
