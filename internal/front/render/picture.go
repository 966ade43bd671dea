package render

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"path"
	"strings"
	"unicode"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// Pictures use a monospaced font, so that text can be measured without one.
const (
	pictureFont = `ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace`
	// letterWidth is the widest advance among those fonts, as a share of the font's size.
	letterWidth = 0.61
)

// columns is how many letters' room text takes.
func columns(text string) (n int) {
	for _, r := range text {
		if n++; r >= 0x1F000 || r >= 0xFF00 && r <= 0xFF60 || r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
			n++
		}
	}
	return n
}

func textWidth(text string, size float64) float64 { return float64(columns(text)) * size * letterWidth }

// fit shortens text that is already clean to a number of columns.
func fit(text string, most int) string {
	if columns(text) <= most {
		return text
	}
	kept := []rune(text)
	for kept = kept[:min(len(kept), max(most-1, 0))]; len(kept) > 0 && columns(string(kept)) >= most; {
		kept = kept[:len(kept)-1]
	}
	return string(kept) + "…"
}

// pictureText is Clean, less two more characters that XML forbids.
func pictureText(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r == '\t' || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, Clean(text))
}

// markup builds SVG or HTML. Every string argument is cleaned and escaped.
type markup struct{ bytes.Buffer }

func (m *markup) add(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(pictureText(text))
		}
	}
	fmt.Fprintf(&m.Buffer, format, args...)
}

func (m *markup) script(parts ...string) {
	m.WriteString("<script><![CDATA[\n")
	for _, part := range parts {
		m.WriteString(part)
	}
	m.WriteString("]]></script>\n")
}

// placeName is a place for text: the function without its type arguments, and its line.
func placeName(p view.Place) string {
	p.Name = shortName(p.Name)
	return p.String()
}

// BriefName is a place for a picture: the function as Go source spells it, and no folders.
func BriefName(p view.Place) string {
	switch {
	case path.Ext(p.Name) == ".go" || path.Ext(p.Name) == ".s" || strings.HasPrefix(p.Name, "/"):
		p.Name = path.Join(path.Base(path.Dir(p.Name)), path.Base(p.Name))
	case !strings.Contains(symbol.Short(p.Name), " "):
		p.Name = symbol.Brief(p.Name)
	}
	if p.File != "" {
		p.File = path.Base(p.File)
	}
	return pictureText(p.String())
}

// Caption is the heading of a picture.
type Caption struct {
	Title string
	Notes []string
}

// NewCaption says what a picture is of, in the words of a table's heading. A title goes above that.
func NewCaption(title string, origin input.Origin, s view.Summary) Caption {
	var text strings.Builder
	(&Printer{Out: &text, Width: math.MaxInt}).heading(origin, s)
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(text.String(), "   ", " · ")), "\n")
	if title != "" {
		return Caption{title, lines}
	}
	return Caption{lines[0], lines[1:]}
}

// Figures writes a value with its unit.
type Figures func(float64) string

// FiguresIn is hone's own way with a profile's unit.
func FiguresIn(unit string) Figures {
	return func(value float64) string { return units.Value(value, unit) }
}

// amount writes "12 ms (3.1%)", or with a base "10 ms → 12 ms (+20%)".
func (write Figures) amount(a view.Amount, total float64) string {
	if a.Base != nil {
		return fmt.Sprintf("%s → %s (%s)", write(*a.Base), write(a.Value), change(*a.Base, a.Value))
	}
	return fmt.Sprintf("%s (%s)", write(a.Value), share(a.Value, total))
}

func figure(a view.Amount, s view.Summary) string { return FiguresIn(s.Unit).amount(a, s.Total) }

type colour [3]float64

func (c colour) String() string { return fmt.Sprintf("#%02x%02x%02x", int(c[0]), int(c[1]), int(c[2])) }

// towards mixes in a share of another colour.
func (c colour) towards(other colour, share float64) colour {
	for i := range c {
		c[i] += (other[i] - c[i]) * min(max(share, 0), 1)
	}
	return c
}

var (
	paper = colour{244, 244, 242}
	slate = colour{150, 155, 162}
	more  = colour{214, 48, 39}
	less  = colour{44, 104, 204}
)

// heat is red for cost or growth and blue for a saving, starting from a neutral colour at 0.
func heat(neutral colour, share float64) colour {
	if share < 0 {
		return neutral.towards(less, -share)
	}
	return neutral.towards(more, share)
}

// legendEntry is a colour and its meaning.
type legendEntry struct {
	colour colour
	text   string
}

func (m *markup) legend(x, y float64, entries []legendEntry) {
	for _, entry := range entries {
		m.add(`<rect x="%.0f" y="%.0f" width="11" height="11" rx="2" fill="%v"/><text x="%.0f" y="%.0f" class="note">%s</text>`,
			x, y-10, entry.colour, x+15, y, entry.text)
		x += 30 + textWidth(entry.text, 12)
	}
}
