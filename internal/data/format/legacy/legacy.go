// Package legacy reads the formats that came before profile.proto, through pprof's own parser.
package legacy

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	reference "github.com/google/pprof/profile"

	"github.com/hone/hone/internal/data/format/lines"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// IsBinary reports whether head starts a binary CPU profile: the words 0 and 3, of either size and byte order.
func IsBinary(head []byte) bool {
	const zero = "\x00\x00\x00\x00"
	return slices.ContainsFunc([]string{
		zero + "\x03\x00\x00\x00", zero + "\x00\x00\x00\x03", zero + zero + "\x03\x00\x00\x00" + zero, zero + zero + zero + "\x00\x00\x00\x03",
	}, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// ReadBinary reads a CPU profile of gperftools, Java or early Go.
func ReadBinary(r io.Reader, _ int) (*profile.Profile, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return convert(data, nil)
}

func isHeading(line lines.Line) bool {
	return slices.ContainsFunc([]string{"heap profile:", "--- contention", "--- mutex:", "--- heapz", "--- threadz", "--- Thread "},
		func(heading string) bool { return strings.HasPrefix(line.Text, heading) })
}

// IsText reports whether the text is a heap, contention or thread profile.
func IsText(text []lines.Line) bool { return slices.ContainsFunc(text, isHeading) }

// ReadText reads such a profile. Go writes the names of its frames in comments, which are kept.
func ReadText(text []lines.Line) (*profile.Profile, error) {
	var skipped lines.Skipped
	start := slices.IndexFunc(text, isHeading)
	for _, line := range text[:start] {
		skipped.Add(line)
	}
	var data bytes.Buffer
	names := map[uint64]profile.Call{}
	for _, line := range text[start:] {
		data.WriteString(line.Text + "\n")
		if address, call, ok := FrameComment(line.Text); ok && call.Function != "" {
			names[address] = call
		}
	}
	p, err := convert(data.Bytes(), names)
	if err != nil {
		return nil, err
	}
	return skipped.Warn(p, "part of the profile"), nil
}

// FrameComment reads "#\t0x4a1b\tmain.f+0x1b\t/src/f.go:12". Go prints the address alone if it has no name for it.
func FrameComment(text string) (address uint64, call profile.Call, ok bool) {
	text, isComment := strings.CutPrefix(text, "#")
	if !isComment {
		return 0, call, false
	}
	text = strings.TrimSpace(text)
	hex, _, _ := strings.Cut(strings.ReplaceAll(text, "\t", " "), " ")
	address, err := strconv.ParseUint(hex, 0, 64)
	if err != nil || !strings.HasPrefix(hex, "0x") {
		return 0, call, false
	}
	name, rest, _ := strings.Cut(text[len(hex):], "+0x")
	file, digits := lines.CutLast(strings.TrimLeft(rest, "0123456789abcdef"), ":")
	line, _ := strconv.Atoi(digits)
	return address, profile.Call{Function: strings.TrimSpace(name), File: strings.TrimSpace(file), Line: line}, true
}

func convert(data []byte, names map[uint64]profile.Call) (*profile.Profile, error) {
	parsed, err := reference.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("it starts like one of pprof's legacy formats, but is damaged: %w", err)
	}
	if len(names) > 0 {
		name(parsed, names)
	}
	var encoded bytes.Buffer
	if err := parsed.WriteUncompressed(&encoded); err != nil {
		return nil, err
	}
	return pprof.Read(&encoded, encoded.Len())
}

func name(p *reference.Profile, names map[uint64]profile.Call) {
	functions := map[profile.Call]*reference.Function{}
	for _, location := range p.Location {
		call, ok := names[location.Address]
		if !ok {
			continue
		}
		key := profile.Call{Function: call.Function, File: call.File}
		if functions[key] == nil {
			functions[key] = &reference.Function{ID: uint64(len(p.Function) + 1), Name: call.Function, SystemName: call.Function, Filename: call.File}
			p.Function = append(p.Function, functions[key])
		}
		location.Line = []reference.Line{{Function: functions[key], Line: int64(call.Line)}}
	}
	// Go leaves runtime.goexit and the allocator's frames without a comment, and out of its protobuf profiles.
	unnamed := func(l *reference.Location) bool { return len(l.Line) == 0 }
	outsideRuntime := func(l *reference.Location) bool { return !symbol.IsRuntime(l.Line[0].Function.Name) }
	for _, sample := range p.Sample {
		named := slices.DeleteFunc(slices.Clone(sample.Location), unnamed)
		if p.PeriodType.Unit == "bytes" {
			// An allocator's frame gets a name all the same if another stack is wholly in the runtime.
			named = named[max(slices.IndexFunc(named, outsideRuntime), 0):]
		}
		if len(named) > 0 {
			sample.Location = named
		}
	}
	// The parser's list of frames to drop is for C++, and would take the runtime's lock functions too.
	p.DropFrames, p.KeepFrames = "", ""
}
