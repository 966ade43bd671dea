package render

import (
	"fmt"
	"path"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/model/symbol"
)

// Assembly writes instructions under the lines that they came from.
func (p *Printer) Assembly(origin input.Origin, assembly *view.Assembly) {
	p.heading(origin, assembly.Summary)
	for _, function := range assembly.Functions {
		p.Line("\n%s", p.bold(shortName(function.Name)))
		p.Line("flat %s, cum %s", figure(function.Self(), assembly.Summary), figure(function.Whole(), assembly.Summary))
		summary := assembly.Summary
		if len(function.Blocks) > 0 && function.Blocks[0].Instructions[0].BaseCum == nil {
			summary.BaseTotal = nil
		}
		headings, costs := costColumns(summary, false)
		rows := [][]styled{cells(p.dim, headings...)}
		for _, block := range function.Blocks {
			source := p.place(fmt.Sprintf("%s:%d", path.Base(block.File), block.Line)) + "  " + plain(block.Source)
			if block.Name != function.Name {
				source += p.dim("  (inlined " + symbol.Brief(block.Name) + ")")
			}
			rows = append(rows, append(make([]styled, len(headings)), source))
			for _, instruction := range block.Instructions {
				style := plain
				if instruction.Cum != 0 {
					style = p.bold
				}
				text := p.dim(fmt.Sprintf("    %x  ", instruction.Address)) + style(clip(instruction.Text, 200))
				if instruction.Note != "" {
					text += p.caution("  ; " + instruction.Note)
				}
				rows = append(rows, append(cells(style, costs(instruction.Cost)...), text))
			}
		}
		p.table("  ", strings.Repeat("r", len(headings))+"l", rows)
	}
	p.omitted(assembly.Omitted)
}
