package pprof

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/hone/hone/internal/model/profile"
)

// resolver turns IDs and string indexes into table indexes, and keeps the first that dangles.
type resolver struct {
	*decoder
	err error
}

func (r *resolver) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *resolver) text(index uint64) string {
	ends := r.table.Ends
	if index >= uint64(len(ends)) {
		r.fail("it refers to string %d of %d, so it is damaged or cut short", index, len(ends))
		return ""
	}
	// String 0 is empty, so it starts where it ends.
	return r.strings[ends[max(index, 1)-1]:ends[index]]
}

func (d *decoder) resolve() (*profile.Profile, error) {
	// One allocation holds every string.
	d.strings = string(d.table.Items)
	if d.table.Len() == 0 || d.table.Ends[0] != 0 {
		return nil, errors.New("it has no string table, so it is cut short or is not a profile")
	}
	if len(d.sampleTypes) == 0 {
		return nil, errors.New("it names no sample type")
	}
	if d.values == nil {
		d.values = make([][]int64, len(d.sampleTypes))
	}
	if len(d.values) != len(d.sampleTypes) {
		return nil, fmt.Errorf("it has %d sample types, but its samples have %d values", len(d.sampleTypes), len(d.values))
	}
	r := &resolver{decoder: d}
	p := &profile.Profile{
		DefaultMetric: r.text(d.header[fieldDefaultType]),
		Values:        d.values,
		Stacks:        d.stacks,
		Labels:        d.labels,
		Strings:       []string{""},
		Info: profile.Info{
			PeriodType:    r.metric(d.periodType),
			Period:        int64(d.header[fieldPeriod]),
			TimeNanos:     int64(d.header[fieldTime]),
			DurationNanos: int64(d.header[fieldDuration]),
			DocURL:        r.text(d.header[fieldDocURL]),
		},
	}
	for _, sampleType := range d.sampleTypes {
		p.Metrics = append(p.Metrics, r.metric(sampleType))
	}
	nameUnnamed(p)
	for _, comment := range d.comments {
		p.Comments = append(p.Comments, r.text(uint64(comment)))
	}
	var last uint32
	for _, label := range d.labels.Items {
		last = max(last, label.Key, label.Text, label.Unit)
	}
	for len(p.Strings) <= int(last) && r.err == nil {
		p.Strings = append(p.Strings, r.text(uint64(len(p.Strings))))
	}
	r.resolveLocations(p, r.resolveFunctions(p), r.resolveMappings(p))
	r.resolveStacks(p)
	p.DropFrames, p.KeepFrames = r.text(d.header[fieldDropFrames]), r.text(d.header[fieldKeepFrames])
	if r.err != nil {
		return nil, r.err
	}
	if err := p.Prune(); err != nil {
		return nil, err
	}
	return p, nil
}

func (r *resolver) metric(fields [11]uint64) profile.Metric {
	return profile.Metric{Name: r.text(fields[1]), Unit: r.text(fields[2])}
}

// nameUnnamed lets every metric be chosen by name.
func nameUnnamed(p *profile.Profile) {
	for i, m := range p.Metrics {
		if m.Name != "" {
			continue
		}
		name := "samples"
		if i > 0 || p.MetricIndex(name) >= 0 {
			name += strconv.Itoa(i + 1)
		}
		p.Metrics[i].Name, p.Metrics[i].Unnamed = name, true
	}
}

// lookup gives the position of the record with an ID.
type lookup func(id uint64) (uint32, bool)

// indexByID goes by the first field of each record. Unlike pprof it accepts ID 0:
// the .NET profiler writes that for every function, and refers to them by position.
func (r *resolver) indexByID(records [][11]uint64, kind string) lookup {
	inOrder, unnumbered := true, len(records) > 1
	for i := range records {
		inOrder, unnumbered = inOrder && records[i][1] == uint64(i+1), unnumbered && records[i][1] == 0
	}
	if inOrder || unnumbered {
		return func(id uint64) (uint32, bool) { return uint32(id - 1), id-1 < uint64(len(records)) }
	}
	index := make(map[uint64]uint32, len(records))
	for i, fields := range records {
		if _, taken := index[fields[1]]; taken {
			r.fail("two of its %ss have the ID %d", kind, fields[1])
		}
		index[fields[1]] = uint32(i)
	}
	return func(id uint64) (uint32, bool) {
		i, ok := index[id]
		return i, ok
	}
}

func (r *resolver) resolveFunctions(p *profile.Profile) lookup {
	p.Functions = make([]profile.Function, len(r.functions))
	for i, f := range r.functions {
		p.Functions[i] = profile.Function{Name: cmp.Or(r.text(f[2]), r.text(f[3])), SystemName: r.text(f[3]), File: r.text(f[4]), StartLine: int32(f[5])}
	}
	return r.indexByID(r.functions, "function")
}

func (r *resolver) resolveMappings(p *profile.Profile) lookup {
	for _, m := range r.mappings {
		p.Mappings = append(p.Mappings, profile.Mapping{
			Start: m[2], Limit: m[3], Offset: m[4], File: r.text(m[5]), BuildID: r.text(m[6]),
			HasFunctions: m[7] != 0, HasFilenames: m[8] != 0, HasLineNumbers: m[9] != 0, HasInlineFrames: m[10] != 0,
		})
	}
	return r.indexByID(r.mappings, "mapping")
}

func (r *resolver) resolveLocations(p *profile.Profile, functions, mappings lookup) {
	p.Locations = make([]profile.Location, len(r.locations))
	p.Frames.Items, p.Frames.Ends = make([]profile.Frame, 0, len(r.lines.Items)), make([]uint32, 0, len(r.locations))
	for i, raw := range r.locations {
		p.Locations[i] = profile.Location{Address: raw.address, Mapping: profile.NoMapping, Folded: raw.folded}
		if mapping, ok := mappings(raw.mapping); ok {
			p.Locations[i].Mapping = int32(mapping)
		}
		for _, line := range r.lines.Row(i) {
			function, ok := functions(line.function)
			if !ok {
				r.fail("a location refers to function %d, which is missing", line.function)
			}
			p.Frames.Items = append(p.Frames.Items, profile.Frame{Function: function, Line: line.line, Column: line.column})
		}
		p.Frames.Add()
	}
}

func (r *resolver) resolveStacks(p *profile.Profile) {
	const missing = "a sample refers to a location that is missing"
	inOrder := true
	for i, location := range r.locations {
		inOrder = inOrder && location.id == uint64(i+1)
	}
	if inOrder {
		if len(p.Stacks.Items) > 0 && uint64(r.highest) >= uint64(len(r.locations)) {
			r.fail(missing)
		}
		return
	}
	index := make(map[uint32]uint32, len(r.locations))
	for i, location := range r.locations {
		slot := r.slot(location.id)
		if _, taken := index[slot]; taken {
			r.fail("two of its locations have the ID %d", location.id)
		}
		index[slot] = uint32(i)
	}
	for i, slot := range p.Stacks.Items {
		location, ok := index[slot]
		if !ok {
			r.fail(missing)
			return
		}
		p.Stacks.Items[i] = location
	}
}
