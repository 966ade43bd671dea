package web

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/run"
)

type historyAnswer struct {
	Units []choice `json:"units"`
	// Points are the measurements with the same settings as the one on show, oldest first.
	Points []historyPoint `json:"points"`
	// Others has the newest point of each other setting.
	Others []otherSetting `json:"others"`
}

// historyPoint is the figures of a target in one variant of a run.
type historyPoint struct {
	ID       string               `json:"id"`
	Run      string               `json:"run"`
	Created  time.Time            `json:"created"`
	Commit   string               `json:"commit"`
	Dirty    bool                 `json:"dirty"`
	Measured map[string]float64   `json:"measured"`
	Samples  map[string][]float64 `json:"samples"`
}

type otherSetting struct {
	historyPoint
	Count       int      `json:"count"`
	Differences []string `json:"differences"`
}

// history gives a target's figures in the latest runs that measured it in the same way.
func (s *Site) history(params url.Values) (any, error) {
	const mostPoints = 100
	answer := historyAnswer{[]choice{}, []historyPoint{}, []otherSetting{}}
	o, err := s.resolve(params.Get("src"))
	if err != nil {
		return nil, err
	}
	id := params.Get("target")
	open := slices.IndexFunc(o.runs, func(r storedRun) bool { return r.target(id) != nil })
	if open < 0 {
		return answer, nil
	}
	shown := o.runs[open].target(id)
	settings := o.runs[open].Settings(shown)
	measurements, err := s.measurementsOf(id)
	units := map[string]float64{}
	for _, r := range slices.Backward(measurements) {
		point, differences := pointOf(r, r.target(id)), run.Unlike(r.Settings(r.target(id)), settings)
		switch known := slices.IndexFunc(answer.Others, func(other otherSetting) bool { return slices.Equal(other.Differences, differences) }); {
		case known >= 0:
			answer.Others[known].Count++
		case len(differences) > 0:
			answer.Others = append(answer.Others, otherSetting{point, 1, differences})
		case len(answer.Points) < mostPoints:
			answer.Points = append(answer.Points, point)
			maps.Copy(units, point.Measured)
		}
	}
	slices.Reverse(answer.Points)
	for _, unit := range run.SortUnits(slices.Collect(maps.Keys(units))) {
		answer.Units = append(answer.Units, choice{unit, render.FigureName(unit, shown.Per)})
	}
	return answer, err
}

// measurementsOf returns the variants of the stored runs that measured a target, oldest first.
func (s *Site) measurementsOf(target string) (found []storedRun, err error) {
	kept, err := store.Locate(s.Loader.Dir)
	if err != nil {
		return nil, err
	}
	numbers, err := kept.Numbers()
	for _, number := range numbers {
		stored, err := kept.Load(number)
		// The list of runs says why one does not open.
		if err != nil {
			continue
		}
		for index := range stored.Variants {
			r := storedRun{Run: stored, variant: index}
			if t := r.target(target); t != nil && t.Status == run.StatusOK {
				found = append(found, r)
			}
		}
	}
	// An imported run may be older than its number says.
	slices.SortStableFunc(found, func(a, b storedRun) int { return a.Created.Compare(b.Created) })
	return found, err
}

func figuresOf(t *run.Target) map[string]float64 {
	figures := t.Medians()
	maps.Copy(figures, t.Measured)
	delete(figures, run.UnitExitCode)
	return figures
}

func pointOf(r storedRun, t *run.Target) historyPoint {
	v := r.Variants[r.variant]
	point := historyPoint{
		ID: r.id(), Run: r.Ref(), Created: r.Created, Commit: v.Commit, Dirty: v.Dirty,
		Measured: figuresOf(t), Samples: map[string][]float64{},
	}
	for unit := range point.Measured {
		point.Samples[unit] = append([]float64{}, t.Values(unit)...)
	}
	return point
}
