package web

import (
	"fmt"
	"net/url"
	"path"
	"strconv"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/symbol"
)

type assemblyAnswer struct {
	// Missing says why there are no instructions.
	Missing  string                  `json:"missing,omitempty"`
	Warnings []string                `json:"warnings,omitempty"`
	Lines    map[int][]assemblyBlock `json:"lines"`
}

type assemblyBlock struct {
	// Inlined names the call that the instructions came from, and Holder the function that this one was inlined into.
	Inlined      string        `json:"inlined,omitempty"`
	Holder       string        `json:"holder,omitempty"`
	Source       string        `json:"source,omitempty"`
	Instructions []instruction `json:"instructions"`
}

type instruction struct {
	// Address is text, since JavaScript's numbers have 53 bits.
	Address string     `json:"address"`
	Text    string     `json:"text"`
	Note    string     `json:"note,omitempty"`
	Cost    *view.Cost `json:"cost,omitempty"`
}

// assembly gives the instructions of each line of the function fn. Having no binary is usual, and no error.
func (s *Site) assembly(params url.Values) (any, error) {
	sub, q, err := s.selected(params)
	if err != nil {
		return nil, err
	}
	answer := assemblyAnswer{Lines: map[int][]assemblyBlock{}}
	if s.NoSource {
		return answer, nil
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	name := params.Get("fn")
	var lines []view.LineCode
	binaries, missing := sub.binaries()
	if missing != nil {
		missing = fmt.Errorf("%w; give it with --binary", missing)
	} else {
		lines, answer.Warnings, missing = view.NewLineCode(sub.profile, sub.base, q, name, view.Code{Binaries: binaries, Sources: sub.finder, Intel: s.Intel})
	}
	if missing != nil {
		answer.Missing = missing.Error()
	}
	for _, line := range lines {
		for _, block := range line.Blocks {
			answer.Lines[line.Line] = append(answer.Lines[line.Line], blockOf(block, name))
		}
	}
	return answer, nil
}

func blockOf(block view.HeldBlock, function string) (listed assemblyBlock) {
	if symbol.Short(block.Name) != symbol.Short(function) {
		listed.Inlined, listed.Source = fmt.Sprintf("%s, %s:%d", symbol.Brief(block.Name), path.Base(block.File), block.Line), block.Source
	}
	if symbol.Short(block.Holder) != symbol.Short(function) {
		listed.Holder = symbol.Brief(block.Holder)
	}
	for _, in := range block.Instructions {
		one := instruction{Address: strconv.FormatUint(in.Address, 16), Text: in.Text, Note: in.Note}
		if in.Whole().Size() != 0 {
			one.Cost = &in.Cost
		}
		listed.Instructions = append(listed.Instructions, one)
	}
	return listed
}
