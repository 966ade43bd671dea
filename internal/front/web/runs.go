package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/run"
)

func (s *Site) runs(url.Values) (any, error) {
	kept, err := store.Locate(s.Loader.Dir)
	if err != nil {
		return nil, err
	}
	return render.NewRuns(kept)
}

type historyAnswer struct {
	Units []string `json:"units"`
	// Points are oldest first.
	Points []historyPoint `json:"points"`
}

// historyPoint is one run's figures for a target. A comparison has a point for each variant.
type historyPoint struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Created   time.Time `json:"created"`
	Commit    string    `json:"commit"`
	Dirty     bool      `json:"dirty"`
	GoVersion string    `json:"go_version"`
	// Setting differs between points whose figures cannot be taken as a change in the code.
	Setting  string               `json:"setting"`
	Measured map[string]float64   `json:"measured"`
	Samples  map[string][]float64 `json:"samples"`
}

// history gives a target's figures in the latest runs that measured it.
func (s *Site) history(params url.Values) (any, error) {
	const mostPoints = 100
	kept, err := store.Locate(s.Loader.Dir)
	if err != nil {
		return nil, err
	}
	numbers, err := kept.Numbers()
	answer := historyAnswer{[]string{}, []historyPoint{}}
	for _, number := range slices.Backward(numbers) {
		stored, err := kept.Load(number)
		// The list of runs says why one does not open.
		if err != nil || len(answer.Points) >= mostPoints {
			continue
		}
		for index := range slices.Backward(stored.Variants) {
			r := storedRun{Run: stored, variant: index}
			if t := r.target(params.Get("target")); t != nil && t.Status == run.StatusOK {
				answer.add(r, t)
			}
		}
	}
	slices.Reverse(answer.Points)
	slices.SortStableFunc(answer.Points, func(a, b historyPoint) int { return a.Created.Compare(b.Created) })
	run.SortUnits(answer.Units)
	return answer, err
}

func (a *historyAnswer) add(r storedRun, t *run.Target) {
	v := r.Variants[r.variant]
	point := historyPoint{
		ID: r.id(), Title: r.title(), Created: r.Created, Commit: v.Commit, Dirty: v.Dirty, GoVersion: v.GoVersion,
		Setting:  strings.Join(slices.Concat([]string{v.GoVersion, v.GOARCH, v.Emulator, r.Machine.CPU}, v.BuildFlags), " "),
		Measured: t.Medians(), Samples: map[string][]float64{},
	}
	maps.Copy(point.Measured, t.Measured)
	delete(point.Measured, run.UnitExitCode)
	for unit := range point.Measured {
		if point.Samples[unit] = append([]float64{}, t.Values(unit)...); !slices.Contains(a.Units, unit) {
			a.Units = append(a.Units, unit)
		}
	}
	a.Points = append(a.Points, point)
}
