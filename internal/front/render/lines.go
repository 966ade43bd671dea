package render

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
)

// Places says where the files of a report are, for a program that will open them.
type Places struct {
	// Dir is the folder that paths start from.
	Dir string
	// Find takes a file's short name, and the profile's path for it if that is known.
	Find func(file, profiled string) string
}

// name is relative for a file inside Dir.
func (p Places) name(file, profiled string) string {
	path := p.Find(file, profiled)
	if rest, err := filepath.Rel(p.Dir, path); err == nil && filepath.IsLocal(rest) {
		return rest
	}
	return path
}

// mark is a finding on a line, with the target in which it costs most.
type mark struct {
	WordedFinding
	target finding.Target
}

// marks lists what the text shows on the user's lines, and each finding once. With several targets the costliest comes first.
func marks(report *finding.Report, limit int) (all []mark) {
	at := map[[2]string]int{}
	for n, worded := range wordEach(report, limit) {
		t := report.Targets[n]
		for _, list := range worded.Lists {
			for _, f := range list.Findings {
				switch i, seen := at[[2]string{f.File, f.Key}]; {
				case list.Folded || f.File == "":
				case !seen:
					at[[2]string{f.File, f.Key}], all = len(all), append(all, mark{f, t})
				case finding.ByCost(f.Finding, all[i].Finding) > 0:
					all[i] = mark{f, t}
				}
			}
		}
	}
	if report.Suite != nil {
		slices.SortStableFunc(all, func(a, b mark) int { return cmp.Compare(b.target.Elapsed(b.Finding), a.target.Elapsed(a.Finding)) })
	} else if len(report.Targets) > 1 {
		slices.SortStableFunc(all, func(a, b mark) int { return finding.ByCost(b.Finding, a.Finding) })
	}
	return all
}

func (m mark) message() string {
	return fmt.Sprintf("%s in %s. %s Fix: %s", m.Cost, m.target.Name, m.Cause, m.Advice)
}

// Lines writes a line for each finding, as compilers do.
func Lines(w io.Writer, report *finding.Report, limit int, places Places) error {
	// Vim's first error formats take any `"name" ... 12: ` for the place, wherever in the line it is.
	numberAndColon := regexp.MustCompile(`(\d): `)
	var text strings.Builder
	for _, m := range marks(report, limit) {
		message := fmt.Sprintf("%s (%s %s)", m.message(), m.Kind, m.Key)
		if strings.Contains(message, `"`) {
			message = numberAndColon.ReplaceAllString(message, "$1 : ")
		}
		text.WriteString(Clean(fmt.Sprintf("%s:%d:%d: %s", places.name(m.File, m.Path), max(m.Line, 1), max(m.Column, 1), message)) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
