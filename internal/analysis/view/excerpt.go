package view

import (
	"maps"
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/sys/source"
)

// Excerpt is the source around one line, with the cost of each line whichever function it is in.
type Excerpt struct {
	Summary
	Lines []ListedLine
}

// NewExcerpt lists the declaration around a line of a file, which the profile calls path.
// It takes no base: a base's lines may have moved, and only a function's listing knows by how much.
func NewExcerpt(p *profile.Profile, q profile.Query, path string, file *source.File, line int) (*Excerpt, error) {
	alone := *p
	alone.Base = nil
	main, _, summary, err := prepare(&alone, nil, q)
	if err != nil {
		return nil, err
	}
	costs := tally(main, func(_ int, function *profile.Function, frame profile.Frame) (int, bool) {
		return int(frame.Line), function != nil && function.File == path
	})
	excerpt := &Excerpt{Summary: summary()}
	for number, last := file.Around(line); number <= last; number++ {
		excerpt.Lines = append(excerpt.Lines, ListedLine{Line: number, Text: file.Line(number), Cost: costs[number]})
	}
	return excerpt, nil
}

// LineCode is the instructions that one line of a function became.
type LineCode struct {
	Line int
	// Blocks name the function that holds them, which is another where this one was inlined.
	Blocks []HeldBlock
}

// HeldBlock is a Block, and the function whose code it is in.
type HeldBlock struct {
	Block
	Holder string
}

// NewLineCode gives each line of a function its instructions: those of the calls that were inlined
// into it too, and those of each copy that was inlined elsewhere and has a cost.
func NewLineCode(p, base *profile.Profile, q profile.Query, function string, code Code) (lines []LineCode, warnings []string, err error) {
	// The binary's tables and the profile may spell type arguments differently.
	short, holders := symbol.Short(function), map[string]bool{}
	for l := range p.Locations {
		frames := p.Frames.Row(l)
		if slices.ContainsFunc(frames, func(f profile.Frame) bool { return p.Functions[f.Function].Name == function }) {
			holders[p.Functions[frames[len(frames)-1].Function].Name] = true
		}
	}
	assembly, err := assemble(p, base, q, short, code, holders, false)
	if err != nil {
		return nil, nil, err
	}
	byLine := map[int][]HeldBlock{}
	for _, holder := range assembly.Functions {
		for _, block := range holder.Blocks {
			for _, in := range block.Instructions {
				at := slices.IndexFunc(in.stack, func(c profile.Call) bool { return symbol.Short(c.Function) == short })
				if at < 0 {
					continue
				}
				blocks := byLine[in.stack[at].Line]
				if last := len(blocks) - 1; last < 0 || blocks[last].Place != block.Place || blocks[last].Holder != holder.Name {
					blocks = append(blocks, HeldBlock{Block{Place: block.Place, Source: block.Source}, holder.Name})
				}
				open := &blocks[len(blocks)-1]
				open.Instructions, byLine[in.stack[at].Line] = append(open.Instructions, in), blocks
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(byLine)) {
		lines = append(lines, LineCode{line, byLine[line]})
	}
	return lines, assembly.Warnings, nil
}
