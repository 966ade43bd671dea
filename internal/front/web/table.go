package web

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
)

const usualRows = 300

type tableAnswer struct {
	summary
	Rows []tableRow `json:"rows"`
	// Omitted counts the rows that match the search, but are not among the costliest.
	Omitted int `json:"omitted"`
}

type tableRow struct {
	view.TopRow
	Label string `json:"label"`
}

func (s *Site) topOf(params url.Values) (*subject, *view.Top, error) {
	sub, q, err := s.selected(params)
	if err != nil {
		return nil, nil, err
	}
	top, err := s.tops.get(queryKey(params), func() (*view.Top, error) { return view.NewTop(sub.profile, sub.base, q) })
	return sub, top, err
}

// table gives the costliest rows by flat and by cum, so that the page can sort by either. With "only" it gives one name's.
func (s *Site) table(params url.Values) (any, error) {
	sub, top, err := s.topOf(params)
	if err != nil {
		return nil, err
	}
	matches := matcher(params.Get("q"))
	if only := params.Get("only"); only != "" {
		matches = func(name string) bool { return name == only }
	}
	most, err := strconv.Atoi(params.Get("rows"))
	if err != nil || most <= 0 {
		most = usualRows
	}
	rows := slices.DeleteFunc(slices.Clone(top.Rows), func(row view.TopRow) bool { return !matches(row.Name) })
	kept := view.Costliest(rows, most)
	answer := tableAnswer{sub.summary(top.Summary), []tableRow{}, len(rows) - len(kept)}
	for _, row := range kept {
		label := render.BriefName(view.Place{Name: row.Name})
		if by := params.Get("by"); by == "package" {
			label = row.Name
		} else if !isByFunction(by) {
			label = sub.shorten(row.Name)
		}
		if row.File != "" {
			row.File = sub.shorten(row.File)
		}
		answer.Rows = append(answer.Rows, tableRow{row, label})
	}
	return answer, nil
}
