// Package goroutines reads Go's goroutine profiles as text: counted stacks (debug=1), and
// the dumps of debug=2, a panic or SIGQUIT.
package goroutines

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hone/hone/internal/data/format/lines"
	"github.com/hone/hone/internal/model/profile"
)

// DumpHeader is the pattern of the line above each goroutine's stack.
const DumpHeader = `goroutine \d+ (?:\w+=\S+ )*\[(.*?)(?: labels:(\{.*\}))?\](?: (\{.*\}))?:$`

var dumpHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + DumpHeader) })

func isDumpHeader(line lines.Line) bool {
	return strings.HasPrefix(line.Text, "goroutine ") && dumpHeader().MatchString(line.Text)
}

// IsDump reports whether the text holds a goroutine's stack, perhaps among other output.
func IsDump(text []lines.Line) bool { return slices.ContainsFunc(text, isDumpHeader) }

// ReadDump makes a sample of each goroutine, labelled with its state, its wait and its creator.
func ReadDump(text []lines.Line) (*profile.Profile, error) {
	b := newBuilder("goroutine")
	var skipped lines.Skipped
	var calls []profile.Call
	var labels []profile.Label
	// inAncestor is true in the stacks of the goroutines that started this one, which no longer run.
	var inAncestor bool
	flush := func() {
		if labels != nil {
			b.Add(b.Stack(calls...), labels, 1)
		}
	}
	for i := 0; i < len(text); i++ {
		line := text[i]
		call, gap := positionAfter(text[i:])
		if labels != nil && call.File != "" {
			for _, other := range text[i+1 : i+1+gap] {
				skipped.Add(other)
			}
			i += gap
		}
		switch creator, created := strings.CutPrefix(line.Text, "created by "); {
		case isDumpHeader(line):
			flush()
			calls, labels, inAncestor = calls[:0], headerLabels(b, line.Text), false
		case labels == nil:
			skipped.Add(line)
		case strings.HasPrefix(line.Text, "[originating from goroutine "):
			inAncestor = true
		case strings.HasPrefix(line.Text, "...") && strings.HasSuffix(line.Text, " elided..."):
			if !inAncestor {
				labels = append(labels, b.Label("frames", "elided"))
			}
		case call.File == "":
			skipped.Add(line)
		case inAncestor:
			i++
		case created:
			creator, _, _ = strings.Cut(creator, " in goroutine ")
			labels = append(labels, b.Label("created_by", creator))
			i++
		default:
			call.Function, _ = lines.CutLast(line.Text, "(")
			// An inlined call has no arguments to print.
			call.Inlined = strings.HasSuffix(line.Text, "(...)")
			calls = append(calls, call)
			i++
			if err := line.CheckDepth(len(calls)); err != nil {
				return nil, err
			}
		}
	}
	flush()
	return skipped.Warn(b.Profile(), "part of a goroutine's stack"), nil
}

func newBuilder(kind string) *profile.Builder {
	metric := profile.Metric{Name: kind, Unit: "count"}
	return profile.NewBuilder(profile.Info{PeriodType: metric, Period: 1}, metric)
}

// isCall reports whether a line surely names a function. A log's own lines have a space before any bracket, as do a few of the compiler's names.
func isCall(text string) bool {
	name, _, _ := strings.Cut(text, "(")
	return strings.HasPrefix(text, "created by ") || strings.HasSuffix(text, ")") && name != "" && !strings.ContainsAny(name, " \t")
}

// positionAfter finds the position of the call on the first line, and counts the lines of other output between the two.
func positionAfter(text []lines.Line) (call profile.Call, gap int) {
	sure := isCall(text[0].Text)
	if !sure && !strings.HasSuffix(text[0].Text, ")") {
		return call, 0
	}
	for gap, line := range text[1:] {
		if call = position(line.Text); call.File != "" || !sure || isCall(line.Text) || isDumpHeader(line) {
			return call, gap
		}
	}
	return call, 0
}

// position reads "\t/src/file.go:12 +0x1d fp=0x…". The file is empty for any other line.
func position(text string) profile.Call {
	// Syslog spells the tab out, and other logs drop it.
	text, indented := strings.CutPrefix(text, "#011")
	indented = indented || strings.IndexAny(text, " \t") == 0
	file, rest := lines.CutLast(strings.TrimSpace(text), ":")
	digits, offset, _ := strings.Cut(rest, " ")
	number, err := strconv.Atoi(digits)
	if err != nil || !indented && !strings.HasPrefix(offset, "+0x") && (offset != "" || !strings.HasSuffix(file, ".go")) {
		return profile.Call{}
	}
	return profile.Call{File: file, Line: number}
}

func headerLabels(b *profile.Builder, header string) []profile.Label {
	match := dumpHeader().FindStringSubmatch(header)
	parts := strings.Split(match[1], ", ")
	labels := []profile.Label{b.Label(profile.StateLabel, parts[0])}
	for _, part := range parts[1:] {
		if minutes, err := strconv.ParseInt(strings.TrimSuffix(part, " minutes"), 10, 32); err == nil {
			labels = append(labels, profile.Label{Key: b.String(profile.WaitLabel), Number: minutes * 60, Unit: b.String("seconds")})
		} else if part == "locked to thread" {
			labels = append(labels, b.Label("thread", "locked"))
		}
	}
	return append(labels, userLabels(b, match[2]+match[3])...)
}

var labelPair = sync.OnceValue(func() *regexp.Regexp {
	const word = `("(?:[^"\\]|\\.)*"|[^\s"{},:]+)`
	return regexp.MustCompile(word + `: ?` + word)
})

// userLabels reads {"key":"value", …}. It resembles JSON, but its strings are quoted as Go's are, if at all.
func userLabels(b *profile.Builder, text string) (labels []profile.Label) {
	unquote := func(word string) string {
		if plain, err := strconv.Unquote(word); err == nil {
			return plain
		}
		return word
	}
	for _, pair := range labelPair().FindAllStringSubmatch(text, -1) {
		if value := unquote(pair[2]); value != "" {
			labels = append(labels, b.Label(unquote(pair[1]), value))
		}
	}
	return labels
}
