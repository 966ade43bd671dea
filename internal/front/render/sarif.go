package render

import (
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

// SARIFTool is what a SARIF log needs besides its results.
type SARIFTool struct {
	Places
	Version string
	Lesson  func(kind string) (finding.Lesson, error)
}

// object is a piece of a SARIF log.
type object = map[string]any

const sarifRoot = "%SRCROOT%"

// FindingsSARIF writes the findings that Lines does, as SARIF 2.1.0.
func FindingsSARIF(w io.Writer, report *finding.Report, limit int, tool SARIFTool) error {
	var results []object
	for _, m := range marks(report, limit) {
		place := tool.location(tool.name(m.File, m.Path), m.Line, m.Function, "")
		// Go counts columns in bytes, and SARIF in characters.
		if m.Column > 0 && m.Source != "" && utf8.RuneCountInString(m.Source) == len(m.Source) {
			place["physicalLocation"].(object)["region"].(object)["startColumn"] = m.Column
		}
		level := "note"
		if max(finding.Value(m.CPUShare), finding.Value(m.LatencyShare)) >= 0.1 || m.Kind.IsHeld() {
			level = "warning"
		}
		result := sarifResult(m.Kind, level, m.message(), m.Key, place)
		result["properties"] = object{
			"target": m.target.Name, "package": m.target.Package, "per": m.target.Per, "cpu_share": m.CPUShare, "bytes": m.Bytes, "allocs": m.Allocs,
			"wait_ns": m.WaitNS, "latency_share": m.LatencyShare, "retained_bytes": m.RetainedBytes,
		}
		tool.addEvidence(result, m.Finding)
		results = append(results, result)
	}
	warnings, isWhole := slices.Clone(report.Warnings), !report.Incomplete
	for _, t := range report.Targets {
		if t.Status == run.StatusFailed || t.Status == run.StatusTimedOut {
			warnings, isWhole = append(warnings, t.Name+" was not measured: "+t.Status+"."), false
		}
	}
	return tool.write(w, results, warnings, isWhole)
}

// addEvidence gives the way to the heap as a code flow. Other evidence has no order, so it only relates.
func (t SARIFTool) addEvidence(result object, f finding.Finding) {
	var related, steps []object
	relate := func(place object) {
		place["id"] = len(related) + 1
		related = append(related, place)
	}
	for _, site := range f.Related {
		if site.File != "" {
			relate(t.location(t.name(site.File, site.Path), site.Line, site.Function, "The same cause."))
		}
	}
	isChain := slices.Contains([]finding.Kind{finding.Escape, finding.Boxing, finding.Closure}, f.Kind)
	for _, step := range f.Evidence {
		if step.File == "" {
			continue
		}
		path := ""
		if step.File == f.File {
			path = f.Path
		}
		if place := t.location(t.name(step.File, path), step.Line, "", step.Text); isChain {
			steps = append(steps, object{"location": place})
		} else {
			relate(place)
		}
	}
	if steps != nil {
		start := object{"location": t.location(t.name(f.File, f.Path), f.Line, f.Function, "allocated here")}
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": append([]object{start}, steps...)}}}}
	}
	if related != nil {
		result["relatedLocations"] = related
	}
}

func sarifResult(kind finding.Kind, level, message, key string, place object) object {
	return object{
		"ruleId": string(kind), "level": level, "message": sarifMessage(message), "locations": []object{place}, "partialFingerprints": object{"honeKey/v1": key},
	}
}

// sarifMessage escapes what a viewer would take for a placeholder or a link.
func sarifMessage(text string) object {
	text = regexp.MustCompile(`\[([^\[\]]*)\]\(`).ReplaceAllString(Clean(text), `\[$1\](`)
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

func (t SARIFTool) location(path string, line int, function, message string) object {
	place := object{"physicalLocation": object{"artifactLocation": artifact(path), "region": object{"startLine": max(line, 1)}}}
	if function != "" {
		place["logicalLocations"] = []object{{"fullyQualifiedName": Clean(function), "kind": "function"}}
	}
	if message != "" {
		place["message"] = sarifMessage(message)
	}
	return place
}

func artifact(path string) object {
	if slashed := filepath.ToSlash(path); !filepath.IsAbs(path) && !strings.HasPrefix(slashed, "/") {
		return object{"uri": (&url.URL{Path: slashed}).String(), "uriBaseId": sarifRoot}
	}
	return object{"uri": fileURI(path)}
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func (t SARIFTool) write(w io.Writer, results []object, warnings []string, isWhole bool) error {
	rules, notifications := []object{}, []object{}
	for _, result := range results {
		kind := result["ruleId"].(string)
		index := slices.IndexFunc(rules, func(rule object) bool { return rule["id"] == kind })
		if index < 0 {
			index, rules = len(rules), append(rules, t.rule(kind))
		}
		result["ruleIndex"] = index
	}
	for _, warning := range warnings {
		notifications = append(notifications, object{"level": "warning", "message": sarifMessage(warning)})
	}
	return JSON(w, object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":               object{"driver": object{"name": "hone", "version": t.Version, "rules": rules}},
			"invocations":        []object{{"executionSuccessful": isWhole, "toolExecutionNotifications": notifications}},
			"originalUriBaseIds": object{sarifRoot: object{"uri": strings.TrimSuffix(fileURI(t.Dir), "/") + "/"}},
			"columnKind":         "unicodeCodePoints",
			"results":            append([]object{}, results...),
		}},
	})
}

func (t SARIFTool) rule(kind string) object {
	rule := object{"id": kind, "shortDescription": sarifMessage(kind), "properties": object{"tags": []string{"performance"}}}
	if lesson, err := t.Lesson(kind); err == nil {
		first, _, _ := strings.Cut(lesson.Text, "\n\n")
		rule["fullDescription"], rule["help"] = sarifMessage(strings.Join(strings.Fields(first), " ")), sarifMessage(strings.Join(strings.Fields(lesson.Text), " "))
	}
	return rule
}
