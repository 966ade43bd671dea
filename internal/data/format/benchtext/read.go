package benchtext

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/hone/hone/internal/data/format/lines"
)

// File is what a file of results holds: Results, or the Table of an old comparison.
type File struct {
	Results  []*benchfmt.Result
	Units    benchfmt.UnitMetadataMap
	Table    []TableRow
	Warnings []string
}

// TableRow is one row of a benchcmp table.
type TableRow struct {
	Suite, Name, Unit string
	Old, New, Change  float64
}

// number is a figure as package testing prints it.
const number = `(?:[-+\d.eE]+|NaN|[-+]Inf)`

var landmarks = []lines.Landmark{
	{Clue: "Benchmark", Pattern: `\bBenchmark\S*\s+[\d.]+\s+` + number + `\s+\S`},
	{Clue: "goos: ", Pattern: `\bgoos: \w+$`},
	{Clue: `"Action"`, Pattern: `\{"(Time|Action|ImportPath)":`},
}

// Read reads benchmark text, the output of go test -json, or benchcmp's tables, also from within a log.
func Read(r io.Reader, name string) (*File, error) {
	text, err := lines.Read(r)
	if err != nil {
		return nil, err
	}
	file := &File{}
	log := lines.Survey(text, landmarks...)
	// Beside plain results, one in the middle of a line is something that a benchmark printed.
	if text = log.Lines; !log.Bare {
		var writers int
		if text, writers = log.Unwrapped(); writers > 1 {
			file.Warnings = append(file.Warnings, fmt.Sprintf("%s is a log with results under %d different prefixes, which are pooled.", name, writers))
		}
	}
	lines := withoutLogs(strings.FieldsFunc(withoutJSON(text), func(r rune) bool { return r == '\n' || r == '\r' }))
	skipped := 0
	if file.Table, skipped = readTable(lines); file.Table == nil {
		if skipped, err = file.readResults(rejoin(lines), name); err != nil {
			return nil, err
		}
	}
	if skipped > 0 {
		file.Warnings = append(file.Warnings, fmt.Sprintf("%s: skipped %d line(s) that begin like a result but are not one.", name, skipped))
	}
	for _, line := range lines {
		if failed, ok := strings.CutPrefix(line, "--- FAIL: "); ok {
			file.Warnings = append(file.Warnings, fmt.Sprintf("%s records a failure of %s.", name, failed))
		}
	}
	return file, nil
}

func (f *File) readResults(text, name string) (skipped int, err error) {
	reader := benchfmt.NewReader(strings.NewReader(text), name)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.Result:
			f.Results = append(f.Results, record.Clone())
		case *benchfmt.SyntaxError:
			skipped++
		}
	}
	f.Units = reader.Units()
	return skipped, reader.Err()
}

// withoutLogs trims the lines, since pasted results may be indented. What a benchmark logged is
// indented further than its results, and is dropped if once trimmed it would pass for configuration.
func withoutLogs(lines []string) (kept []string) {
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	margin := 0
	for _, line := range lines {
		if strings.HasPrefix(line[indentOf(line):], "Benchmark") {
			margin = indentOf(line)
		}
	}
	setting := regexp.MustCompile(`^\s+\p{Ll}[^\s:]*:(\s|$)`)
	for _, line := range lines {
		const logIndent = 4
		if indentOf(line) < margin+logIndent || !setting.MatchString(line) {
			kept = append(kept, strings.TrimSpace(line))
		}
	}
	return kept
}

// withoutJSON replaces the events of go test -json with the text that they carry, each package's in one piece.
func withoutJSON(text []lines.Line) string {
	outputs, order := map[string]*strings.Builder{}, []string{}
	for _, line := range text {
		var event struct{ Action, Package, Output string }
		if !strings.Contains(line.Text, `"Action"`) || json.Unmarshal([]byte(line.Text), &event) != nil || event.Action == "" {
			event.Output = strings.ToValidUTF8(line.Text, "\uFFFD") + "\n"
		}
		if outputs[event.Package] == nil {
			outputs[event.Package], order = &strings.Builder{}, append(order, event.Package)
		}
		outputs[event.Package].WriteString(event.Output)
	}
	var joined strings.Builder
	for _, pkg := range order {
		joined.WriteString(outputs[pkg].String() + "\n")
	}
	return joined.String()
}

// rejoin mends the results that a benchmark split by printing between its name and its
// figures. What it printed is dropped, since "key: value" would pass for configuration.
func rejoin(lines []string) string {
	whole := regexp.MustCompile(`^Benchmark\S*\s+\d+\s+` + number + `\s+\S`)
	figures := regexp.MustCompile(`\d+\s+[\d.]+ (ns/op|MB/s|B/op)(\s+` + number + ` \S+)*$`)
	var text strings.Builder
	pending, held := "", ""
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "Benchmark") && whole.MatchString(line):
			// With -v the name also stands alone, before what the benchmark prints.
			if !strings.HasPrefix(line, pending) {
				text.WriteString(held)
			}
			pending, held = "", ""
			text.WriteString(line + "\n")
			continue
		case strings.HasPrefix(line, "Benchmark"):
			text.WriteString(held)
			pending, held = strings.Fields(line)[0], ""
		case pending == "" || strings.HasPrefix(line, "pkg: ") || strings.HasPrefix(line, "goos: "):
			text.WriteString(held + line + "\n")
			pending, held = "", ""
			continue
		}
		if held += line + "\n"; figures.MatchString(line) {
			text.WriteString(pending + " " + figures.FindString(line) + "\n")
			pending, held = "", ""
		}
	}
	return text.String() + held
}

// readTable returns nil unless the lines have benchcmp's headings.
func readTable(lines []string) (rows []TableRow, skipped int) {
	suite, unit := "", ""
	for _, line := range lines {
		switch fields := strings.Fields(line); {
		case len(fields) == 6 && fields[0] == "benchmark" && fields[1] == "old" && fields[3] == "new":
			unit = fields[2]
			if renamed, ok := map[string]string{"allocs": "allocs/op", "bytes": "B/op"}[unit]; ok {
				unit = renamed
			}
		case strings.HasPrefix(line, "#") && len(strings.Fields(line[1:])) == 1:
			suite = strings.TrimSpace(line[1:])
		case !strings.HasPrefix(line, "Benchmark"):
			// Rows under a heading that cannot be read must not take the unit of the table before.
			if slices.Contains(fields, "old") && slices.Contains(fields, "new") && !strings.HasPrefix(line, "#") {
				unit = ""
			}
		default:
			if row, ok := parseTableRow(fields); ok && unit != "" {
				row.Suite, row.Unit = suite, unit
				rows = append(rows, row)
			} else {
				skipped++
			}
		}
	}
	return rows, skipped
}

func parseTableRow(fields []string) (row TableRow, ok bool) {
	if len(fields) != 4 {
		return row, false
	}
	var figures [3]float64
	for i, field := range fields[1:] {
		var err error
		if figures[i], err = strconv.ParseFloat(strings.TrimRight(field, "%x"), 64); err != nil || i < 2 && (math.IsNaN(figures[i]) || math.IsInf(figures[i], 0)) {
			return row, false
		}
	}
	change := figures[2] / 100
	if strings.HasSuffix(fields[3], "x") {
		change = figures[2] - 1
	}
	return TableRow{Name: strings.TrimPrefix(fields[0], "Benchmark"), Old: figures[0], New: figures[1], Change: change}, true
}
