package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/app/fix"
)

// FixesSARIF writes the proved fixes as SARIF 2.1.0. Each builds on those before it, so each result offers them all as one change.
// A tested draft is a note, and offers the drafts too.
func FixesSARIF(w io.Writer, r *fix.Report, tool SARIFTool) error {
	var results []object
	twins := map[string]int{}
	add := func(f fix.Fix, level, message, offer, patch string) {
		name := strings.Join([]string{f.Rule, f.File, f.Function}, "\x00")
		twins[name]++
		key := fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, name, twins[name])))
		result := sarifResult(f.Kind, level, message, key, tool.location(tool.name(f.File, ""), f.Line, f.Function, ""))
		result["properties"] = object{"verdict": f.Verdict, "rule": f.Rule, "assumes": f.Assumes, "rows": f.Rows}
		if changes := tool.changes(r.PatchDir, patch); changes != nil && len(r.Written) == 0 {
			result["fixes"] = []object{{"description": sarifMessage(offer), "artifactChanges": changes}}
		}
		results = append(results, result)
	}
	proved := slices.DeleteFunc(slices.Clone(r.Fixes), func(f fix.Fix) bool { return f.Verdict != fix.Proved })
	for _, f := range proved {
		offer := f.Summary
		if len(proved) > 1 {
			offer = fmt.Sprintf("Apply all %d proved fixes, which were measured together", len(proved))
		}
		add(f, "warning", fmt.Sprintf("Proved: %s; %s.", f.Summary, f.Reason), offer, r.Patch)
	}
	for _, f := range r.Drafts {
		if f.Verdict == fix.Tested {
			message := fmt.Sprintf("Draft: %s; %s. It assumes: %s.", f.Summary, f.Reason, cmp.Or(strings.Join(f.Assumes, "; "), "what the drafts before it do"))
			add(f, "note", message, "Apply all proved fixes and tested drafts", r.PatchWithDrafts)
		}
	}
	for _, f := range r.Drafts {
		if f.Verdict != fix.Tested {
			continue
		}
		message := fmt.Sprintf("A draft, tested but not proved: %s; %s.", f.Summary, f.Reason)
		if len(f.Assumes) > 0 {
			message += " It assumes that " + strings.Join(f.Assumes, ", and that ") + "."
		}
		add(f, "note", message, "Apply all tested drafts, with any proved fixes; first check what each assumes", r.PatchWithDrafts)
	}
	return tool.write(w, results, r.Warnings, !r.Incomplete)
}

// changes turns one of hone's own patches into replacements of whole lines, a hunk each.
func (t SARIFTool) changes(dir, patch string) (changes []object) {
	// Every line of a hunk starts with a sign or a space, so neither separator can be inside one.
	for _, file := range strings.Split("\n"+patch, "\ndiff --git ")[1:] {
		hunks := strings.Split(file, "\n@@ -")
		_, name, _ := strings.Cut(strings.TrimSpace(hunks[0]), "\n+++ ")
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		var replacements []object
		for _, hunk := range hunks[1:] {
			replacements = append(replacements, replacement(hunk))
		}
		path := filepath.Join(dir, strings.TrimPrefix(name, "b/"))
		changes = append(changes, object{"artifactLocation": artifact(t.name(path, path)), "replacements": replacements})
	}
	return changes
}

// replacement takes a hunk from its first number on. The region stops short of its last line's ending, which a file may lack.
func replacement(hunk string) object {
	lines := strings.Split(hunk, "\n")
	first, _ := strconv.Atoi(lines[0][:strings.IndexAny(lines[0], ", ")])
	old, inserted := 0, []string{}
	for _, line := range lines[1:] {
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "-") {
			old++
		}
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "+") {
			inserted = append(inserted, line[1:])
		}
	}
	return object{
		"deletedRegion":   object{"startLine": first, "endLine": first + old - 1},
		"insertedContent": object{"text": strings.TrimSuffix(strings.Join(inserted, "\n"), "\r")},
	}
}
