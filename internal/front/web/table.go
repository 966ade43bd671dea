package web

import (
	"fmt"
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
	// At is the row's file and line, if it has them.
	At string `json:"at,omitempty"`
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
	most, err := strconv.Atoi(params.Get("rows"))
	if err != nil || most <= 0 {
		most = usualRows
	}
	by, rows := params.Get("by"), slices.Clone(top.Rows)
	if only := params.Get("only"); only != "" {
		rows = slices.DeleteFunc(rows, func(row view.TopRow) bool { return row.Name != only })
	} else if text := params.Get("q"); text != "" {
		matches := matcher(text)
		rows = slices.DeleteFunc(rows, func(row view.TopRow) bool {
			shown := sub.rowOf(row, by)
			return !matches(row.Name, shown.Label, shown.At)
		})
	}
	kept := view.Costliest(rows, most)
	answer := tableAnswer{sub.summary(top.Summary), []tableRow{}, len(rows) - len(kept)}
	for _, row := range kept {
		answer.Rows = append(answer.Rows, sub.rowOf(row, by))
	}
	return answer, nil
}

func (sub *subject) rowOf(row view.TopRow, by string) tableRow {
	shown := tableRow{TopRow: row, Label: render.BriefName(view.Place{Name: row.Name})}
	if by == "package" {
		shown.Label = row.Name
	} else if !isByFunction(by) {
		shown.Label = sub.shorten(row.Name)
	}
	if row.File != "" {
		shown.File, shown.At = "", fmt.Sprint(sub.shorten(row.File), ":", row.Line)
	}
	return shown
}
