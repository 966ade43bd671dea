package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/units"
)

// Runs is the list of stored runs.
type Runs struct {
	Dir   string       `json:"dir"`
	Bytes int64        `json:"bytes"`
	Runs  []RunSummary `json:"runs"`
}

// RunSummary is one row of Runs.
type RunSummary struct {
	Run       string    `json:"run"`
	ID        string    `json:"id"`
	Names     []string  `json:"names"`
	Kind      string    `json:"kind"`
	Created   time.Time `json:"created"`
	GoVersion string    `json:"go_version"`
	Commit    string    `json:"commit"`
	Dirty     bool      `json:"dirty"`
	Targets   []string  `json:"targets"`
	// Variants are the labels of a comparison's sides.
	Variants   []string `json:"variants"`
	Bytes      int64    `json:"bytes"`
	Incomplete bool     `json:"incomplete"`
	Imported   bool     `json:"imported"`
	// Error is why the run does not open.
	Error string `json:"error,omitempty"`
}

// NewRuns lists a store's runs, oldest first.
func NewRuns(s *store.Store) (Runs, error) {
	numbers, err := s.Numbers()
	if err != nil {
		return Runs{}, err
	}
	names, err := s.Names()
	list := Runs{Dir: s.Dir, Bytes: s.Size(), Runs: []RunSummary{}}
	for _, number := range numbers {
		list.Runs = append(list.Runs, summarize(s, number, names[number]))
	}
	return list, err
}

func summarize(s *store.Store, number int, names []string) RunSummary {
	summary := RunSummary{Run: fmt.Sprint("@", number), Names: append([]string{}, names...), Targets: []string{}, Variants: []string{}}
	r, err := s.Load(number)
	if err != nil {
		summary.Error = err.Error()
		return summary
	}
	summary.ID, summary.Kind, summary.Created, summary.Bytes = r.ID, r.Kind, r.Created, r.Size()
	summary.Incomplete, summary.Imported = r.Incomplete, r.Imported
	if len(r.Variants) > 0 {
		v := r.Variants[len(r.Variants)-1]
		summary.GoVersion, summary.Commit, summary.Dirty = v.GoVersion, v.Commit, v.Dirty
	}
	for _, v := range r.Variants {
		if v.Label != "" {
			summary.Variants = append(summary.Variants, v.Label)
		}
	}
	for _, t := range r.Targets {
		if !slices.Contains(summary.Targets, t.Name) {
			summary.Targets = append(summary.Targets, t.Name)
		}
	}
	return summary
}

// Runs writes the list as a table.
func (p *Printer) Runs(list Runs) {
	if len(list.Runs) == 0 {
		p.Line("There are no stored runs in %s. hone bench makes one.", list.Dir)
		return
	}
	rows := [][]styled{cells(p.dim, "run", "name", "when", "kind", "go", "commit", "size", "measured")}
	for _, r := range list.Runs {
		if r.Error != "" {
			rows = append(rows, append(cells(plain, r.Run, "", "", "", "", "", ""), p.bad(r.Error)))
			continue
		}
		commit := r.Commit[:min(len(r.Commit), 8)]
		if r.Dirty && commit != "" {
			commit += "+"
		}
		measured := plain(strings.Join(r.Targets[:min(len(r.Targets), 2)], ", "))
		if len(r.Targets) > 2 {
			measured += plain(fmt.Sprintf(" and %d more", len(r.Targets)-2))
		}
		if r.Incomplete {
			measured += p.caution(" (incomplete)")
		}
		if r.Imported {
			measured += p.dim(" (imported)")
		}
		rows = append(rows, append(cells(plain, r.Run, strings.Join(r.Names, ", "), r.Created.Local().Format("2006-01-02 15:04"),
			r.Kind, r.GoVersion, commit, units.Bytes(float64(r.Bytes))), measured))
	}
	p.table("", "llllllrl", rows)
	p.Line("\n%s in %s. Runs share equal files.", units.Bytes(float64(list.Bytes)), list.Dir)
}
