package pprofcli

import (
	"io"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/data/format/raw"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
)

// filtered is the whole profile as the settings leave it.
func (r *report) filtered() (*profile.Profile, error) {
	filtered, warnings, err := r.Apply(r.p)
	if err != nil {
		return nil, err
	}
	r.workbench.warn(warnings)
	p := *filtered
	if r.NoInlines {
		p = *p.WithoutInlines()
	}
	// pprof gives a profile with no mappings an empty one, and names the first after the binary given.
	p.Mappings = slices.Clone(p.Mappings)
	if len(p.Mappings) == 0 {
		p.Mappings, p.Locations = []profile.Mapping{{}}, slices.Clone(p.Locations)
		for i := range p.Locations {
			p.Locations[i].Mapping = 0
		}
	}
	if binary := r.workbench.binary; binary != nil {
		p.Mappings[0].File = binary.Path
	}
	return &p, nil
}

func (r *report) raw() error {
	p, err := r.filtered()
	if err != nil {
		return err
	}
	text, err := raw.Text(p)
	for line := range strings.Lines(text) {
		r.line("%s", strings.TrimSuffix(line, "\n"))
	}
	return err
}

func (r *report) proto() error {
	p, err := r.filtered()
	if err != nil {
		return err
	}
	if r.divideBy != 1 {
		p = p.DividedBy(r.divideBy)
	}
	return pprof.Write(&r.out, p)
}

func (r *report) callgrind() error {
	r.showAll()
	r.By = "address"
	g, err := view.NewGraph(r.p.DividedBy(r.divideBy), nil, r.Query)
	if err != nil {
		return err
	}
	r.accept(g.Summary)
	r.divideBy = 1
	r.settleUnit(g.Nodes, 1)
	size, _ := convert(1, g.Unit, r.unit)
	return render.Callgrind(&r.out, g, r.unit, 1/size)
}

func (r *report) picture(draw func(io.Writer, render.Caption, *view.Graph, render.Figures) error) error {
	if r.Limit == usualCount {
		r.Limit = usualGraphNodes
	}
	// As in pprof, the order of a table does not choose a picture's nodes.
	r.Sort = ""
	g, err := view.NewPicture(r.p, nil, r.Query)
	if err != nil {
		return err
	}
	r.accept(g.Summary)
	r.settleUnit(g.Nodes, 100)
	r.heading()
	lines := slices.Concat(strings.FieldsFunc(r.out.String(), func(r rune) bool { return r == '\n' }), r.activeFilters())
	r.out.Reset()
	caption := render.Caption{Title: strings.Join(r.workbench.loaded.Sources[:min(len(r.workbench.loaded.Sources), 3)], ", "), Notes: lines}
	return draw(&r.out, caption, g, r.value)
}
