package lines

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Landmark is a line by which a format is known, wherever in a log's line it starts.
type Landmark struct {
	// Clue is in every such line, and spares the others the Pattern.
	Clue, Pattern string
}

const numberPattern = `\s*\d+(?:[.,:]\d+)*`

var logSyntax = sync.OnceValue(func() (s struct{ colour, number, name *regexp.Regexp }) {
	s.colour = regexp.MustCompile(`(?:\x1b|\^\[|␛)\[[0-9;?]*[A-Za-z]`)
	s.number = regexp.MustCompile(numberPattern + `|\s+`)
	s.name = regexp.MustCompile(`\pL{2,}(?:[-_.\[]?\d\w*)?`)
	return s
})

// Log is text that may have been copied from a log.
type Log struct {
	// Lines have no colours, if there is a landmark among them.
	Lines []Line
	// prefixes has a pattern for each thing that stands before a landmark, with its numbers free to change.
	prefixes map[string]bool
	// Bare is true if some landmark has nothing before it but space.
	Bare bool
}

// Survey looks at what stands before the landmarks. That is the log's own, be it a time, a name or an indent.
func Survey(text []Line, landmarks ...Landmark) Log {
	const mostPrefixes, longestPrefix = 1000, 400
	log := Log{Lines: text, prefixes: map[string]bool{}}
	for _, landmark := range landmarks {
		pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(landmark.Pattern) })
		for _, line := range text {
			if !strings.Contains(line.Text, landmark.Clue) {
				continue
			}
			plain := withoutColour(line.Text)
			if at := pattern().FindStringIndex(plain); at != nil && at[0] <= longestPrefix && len(log.prefixes) < mostPrefixes {
				log.prefixes[shapeOf(plain[:at[0]])] = true
				log.Bare = log.Bare || strings.TrimSpace(plain[:at[0]]) == ""
			}
		}
	}
	if len(log.prefixes) > 0 {
		log.Lines = make([]Line, 0, len(text))
		for _, line := range text {
			if line.Text = withoutColour(line.Text); line.Text != "" {
				log.Lines = append(log.Lines, line)
			}
		}
	}
	return log
}

func withoutColour(text string) string {
	if strings.Contains(text, "\x1b[") || strings.Contains(text, "^[[") || strings.Contains(text, "␛[") {
		text = logSyntax().colour.ReplaceAllString(text, "")
	}
	// A web page gives its spaces as no-break ones.
	return strings.TrimRight(strings.ReplaceAll(text, "\u00a0", " "), " \t")
}

// shapeOf takes no more space off the end than the prefix has, since the rest is the text's own indent.
func shapeOf(prefix string) string {
	words := strings.TrimRight(prefix, " \t")
	indent := strings.Repeat(`\s?`, len(prefix)-len(words))
	var shape strings.Builder
	end := 0
	for _, at := range logSyntax().number.FindAllStringIndex(words, -1) {
		shape.WriteString(regexp.QuoteMeta(words[end:at[0]]))
		if end = at[1]; strings.TrimSpace(words[at[0]:end]) == "" {
			shape.WriteString(`\s+`)
		} else {
			shape.WriteString(numberPattern)
		}
	}
	return strings.ToValidUTF8(shape.String()+regexp.QuoteMeta(words[end:]), "\uFFFD") + indent
}

// Unwrapped returns the lines without the log's prefixes, and how many writers those tell apart, such as web-1 and web-2.
// Each writer's lines come together, in their order.
func (l Log) Unwrapped() (text []Line, writers int) {
	shapes := slices.DeleteFunc(slices.Sorted(maps.Keys(l.prefixes)), func(shape string) bool { return shape == "" })
	prefix, err := regexp.Compile(`^(?:` + strings.Join(shapes, "|") + `)`)
	if len(shapes) == 0 || err != nil {
		return l.Lines, 1
	}
	prefix.Longest()
	var streams [][]Line
	byWriter, current := map[string]int{}, 0
	for _, line := range l.Lines {
		// A line with no prefix goes on from the one before.
		if found := prefix.FindString(line.Text); found != "" {
			writer := strings.Join(logSyntax().name.FindAllString(found, -1), " ")
			if _, known := byWriter[writer]; !known {
				byWriter[writer] = len(byWriter)
			}
			line.Text, current = line.Text[len(found):], byWriter[writer]
		}
		if current == len(streams) {
			streams = append(streams, nil)
		}
		if line.Text != "" {
			streams[current] = append(streams[current], line)
		}
	}
	return slices.Concat(streams...), cmp.Or(len(byWriter), 1)
}
