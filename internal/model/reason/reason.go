// Package reason reads what the compiler logs with -json: why values escape, and what it inlined.
package reason

import (
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Position is a place in the source. Column counts bytes from 1.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
}

// Place is a position with the calls that were inlined to reach it, outermost first.
type Place []Position

// Outermost is the position in the function that was compiled.
func (p Place) Outermost() Position { return p[0] }

// Innermost is the position of the code itself.
func (p Place) Innermost() Position { return p[len(p)-1] }

// Codes of the diagnostics that hone keeps.
const (
	Escapes      = "escape"
	Leaks        = "leak"
	CannotInline = "cannotInlineFunction"
	BoundsCheck  = "isInBounds"
	// Copies is for a copy of 128 bytes or more that is left in the machine code.
	Copies = "copy"
)

// Diagnostic is one decision of the compiler.
type Diagnostic struct {
	Code    string `json:"code"`
	Message string `json:"message,omitempty"`
	At      Place  `json:"at"`
	Flows   []Flow `json:"flows,omitempty"`
}

// Flow is one hop of a value on its way to the heap.
type Flow struct {
	To    string `json:"to"`
	From  string `json:"from"`
	Steps []Step `json:"steps"`
}

// Heap is where the last Flow of an escape usually leads.
const Heap = "{heap}"

// Step is an expression that a Flow passes through, and the compiler's word for why it matters.
type Step struct {
	Expr string `json:"expr"`
	Why  string `json:"why"`
	At   Place  `json:"at"`
}

// Subject is the expression or variable that an escape is about.
func (d Diagnostic) Subject() string {
	subject, _, _ := strings.Cut(d.Message, " escapes to heap")
	return subject
}

// Size is the number of bytes that a copy moves.
func (d Diagnostic) Size() int64 {
	size, _ := strconv.ParseInt(strings.TrimSuffix(d.Message, " bytes"), 10, 64)
	return size
}

// Equal reports whether two diagnostics say the same of the same place.
func (d Diagnostic) Equal(other Diagnostic) bool {
	return d.Code == other.Code && d.Message == other.Message && slices.Equal(d.At, other.At)
}

// Places returns the diagnostic's own, and that of each step.
func (d Diagnostic) Places() []Place {
	places := []Place{d.At}
	for _, flow := range d.Flows {
		for _, step := range flow.Steps {
			places = append(places, step.At)
		}
	}
	return places
}

// Leak returns the parameter that a leak is about, and where it goes.
func (d Diagnostic) Leak() (parameter, to string) {
	parameter, to, _ = strings.Cut(strings.TrimPrefix(d.Message, "parameter "), " leaks to ")
	to, _, _ = strings.Cut(to, " with derefs=")
	return parameter, to
}

// Has reports whether any step has the given reason.
func (d Diagnostic) Has(why string) bool {
	for _, flow := range d.Flows {
		for _, step := range flow.Steps {
			if step.Why == why {
				return true
			}
		}
	}
	return false
}

type span struct {
	Start struct{ Line, Character int }
}

type record struct {
	Range         span
	Code, Message string

	RelatedInformation []struct {
		Location struct {
			URI   string
			Range span
		}
		Message string
	}
}

// Header reads only the name of the source file that a log is about.
func Header(r io.Reader) (string, error) { return header(json.NewDecoder(r)) }

func header(decoder *json.Decoder) (string, error) {
	var head struct{ File string }
	err := decoder.Decode(&head)
	return head.File, err
}

// Parse reads the log of one source file. resolve maps each file name to the one that hone uses.
func Parse(r io.Reader, resolve func(string) string) ([]Diagnostic, error) {
	decoder := json.NewDecoder(r)
	file, err := header(decoder)
	if err != nil {
		return nil, err
	}
	file = resolve(file)
	diagnostics := []Diagnostic{}
	for {
		var rec record
		if err := decoder.Decode(&rec); errors.Is(err, io.EOF) {
			return diagnostics, nil
		} else if err != nil {
			return nil, err
		}
		switch rec.Code {
		case "escapes":
			rec.Code = Escapes
		case "isSliceInBounds":
			rec.Code = BoundsCheck
		case Escapes, Leaks, CannotInline, BoundsCheck, Copies:
		default:
			continue
		}
		// Each escape has a twin without a message.
		if rec.Code != Escapes || rec.Message != "" {
			diagnostics = append(diagnostics, rec.diagnostic(file, resolve))
		}
	}
}

func (rec record) diagnostic(file string, resolve func(string) string) Diagnostic {
	d := Diagnostic{Code: rec.Code, Message: rec.Message, At: Place{{file, rec.Range.Start.Line, rec.Range.Start.Character}}}
	// An inlineLoc entry extends the place of whatever came before it.
	place := &d.At
	for _, related := range rec.RelatedInformation {
		start := related.Location.Range.Start
		at := Position{resolve(uriPath(related.Location.URI)), start.Line, start.Character}
		text := strings.TrimSpace(strings.TrimPrefix(related.Message, "escflow:"))
		if flow, ok := strings.CutPrefix(text, "flow: "); ok {
			d.Flows = append(d.Flows, parseFlow(flow))
			place = new(Place)
		} else if step, ok := strings.CutPrefix(text, "from "); ok && len(d.Flows) > 0 {
			flow := &d.Flows[len(d.Flows)-1]
			flow.Steps = append(flow.Steps, parseStep(step, at))
			place = &flow.Steps[len(flow.Steps)-1].At
		} else if text == "inlineLoc" {
			*place = append(*place, at)
		}
	}
	return d
}

func parseFlow(text string) Flow {
	to, from, ok := strings.Cut(text, " ← ")
	if !ok {
		to, from, _ = strings.Cut(text, " = ") // before Go 1.25
	}
	return Flow{To: to, From: strings.TrimSuffix(from, ":")}
}

func parseStep(text string, at Position) Step {
	open := strings.LastIndex(text, " (")
	if open < 0 {
		return Step{Expr: text, At: Place{at}}
	}
	return Step{text[:open], strings.TrimSuffix(text[open+2:], ")"), Place{at}}
}

// uriPath does not parse the URI: under -trimpath it is "file://bytes/buffer.go", with no host.
func uriPath(uri string) string {
	path := strings.TrimPrefix(uri, "file://")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return path[1:] // a Windows drive
	}
	return path
}
