package render

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/finding"
)

// The chart's measures, in pixels. It uses a monospaced font, so that widths can be computed.
const (
	chartChar   = 7.3
	chartRow    = 22
	chartPlot   = 560
	chartMargin = 16
	chartLabels = 200
	chartName   = 64
)

var verdictColours = map[string]string{compare.Better: "#1a7f5a", compare.Worse: "#c8401e", compare.Same: "#8a94a0", compare.Inconclusive: "#d9b44a", "": "#56708f"}

// chart places gains to the right of a centre line, and losses to the left.
type chart struct {
	body           strings.Builder
	left, reach, y float64
}

// gain is a change with its sign turned so that more is better.
func gain(row compare.Row, change float64) float64 {
	if row.HigherIsBetter {
		return change
	}
	return -change
}

func (c *chart) x(gain float64) float64 {
	return c.left + chartPlot/2*(1+max(min(gain/c.reach, 1), -1))
}

func (c *chart) text(x, y float64, attributes, text string) {
	fmt.Fprintf(&c.body, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(Clean(text)))
}

func (c *chart) line(x1, y1, x2, y2 float64, colour string) {
	fmt.Fprintf(&c.body, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

// chartReach is the change at either end of a chart: a round one that holds the rows and the threshold.
func chartReach(shown []*section, threshold float64) float64 {
	widest := 2 * threshold
	for _, s := range shown {
		for _, row := range s.rows {
			// Nothing falls by more than the whole.
			change := finding.Value(row.Change) * 1.1
			widest = max(widest, change, min(-change, 1))
		}
	}
	for _, reach := range []float64{0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1} {
		if widest <= reach {
			return reach
		}
	}
	return 2
}

// ComparisonChart draws each row's change as a bar, with its interval.
func ComparisonChart(w io.Writer, comparison *compare.Comparison) error {
	// A unit in which nothing moved would be a block of empty rows.
	shown := sections(comparison)
	moved := slices.DeleteFunc(slices.Clone(shown), func(s *section) bool {
		return !slices.ContainsFunc(s.rows, func(r compare.Row) bool { return r.Compared() && (r.Change == nil || math.Abs(*r.Change) >= 0.0005) })
	})
	if len(moved) > 0 {
		shown = moved
	}
	c := &chart{y: chartMargin}
	longest := 8
	for _, s := range shown {
		for _, row := range s.rows {
			longest = max(longest, min(utf8.RuneCountInString(Clean(row.Name)), chartName))
		}
	}
	c.left, c.reach = chartMargin+float64(longest)*chartChar+12, chartReach(shown, comparison.Threshold)
	width := c.left + chartPlot + chartLabels
	heading := func(attributes, text string) {
		c.y += chartRow
		c.text(chartMargin, c.y, attributes, clip(text, int((width-2*chartMargin)/chartChar)))
	}
	for _, label := range comparison.Labels[1:] {
		heading(`font-weight="bold"`, verdictLine(comparison, label))
	}
	heading(`fill="#555"`, fmt.Sprintf("Regressions point left, improvements right. Lines are intervals. The band is the threshold, ±%g%%.", math.Round(comparison.Threshold*1e4)/100))
	for _, s := range shown {
		c.y += 12
		title := s.unit + "  " + s.title
		if len(comparison.Labels) > 2 {
			title += "  " + s.label
		}
		heading(`font-weight="bold"`, title)
		c.section(s, comparison.Threshold)
	}
	height := c.y + chartMargin
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0f %.0f" role="img" `+
		`font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="12" fill="#1b1f24">`+"\n"+
		`<title>Changes against the baseline</title><rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n", width, height, width, height, c.body.String())
	return err
}

func (c *chart) section(s *section, threshold float64) {
	top := c.y + chartRow
	bottom := top + float64(len(s.rows))*chartRow
	fmt.Fprintf(&c.body, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="#eef1f4"/>`+"\n", c.x(-threshold), top, c.x(threshold)-c.x(-threshold), bottom-top)
	for _, step := range []float64{-1, -0.5, 0, 0.5, 1} {
		x := c.x(step * c.reach)
		c.line(x, top, x, bottom, "#d5dae0")
		c.text(x, top-5, `text-anchor="middle" font-size="10" fill="#555"`, strings.Replace(signedPercent(gain(s.rows[0], step*c.reach)), ".0", "", 1))
	}
	c.line(c.x(0), top, c.x(0), bottom, "#1b1f24")
	for i, row := range s.rows {
		middle, texts := top+(float64(i)+0.5)*chartRow, comparisonCells(row)
		c.text(c.left-12, middle+4, `text-anchor="end"`, clip(Clean(texts[1]), chartName))
		c.text(c.left+chartPlot+16, middle+4, "", clip(cmp.Or(strings.TrimSpace(texts[4]+" "+texts[0]), row.Note), 24))
		if row.Change == nil && (!row.Compared() || *row.Value == *row.Base) {
			continue
		}
		end := c.x(gain(row, *cmp.Or(row.Change, new(c.reach))))
		fmt.Fprintf(&c.body, `<rect x="%.1f" y="%.1f" width="%.1f" height="14" fill="%s"><title>%s</title></rect>`+"\n",
			min(end, c.x(0)), middle-7, math.Abs(end-c.x(0)), verdictColours[texts[0]], html.EscapeString(Clean(fmt.Sprintf("%s: %s → %s", texts[1], texts[2], texts[3]))))
		if texts[5] != "" {
			low, high := c.x(gain(row, *row.ChangeLow)), c.x(gain(row, *row.ChangeHigh))
			c.line(low, middle, high, middle, "#1b1f24")
			// An interval that runs off the chart is left open at that end.
			for _, x := range []float64{low, high} {
				if c.x(-c.reach) < x && x < c.x(c.reach) {
					c.line(x, middle-4, x, middle+4, "#1b1f24")
				}
			}
		}
	}
	c.y = bottom
}
