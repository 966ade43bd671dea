package run

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/model/units"
)

// Labels of a comparison's side that is the code as any other run measures it.
const (
	LabelWorkingTree = "working tree"
	LabelDefault     = "default"
)

// Kinds of input that a variant notes.
const (
	InputArguments   = "arguments"
	InputEnvironment = "added environment"
	InputStdin       = "standard input"
	InputRequest     = "request"
	InputWindow      = "window"
)

// NoteInput records that the code was given something. The words may hold a password, so only
// two bytes of their hash are kept: enough to tell runs apart, and too few to find the words by.
func (v *Variant) NoteInput(kind string, words ...string) {
	if strings.Join(words, "") == "" {
		return
	}
	if v.Inputs == nil {
		v.Inputs = map[string]string{}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	v.Inputs[kind] = fmt.Sprintf("#%x", sum[:2])
}

// Settings gives, by name, all that a target's figures depend on apart from the code. Two
// measurements show a change in the code only if these are equal.
func (r *Run) Settings(t *Target) map[string]string {
	v := r.Variants[t.Variant]
	settings := map[string]string{
		"Go version": v.GoVersion, "architecture": v.GOARCH, "emulator": v.Emulator, "build flags": strings.Join(v.BuildFlags, " "),
		"system": r.Machine.OS, "CPU": r.Machine.CPU, "cores": strconv.Itoa(r.Machine.Cores),
	}
	if v.Label != LabelWorkingTree && v.Label != LabelDefault {
		settings["variant"] = v.Label
	}
	if l := t.Load; l != nil {
		settings["load"], settings["connections"] = l.Method+" "+l.URL, strconv.Itoa(l.Connections)
		if l.Rate != nil {
			settings["rate"] = units.Number(*l.Rate) + "/s"
		}
	}
	maps.Copy(settings, v.Inputs)
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	// An export blanks the values.
	for name, value := range v.Env {
		settings[name] = cmp.Or(value, "set")
	}
	return settings
}

// Unlike words the ways in which some settings differ from others, in order of name.
func Unlike(settings, others map[string]string) (differences []string) {
	for name, value := range settings {
		if value != others[name] {
			differences = append(differences, name+": "+value)
		}
	}
	for name := range others {
		if _, has := settings[name]; !has {
			differences = append(differences, name+": none")
		}
	}
	slices.Sort(differences)
	return differences
}
