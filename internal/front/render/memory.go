package render

import (
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
)

// addMemory words what a process's size is made of.
func (w *Worded) addMemory(finding.Target) {}

// held words the figures of a finding about what stays.
func held(f finding.Finding) string {
	text, write := units.Count(finding.Value(f.Goroutines), "goroutine"), units.Number
	if f.RetainedBytes != nil {
		if text, write = units.Bytes(*f.RetainedBytes)+" in use", units.Bytes; f.RetainedError != nil {
			text = "about " + text + " (±" + units.Percent(*f.RetainedError) + ")"
		}
	}
	if f.Growth != nil {
		text += " · up " + write(*f.Growth)
	}
	return text
}
