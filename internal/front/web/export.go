package web

import (
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/rules"
)

// A file has no server to ask for more, so it holds finer trees and longer tables than a first answer does.
const (
	fileFraction = 1.0 / 10_000
	fileFrames   = 60_000
	fileRows     = 1000
	// fileFunctions is shared among the file's targets and metrics, so that a run of many stays small.
	fileFunctions                  = 200
	fewestFunctions, mostFunctions = 3, 20
)

// export collects the answers to some of the questions that the page will ask.
type export struct {
	*Site
	answers []keptAnswer
}

type keptAnswer struct {
	key  string
	json []byte
}

// Export writes the site as one page that needs no server.
func (s *Site) Export(w io.Writer) error {
	if s.start.Get("src") == "" {
		return errors.New("there is nothing to show: give a profile, or measure something first with hone bench")
	}
	o, err := s.outlineOf(s.start.Get("src"))
	if err != nil {
		return err
	}
	state, profiles := with(s.start, "fn", "", "by", "", "q", "", "target", "", "metric", ""), 0
	for _, t := range o.Targets {
		profiles += len(t.Metrics)
	}
	functions := min(max(fileFunctions/max(profiles, 1), fewestFunctions), mostFunctions)
	parts := []func(*export){func(e *export) { e.common(state) }}
	for _, t := range o.Targets {
		state := with(state, "target", t.ID)
		parts = append(parts, func(e *export) { e.target(state, t) })
		for _, m := range t.Metrics {
			parts = append(parts, func(e *export) { e.metric(with(state, "metric", m.ID), functions) })
		}
	}
	answers := s.pack(parts)
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return s.writePage(w, answers)
}

// pack works out parts side by side, and packs them in their order, so that the file is the same every time.
func (s *Site) pack(parts []func(*export)) *packed {
	// More would push each other's views out of the site's memos.
	const atOnce = 2
	done := make([]chan []keptAnswer, len(parts))
	for i := range done {
		done[i] = make(chan []keptAnswer, 1)
	}
	var running errgroup.Group
	running.SetLimit(atOnce)
	go func() {
		for i, part := range parts {
			running.Go(func() error {
				e := &export{Site: s}
				if s.ctx.Err() == nil {
					part(e)
				}
				done[i] <- e.answers
				return nil
			})
		}
	}()
	all := newPacked()
	for _, answers := range done {
		for _, answer := range <-answers {
			all.add(answer.key, answer.json)
		}
	}
	return all
}

// fileKey is how the page finds an answer. ui/src/saved.ts has the same list.
func fileKey(route string, params url.Values) string {
	if route == "outline" {
		return route + "\n" + params.Get("src")
	}
	return route + "\n" + keyOf(params, "target", "metric", "by", "mode", "fn", "finding", "step", "kind")
}

// keep records an answer, or its error for the page to show.
func (e *export) keep(route string, params url.Values, answer any, err error) {
	encoded, _ := encode(answer, err)
	e.answers = append(e.answers, keptAnswer{fileKey(route, params), encoded})
}

func (e *export) ask(route string, params url.Values) {
	if e.ctx.Err() == nil {
		answer, err := questions()[route](e.Site, params)
		e.keep(route, params, answer, err)
	}
}

func (e *export) common(state url.Values) {
	e.ask("outline", state)
	for _, kind := range rules.Kinds() {
		e.ask("lesson", with(state, "kind", kind))
	}
	if state.Get("base") != "" {
		e.ask("comparison", state)
		e.ask("outline", with(state, "src", state.Get("base"), "base", ""))
	}
}

func (e *export) target(state url.Values, t target) {
	if state.Get("base") != "" {
		e.ask("changes", state)
	}
	if len(t.Metrics) == 0 {
		e.ask("findings", state)
	}
}

func (e *export) metric(state url.Values, functions int) {
	blamed := e.findingsWithSource(state)
	for _, by := range slices.Compact([]string{"", "line", "file", "package", e.start.Get("by")}) {
		e.ask("table", with(state, "by", by, "rows", strconv.Itoa(fileRows)))
	}
	e.ask("graph", state)
	e.ask("filters", state)
	e.tree(state, fileFraction)
	e.tree(with(state, "mode", "inverted"), fileFraction)
	for _, name := range e.hot(state, functions, blamed) {
		state := with(state, "fn", name)
		e.ask("source", state)
		e.ask("assembly", state)
		e.tree(with(state, "mode", "callers"), 5*visibleFraction)
		e.tree(with(state, "mode", "callees"), 5*visibleFraction)
	}
}

// tree keeps as fine a flame graph as a file has room for.
func (e *export) tree(state url.Values, fraction float64) {
	flame, err := e.flameBy(state, func(flames *view.Flames, shape view.FlameShape) *view.Flame {
		// Searches are counted in the top-down tree.
		shape.Fraction, shape.Unframed = fraction, state.Get("mode") == ""
		flame := flames.Tree(shape)
		if flame.Pruned && shape.Unframed {
			flame = flames.Finest(shape, view.WholeFrames)
		}
		for flame.Pruned && len(flame.Frames) > fileFrames && shape.Fraction < visibleFraction {
			shape.Fraction *= 2
			flame = flames.Tree(shape)
		}
		return flame
	})
	e.keep("flame", state, flame, err)
}

// findingsWithSource keeps the findings, and the steps of those that the report shows. It returns their functions.
func (e *export) findingsWithSource(state url.Values) (functions []string) {
	findings := e.findingsOf(state)
	e.keep("findings", state, findings, nil)
	for _, c := range findings.cards(false) {
		functions = append(functions, c.Function)
		for i, step := range c.Steps {
			functions = append(functions, step.Function)
			e.ask("excerpt", with(state, "finding", c.ID, "step", strconv.Itoa(i)))
		}
	}
	return functions
}

// hot names the costliest functions by flat and by cum, those with findings, and those that were asked for.
func (e *export) hot(state url.Values, most int, blamed []string) []string {
	sub, top, err := e.topOf(state)
	if err != nil {
		return nil
	}
	// Each function takes several passes over the profile.
	const framesToPass = 20_000_000
	most, names := min(most, max(framesToPass/(len(sub.profile.Stacks.Items)+1), fewestFunctions)), blamed
	for _, row := range view.Costliest(top.Rows, most) {
		names = append(names, row.Name)
	}
	if e.Listed != "" {
		listed, _ := sub.profile.MatchName(e.Listed)
		for i := range listed {
			if listed[i] {
				names = append(names, sub.profile.Functions[i].Name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
