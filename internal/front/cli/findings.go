package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/rules"
	"github.com/hone/hone/internal/sys/git"
	"github.com/hone/hone/internal/sys/source"
)

func (o *output) addBrief(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.brief, "brief", false, "give only the top findings, with their keys and without their evidence")
}

// addBriefJSON is addBrief for a command whose text is short already.
func (o *output) addBriefJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.brief, "brief", false, "with --json, cut long lists to what matters most, and count the rest")
}

func shortened(document any) any {
	if short, left := render.Shorten(document); left != nil {
		return joined{short, left}
	}
	return document
}

// findings is a report in each of its formats. The footer ends the text.
func (a *app) findings(o *output, report *finding.Report, limit int, footer func(*render.Printer)) result {
	if o.brief {
		brief := render.NewBrief(report, limit)
		return result{json: brief, text: func(p *render.Printer) { p.Brief(brief); footer(p) }, other: map[string]func(io.Writer) error{}}
	}
	return result{json: report, text: func(p *render.Printer) { p.Report(report, limit); footer(p) }, other: map[string]func(io.Writer) error{
		formatLines: func(w io.Writer) error { return render.Lines(w, report, limit, a.places()) },
		formatSARIF: func(w io.Writer) error { return render.FindingsSARIF(w, report, limit, a.sarifTool()) },
	}}
}

// places finds the files of a report on this machine.
func (a *app) places() render.Places {
	roots := sync.OnceValue(func() *source.Roots { return new(source.FindRoots(a.dir, nil)) })
	found := map[[2]string]string{}
	return render.Places{Dir: a.dir, Find: func(file, profiled string) string {
		key := [2]string{file, profiled}
		if found[key] == "" {
			found[key] = cmp.Or(roots().Lengthen(file, profiled), profiled, file)
		}
		return found[key]
	}}
}

// sarifTool names files from the root of the repository, as code scanning wants them.
func (a *app) sarifTool() render.SARIFTool {
	places := a.places()
	places.Dir = cmp.Or(source.ModuleRoot(a.dir), a.dir)
	for range strings.Count(git.Prefix(context.Background(), places.Dir), "/") {
		places.Dir = filepath.Dir(places.Dir)
	}
	return render.SARIFTool{Places: places, Version: version(), Lesson: rules.Lesson}
}
