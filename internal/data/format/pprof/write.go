package pprof

import (
	"io"
	"math"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hone/hone/internal/model/profile"
)

// Write writes p as gzipped profile.proto. The format has only integers, so
// fractional values are rounded. Like the reader it works on the columns, since
// building pprof's object graph first would cost more than a whole merge.
func Write(w io.Writer, p *profile.Profile) error {
	zip := gzip.NewWriter(w)
	if _, err := zip.Write(Encode(p)); err != nil {
		return err
	}
	return zip.Close()
}

// Encode returns p as profile.proto, not zipped.
func Encode(p *profile.Profile) []byte {
	e := &encoder{index: map[string]uint64{}}
	e.text("")
	for _, m := range p.Metrics {
		if m.Unnamed {
			m.Name = ""
		}
		e.record(fieldSampleType, e.metric(m))
	}
	for s := range p.Len() {
		e.record(fieldSample, e.sample(p, s))
	}
	for i, m := range p.Mappings {
		e.record(fieldMapping, appendScalars(nil, uint64(i+1), m.Start, m.Limit, m.Offset, e.text(m.File), e.text(m.BuildID),
			protowire.EncodeBool(m.HasFunctions), protowire.EncodeBool(m.HasFilenames),
			protowire.EncodeBool(m.HasLineNumbers), protowire.EncodeBool(m.HasInlineFrames)))
	}
	for i, l := range p.Locations {
		body := appendScalars(nil, uint64(i+1), uint64(l.Mapping+1), l.Address, 0, protowire.EncodeBool(l.Folded))
		for _, f := range p.Frames.Row(i) {
			body = appendBytes(body, 4, appendScalars(nil, uint64(f.Function+1), uint64(f.Line), uint64(f.Column)))
		}
		e.record(fieldLocation, body)
	}
	for i, f := range p.Functions {
		e.record(fieldFunction, appendScalars(nil, uint64(i+1), e.text(f.Name), e.text(f.SystemName), e.text(f.File), uint64(f.StartLine)))
	}
	e.record(fieldPeriodType, e.metric(p.PeriodType))
	e.scalar(fieldPeriod, uint64(p.Period))
	e.scalar(fieldTime, uint64(p.TimeNanos))
	e.scalar(fieldDuration, uint64(p.DurationNanos))
	e.scalar(fieldDefaultType, e.text(p.DefaultMetric))
	e.scalar(fieldDropFrames, e.text(p.DropFrames))
	e.scalar(fieldKeepFrames, e.text(p.KeepFrames))
	e.scalar(fieldDocURL, e.text(p.DocURL))
	for _, comment := range p.Comments {
		e.scalar(fieldComment, e.text(comment))
	}
	return append(e.out, e.strings...)
}

type encoder struct {
	out, strings, body, packed []byte
	index                      map[string]uint64
}

func (e *encoder) text(s string) uint64 {
	i, ok := e.index[s]
	if !ok {
		i = uint64(len(e.index))
		e.index[s] = i
		e.strings = appendBytes(e.strings, fieldString, []byte(s))
	}
	return i
}

func (e *encoder) record(field protowire.Number, body []byte) {
	e.out = appendBytes(e.out, field, body)
}

func (e *encoder) scalar(field protowire.Number, value uint64) {
	e.out = appendScalar(e.out, field, value)
}

func (e *encoder) metric(m profile.Metric) []byte {
	return appendScalars(nil, e.text(m.Name), e.text(m.Unit))
}

func (e *encoder) sample(p *profile.Profile, s int) []byte {
	e.packed = e.packed[:0]
	for _, location := range p.Stacks.Row(s) {
		e.packed = protowire.AppendVarint(e.packed, uint64(location)+1)
	}
	e.body = appendBytes(e.body[:0], 1, e.packed)
	e.packed = e.packed[:0]
	for i, m := range p.Metrics {
		value := p.Values[i][s]
		if m.Divisor != 0 {
			value = int64(math.Round(m.Scale(value)))
		}
		e.packed = protowire.AppendVarint(e.packed, uint64(value))
	}
	e.body = appendBytes(e.body, 2, e.packed)
	for _, l := range p.Labels.Row(s) {
		e.packed = appendScalars(e.packed[:0], e.text(p.Strings[l.Key]), e.text(p.Strings[l.Text]), uint64(l.Number), e.text(p.Strings[l.Unit]))
		e.body = appendBytes(e.body, 3, e.packed)
	}
	return e.body
}

func appendBytes(out []byte, field protowire.Number, data []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(out, field, protowire.BytesType), data)
}

func appendScalar(out []byte, field protowire.Number, value uint64) []byte {
	if value == 0 {
		return out
	}
	return protowire.AppendVarint(protowire.AppendTag(out, field, protowire.VarintType), value)
}

// appendScalars writes values as the fields numbered 1, 2, 3…
func appendScalars(out []byte, values ...uint64) []byte {
	for i, value := range values {
		out = appendScalar(out, protowire.Number(i+1), value)
	}
	return out
}
