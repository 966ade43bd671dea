package render

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
)

// Folded writes a line for each stack, root first. With a base each has two counts: before and after.
func Folded(w io.Writer, stacks *view.Stacks) error {
	names := make([]string, len(stacks.Places))
	for i, place := range stacks.Places {
		names[i] = strings.ReplaceAll(Clean(place.String()), ";", ":")
	}
	out := bufio.NewWriter(w)
	var line []byte
	for s, amount := range stacks.Amounts {
		line = line[:0]
		for _, place := range stacks.Rows.Row(s) {
			line = append(append(line, names[place]...), ';')
		}
		line[len(line)-1] = ' '
		if amount.Base != nil {
			line = append(strconv.AppendFloat(line, *amount.Base, 'f', -1, 64), ' ')
		}
		if _, err := out.Write(append(strconv.AppendFloat(line, amount.Value, 'f', -1, 64), '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// Speedscope writes speedscope's JSON, as one sampled profile.
func Speedscope(w io.Writer, name string, stacks *view.Stacks) error {
	type frame struct {
		Name string `json:"name"`
		File string `json:"file,omitempty"`
		Line int    `json:"line,omitempty"`
	}
	frames, samples, weights, total := []frame{}, [][]uint32{}, []float64{}, 0.0
	for _, place := range stacks.Places {
		frames = append(frames, frame{place.Name, place.File, place.Line})
	}
	for s, amount := range stacks.Amounts {
		if amount.Value < 0 {
			return fmt.Errorf("speedscope cannot show negative values, and this profile's %s has some; hone flame shows them", stacks.Metric)
		}
		samples, weights, total = append(samples, stacks.Rows.Row(s)), append(weights, amount.Value), total+amount.Value
	}
	unit := stacks.Unit
	if !slices.Contains([]string{"nanoseconds", "microseconds", "milliseconds", "seconds", "bytes"}, unit) {
		unit = "none"
	}
	type object = map[string]any
	return json.NewEncoder(w).Encode(object{
		"$schema": "https://www.speedscope.app/file-format-schema.json", "exporter": "hone", "name": name, "activeProfileIndex": 0,
		"shared": object{"frames": frames},
		"profiles": []object{{
			"type": "sampled", "name": stacks.Metric, "unit": unit, "startValue": 0, "endValue": total, "samples": samples, "weights": weights,
		}},
	})
}

// Callgrind writes a graph of addresses for KCachegrind. Costs are whole numbers of unit, of which one is step in the graph.
func Callgrind(w io.Writer, g *view.Graph, unit string, step float64) error {
	var out strings.Builder
	fmt.Fprintf(&out, "positions: instr line\nevents: %s(%s)\n", strings.ReplaceAll(Clean(cmp.Or(g.Metric, "samples")), " ", "_"), Clean(unit))
	// A name is spelled once, and is a number after that.
	compressor := func() func(string) string {
		numbers := map[string]int{}
		return func(name string) string {
			if name == "" {
				return ""
			}
			if number, ok := numbers[name]; ok {
				return fmt.Sprintf("(%d)", number)
			}
			numbers[name] = len(numbers) + 1
			return fmt.Sprintf("(%d) %s", len(numbers), Clean(name))
		}
	}
	file, function := compressor(), compressor()
	whole := func(a view.Amount) int64 { return int64(math.Round(a.Change() / step)) }
	var total int64
	for i, node := range g.Nodes {
		total += whole(node.Self())
		if i == 0 || node.Name != g.Nodes[i-1].Name || node.File != g.Nodes[i-1].File {
			fmt.Fprintf(&out, "\nfl=%s\nfn=%s\n", file(node.File), function(node.Name))
		}
		fmt.Fprintf(&out, "%#x %d %d\n", node.Address, node.Line, whole(node.Self()))
		for _, call := range node.Callees {
			if call.Node != i {
				// A sampled profile does not know how many calls there were, and readers take 0 to mean that this is no call.
				fmt.Fprintf(&out, "cfl=%s\ncfn=%s\ncalls=1 %#x %d\n* * %d\n", file(call.File), function(call.Name), call.Address, call.Line, whole(call.Amount))
			}
		}
	}
	_, err := fmt.Fprintf(w, "%s\ntotals: %d\n", &out, total)
	return err
}
