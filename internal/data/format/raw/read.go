package raw

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	reference "github.com/google/pprof/profile"

	"github.com/hone/hone/internal/data/format/lines"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
)

func find(text []lines.Line, heading string) int {
	return slices.IndexFunc(text, func(l lines.Line) bool { return l.Text == heading })
}

// Is reports whether the text has the heading of pprof -raw.
func Is(text []lines.Line) bool {
	return slices.ContainsFunc(text[:max(find(text, "Samples:"), 0)], func(l lines.Line) bool { return strings.HasPrefix(l.Text, "Period: ") })
}

type reader struct {
	reference.Profile
	skipped   lines.Skipped
	mappings  map[uint64]*reference.Mapping
	locations map[uint64]*reference.Location
	functions map[reference.Function]*reference.Function
}

// Read reads the sections from last to first, since each refers to the next.
func Read(text []lines.Line) (*profile.Profile, error) {
	samples, locations, mappings := find(text, "Samples:"), find(text, "Locations"), find(text, "Mappings")
	if locations < samples+2 || mappings < locations {
		return nil, errors.New("it starts like the output of pprof -raw, but lacks its Locations or Mappings, so it was probably cut short")
	}
	r := &reader{mappings: map[uint64]*reference.Mapping{}, locations: map[uint64]*reference.Location{}, functions: map[reference.Function]*reference.Function{}}
	r.readHeading(text[:samples], text[samples+1].Text)
	r.readMappings(text[mappings+1:])
	if err := r.readLocations(text[locations+1 : mappings]); err != nil {
		return nil, err
	}
	if err := r.readSamples(text[samples+2 : locations]); err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := r.WriteUncompressed(&encoded); err != nil {
		return nil, err
	}
	p, err := pprof.Read(&encoded, encoded.Len())
	if err != nil {
		return nil, err
	}
	return r.skipped.Warn(p, "part of pprof's raw output"), nil
}

// number reads digits that a pattern has already matched; none mean 0.
func number(text string) uint64 {
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return uint64(value)
	}
	value, _ := strconv.ParseUint(text, 0, 64)
	return value
}

func (r *reader) readHeading(text []lines.Line, sampleTypes string) {
	for _, line := range text {
		key, value, _ := strings.Cut(line.Text, ":")
		switch value = strings.TrimPrefix(value, " "); key {
		case "Comment":
			r.Comments = append(r.Comments, value)
		case "Doc":
			r.DocURL = value
		case "PeriodType":
			name, unit, _ := strings.Cut(value, " ")
			r.PeriodType = &reference.ValueType{Type: name, Unit: unit}
		case "Period":
			r.Period = int64(number(value))
		case "Time":
			withoutZoneName, _ := lines.CutLast(value, " ")
			if at, err := time.Parse("2006-01-02 15:04:05 -0700", withoutZoneName); err == nil {
				r.TimeNanos = at.UnixNano()
			}
		case "Duration":
			// pprof cuts this to four characters, and mostly the unit goes with the rest.
		default:
			r.skipped.Add(line)
		}
	}
	for field := range strings.FieldsSeq(sampleTypes) {
		field, isDefault := strings.CutSuffix(field, "[dflt]")
		name, unit := lines.CutLast(field, "/")
		r.SampleType = append(r.SampleType, &reference.ValueType{Type: name, Unit: unit})
		if isDefault {
			r.DefaultSampleType = name
		}
	}
}

func (r *reader) readMappings(text []lines.Line) {
	form := regexp.MustCompile(`^(\d+): (0x\w+)/(0x\w+)/(0x\w+)(.*?)((?:\[(?:FN|FL|LN|IN)\])*)$`)
	for _, line := range text {
		m := form.FindStringSubmatch(line.Text)
		if m == nil {
			r.skipped.Add(line)
			continue
		}
		has := func(flag string) bool { return strings.Contains(m[6], flag) }
		mapping := &reference.Mapping{
			ID: number(m[1]), Start: number(m[2]), Limit: number(m[3]), Offset: number(m[4]), File: strings.TrimSpace(m[5]),
			HasFunctions: has("FN"), HasFilenames: has("FL"), HasLineNumbers: has("LN"), HasInlineFrames: has("IN"),
		}
		// Both the file and the build ID may be missing, and the file may hold spaces.
		if file, id := lines.CutLast(strings.TrimRight(m[5], " "), " "); file != "" && !strings.ContainsAny(id, ".()") && !strings.HasSuffix(m[5], "  ") {
			mapping.File, mapping.BuildID = strings.TrimSpace(file), id
		}
		r.mappings[mapping.ID], r.Mapping = mapping, append(r.Mapping, mapping)
	}
}

func (r *reader) readLocations(text []lines.Line) error {
	start := regexp.MustCompile(`^ *(\d+): (0x[0-9a-f]+)(?: M=(\d+))?( \[F\])?(?: |$)`)
	// Older versions print no column.
	frame := regexp.MustCompile(`^(.*?):(-?\d+)(?::(-?\d+))? s=(-?\d+)(\(.*\))?$`)
	var location *reference.Location
	for _, line := range text {
		rest := strings.TrimPrefix(line.Text, strings.Repeat(" ", 13))
		if m := start.FindStringSubmatch(line.Text); m != nil {
			location = &reference.Location{ID: number(m[1]), Address: number(m[2]), Mapping: r.mappings[number(m[3])], IsFolded: m[4] != ""}
			r.locations[location.ID], r.Location = location, append(r.Location, location)
			if rest = line.Text[len(m[0]):]; rest == "" || rest == "??" {
				continue
			}
		}
		m := frame.FindStringSubmatch(rest)
		if m == nil || location == nil {
			return line.Errorf("this is neither a location nor one of its frames")
		}
		function := reference.Function{StartLine: int64(number(m[4]))}
		function.Name, function.Filename = splitNameAndFile(m[1])
		if function.SystemName = function.Name; m[5] != "" {
			function.SystemName = m[5][1 : len(m[5])-1]
		}
		if r.functions[function] == nil {
			numbered := function
			numbered.ID = uint64(len(r.Function) + 1)
			r.functions[function], r.Function = &numbered, append(r.Function, &numbered)
		}
		location.Line = append(location.Line, reference.Line{Function: r.functions[function], Line: int64(number(m[2])), Column: int64(number(m[3]))})
	}
	return nil
}

// splitNameAndFile cuts where a path starts, since both may hold spaces; failing that, at the last space.
func splitNameAndFile(text string) (name, file string) {
	for i := len(text) - 2; i >= 0 && !strings.HasSuffix(text, " "); i-- {
		if rest := text[i+1:]; text[i] == ' ' && (rest[0] == '/' || strings.HasPrefix(rest[1:], ":/") || strings.HasPrefix(rest[1:], `:\`) ||
			rest[0] == '<' && strings.IndexByte(rest, '>') == len(rest)-1) {
			return text[:i], rest
		}
	}
	return lines.CutLast(text, " ")
}

func (r *reader) readSamples(text []lines.Line) error {
	label := regexp.MustCompile(`(\S.*?):\[(.*?)\](?: |$)`)
	for _, line := range text {
		values, ids, found := strings.Cut(line.Text, ":")
		if found && strings.Trim(values+ids, " -0123456789") == "" {
			if err := r.readSample(values, ids); err != nil {
				return line.Errorf("%v", err)
			}
			continue
		}
		labels := label.FindAllStringSubmatch(line.Text, -1)
		if labels == nil || len(r.Sample) == 0 {
			r.skipped.Add(line)
			continue
		}
		addLabels(r.Sample[len(r.Sample)-1], labels)
	}
	return nil
}

func (r *reader) readSample(values, ids string) error {
	sample := &reference.Sample{Label: map[string][]string{}, NumLabel: map[string][]int64{}, NumUnit: map[string][]string{}}
	for field := range strings.FieldsSeq(values) {
		value, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return err
		}
		sample.Value = append(sample.Value, value)
	}
	for field := range strings.FieldsSeq(ids) {
		location := r.locations[number(field)]
		if location == nil {
			return fmt.Errorf("location %s is missing", field)
		}
		sample.Location = append(sample.Location, location)
	}
	r.Sample = append(r.Sample, sample)
	return nil
}

// addLabels reads one line. Text and numbers look alike, but never share a line, and text comes first.
func addLabels(sample *reference.Sample, labels [][]string) {
	numeric := !slices.ContainsFunc(labels, func(label []string) bool {
		digits, unit, _ := strings.Cut(label[2], " ")
		_, err := strconv.ParseInt(digits, 10, 64)
		return err != nil || strings.Contains(unit, " ")
	})
	if numeric && len(sample.Label) == 0 {
		for key, values := range sample.NumLabel {
			sample.Label[key] = []string{strings.TrimSpace(fmt.Sprint(values[0], " ", sample.NumUnit[key][0]))}
		}
		clear(sample.NumLabel)
	}
	for _, label := range labels {
		if digits, unit, _ := strings.Cut(label[2], " "); numeric {
			value, _ := strconv.ParseInt(digits, 10, 64)
			sample.NumLabel[label[1]], sample.NumUnit[label[1]] = []int64{value}, []string{unit}
		} else {
			sample.Label[label[1]] = []string{label[2]}
		}
	}
}
