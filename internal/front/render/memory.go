package render

import (
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
)

// addMemory words what a process's size is made of.
func (w *Worded) addMemory(t finding.Target) {
	m := t.Memory
	if m == nil {
		return
	} else if m.Verdict != "" {
		w.Leads = slices.Insert(w.Leads, 0, m.Verdict)
	}
	live := "live heap"
	if !m.IsCollected {
		live = "heap that was never collected"
	}
	var parts []string
	for _, part := range []struct {
		bytes float64
		name  string
	}{
		{m.Live, live}, {m.Garbage, "garbage awaiting collection"}, {m.Freed, "freed but not returned"}, {m.Stacks, "stacks"}, {m.Runtime, "the runtime's own"},
		{finding.Value(m.Binary), "the binary"}, {finding.Value(m.Outside), "outside Go"}, {m.Unseen, "not seen"},
	} {
		if part.bytes >= 0.005*m.Peak {
			parts = append(parts, units.Bytes(part.bytes)+" "+part.name)
		}
	}
	w.Notes = slices.Insert(w.Notes, 0, "The peak memory of "+units.Bytes(m.Peak)+" was about "+units.List(parts, "and")+".")
}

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
