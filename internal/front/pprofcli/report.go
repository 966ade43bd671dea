package pprofcli

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
)

// report is one command at work, with its own copy of the settings.
type report struct {
	settings
	workbench *workbench
	p         *profile.Profile
	pattern   string
	summary   view.Summary
	// whole is true unless the metric has fractions.
	whole bool
	out   bytes.Buffer
}

func (s *workbench) newReport(with settings, pattern string) (*report, error) {
	r := &report{settings: with, workbench: s, p: s.loaded.Profile, pattern: pattern}
	metric, note, err := s.metric(r.Metric)
	if err = cmp.Or(err, r.check()); err != nil {
		return nil, err
	}
	if note != "" {
		s.warn([]string{note})
	}
	m := r.p.Metrics[metric]
	r.Metric, r.By, r.whole = m.Name, granularities[r.granularity], m.Divisor == 0
	r.summary = view.Summary{Metric: m.Name, Unit: m.Unit}
	if r.tagFocus != "" {
		r.Tags = []string{r.tagFocus}
	}
	if !r.trim {
		r.showAll()
	}
	r.p = r.withTagFrames(r.p)
	return r, nil
}

func (r *report) withTagFrames(p *profile.Profile) *profile.Profile {
	if r.tagRoot+r.tagLeaf == "" {
		return p
	}
	keys := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
	return p.WithTagFrames(keys(r.tagRoot), keys(r.tagLeaf), func(tag profile.Tag) string { return tagText(tag, r.unit) })
}

// metric finds a sample type by its number or name.
func (s *workbench) metric(name string) (index int, note string, err error) {
	p := s.loaded.Profile
	if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < len(p.Metrics) {
		return index, "", nil
	}
	// Older heap profiles call inuse_space just space.
	if short := strings.TrimPrefix(name, "inuse_"); p.MetricIndex(name) < 0 && p.MetricIndex(short) >= 0 {
		name = short
	}
	return p.ChooseMetric(name)
}

func (r *report) showAll() { r.Limit, r.NodeFraction, r.EdgeFraction = 0, 0, 0 }

// accept takes over a view's summary, and passes on its warnings.
func (r *report) accept(summary view.Summary) {
	r.summary = summary
	r.workbench.warn(summary.Warnings)
}

// line writes one line. Names are untrusted, so they are cleaned.
func (r *report) line(format string, args ...any) {
	r.out.WriteString(render.Clean(fmt.Sprintf(format, args...)) + "\n")
}

func (r *report) divided(value float64) float64 {
	if value *= 1 / r.divideBy; r.whole {
		return math.Trunc(value)
	}
	return value
}

func (r *report) value(value float64) string { return label(r.divided(value), r.summary.Unit, r.unit) }

func (r *report) valueOrDot(value float64) string {
	if value == 0 {
		return "."
	}
	return r.value(value)
}

func (r *report) share(value float64) string { return percent(value, r.summary.Total) }

// settleUnit picks one unit for a whole table: that of its smallest node, or with
// headroom one up to 100 times larger if the total is far above.
func (r *report) settleUnit(nodes []view.Node, headroom float64) {
	if r.unit != "minimum" || len(nodes) == 0 {
		return
	}
	smallest := math.Inf(1)
	for _, node := range nodes {
		smallest = min(smallest, cmp.Or(math.Abs(node.Flat), math.Abs(node.Cum), r.summary.Total))
	}
	unitOf := func(value float64) string {
		_, symbol := convert(value, r.summary.Unit, "auto")
		return symbol
	}
	smallest, total := r.divided(smallest), r.divided(r.summary.Total)
	if r.unit = unitOf(smallest); r.unit != unitOf(total) && smallest*headroom < total {
		r.unit = unitOf(smallest * headroom)
	}
	r.unit = cmp.Or(r.unit, r.summary.Unit)
}

func tagText(tag profile.Tag, unit string) string {
	if tag.Text != "" {
		return tag.Text
	}
	return label(float64(tag.Number), tag.Unit, unit)
}

// heading says what the profile is of.
func (r *report) heading() {
	if len(r.p.Mappings) > 0 {
		main := r.p.Mappings[0]
		if binary := r.workbench.binary; binary != nil {
			main.File = filepath.ToSlash(binary.Path)
		}
		if main.File != "" {
			r.line("File: %s", path.Base(main.File))
		}
		if main.BuildID != "" {
			r.line("Build ID: %s", main.BuildID)
		}
	}
	for _, comment := range r.p.Comments {
		if !strings.HasPrefix(comment, "#") {
			r.line("%s", comment)
		}
	}
	if r.Mean {
		r.line("Type: mean_%s", r.summary.Metric)
	} else if i := r.p.MetricIndex(r.summary.Metric); r.summary.Metric != "" && (i < 0 || !r.p.Metrics[i].Unnamed) {
		r.line("Type: %s", r.summary.Metric)
	}
	if r.p.DocURL != "" {
		r.line("Doc: %s", r.p.DocURL)
	}
	if r.p.TimeNanos != 0 {
		r.line("Time: %s", time.Unix(0, r.p.TimeNanos).Format("2006-01-02 15:04:05 MST"))
	}
	if duration := float64(r.p.DurationNanos); duration != 0 {
		busy := ""
		if total, symbol := convert(r.summary.Total, r.summary.Unit, "nanoseconds"); symbol == "ns" && total != 0 {
			busy = "(" + percent(total, duration) + ")"
		}
		r.line("Duration: %s, Total samples = %s %s", label(duration, "ns", "auto"), r.value(r.summary.Total), busy)
	}
}

// name spells a place, with the path of its file trimmed.
func (r *report) name(place view.Place) string {
	if r.By == "filepart" {
		place.Name = r.trimmed(place.Name)
	}
	place.File = r.trimmed(place.File)
	return place.String()
}

// trimmed takes off a prefix of trim_path, or else all up to a folder named like one of source_path.
func (r *report) trimmed(file string) string {
	if file == "" {
		return ""
	}
	file = path.Clean(file)
	for _, dir := range filepath.SplitList(r.sourcePath) {
		if _, rest, ok := strings.Cut(file, "/"+filepath.Base(dir)+"/"); ok && r.trimPath == "" {
			return rest
		}
	}
	for _, prefix := range slices.Concat(filepath.SplitList(r.trimPath), []string{"/proc/self/cwd"}) {
		if rest, ok := strings.CutPrefix(file, strings.TrimSuffix(filepath.ToSlash(prefix), "/")+"/"); ok {
			return rest
		}
	}
	return file
}
