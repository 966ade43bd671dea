package profile

import (
	"strconv"
	"strings"
)

// The metrics of a profile whose stacks are paths of references, from a root to the memory that it keeps alive.
const (
	HeldObjects = "held_objects"
	HeldSpace   = "held_space"
)

// HasHolders reports whether the stacks are paths of references.
func (p *Profile) HasHolders() bool { return p.hasBoth(HeldObjects, HeldSpace) }

// Steps of such a path, besides variables and fields.
//
// A field is named "Type.field", and its SystemName has the import path too. A local variable is named "v (in pkg.F)".
// Its SystemName is the function's, its StartLine is where it is declared, and its Line where the frame stands.
const (
	// StepShared says that what follows can be reached in other ways too, from the step before. As a first step it is
	// followed by one that names the roots, whose SystemName is the root that the rest of the path is from.
	StepShared = "[shared]"

	StepKey     = "[key]"
	StepValue   = "[value]"
	StepElement = "[element]"
	// StepClosure has the function as its SystemName.
	StepClosure = "[closure]"
	StepPooled  = "[pooled]"
	StepTimers  = "[timers]"
	// StepGoroutine holds one object of GoroutineType for each goroutine. Its place is where they stand, and its SystemName why.
	StepGoroutine = "[goroutine]"
	StepSending   = "[being sent]"
	StepDeferred  = "[deferred]"
	StepUntyped   = "[untyped]"
	// StepLocalMap begins the name of a local map that the compiler does not describe.
	StepLocalMap = "unnamed map"
	// StepDeeper stands for the rest of a path that was too long.
	StepDeeper = "[deeper]"

	GoroutineType = "runtime.g"
)

// Labels of its samples.
const (
	// TypeLabel is the Go type of the objects, or of the references to them.
	TypeLabel = "type"
	// RootLabel is RootVariable, RootGoroutine or RootRuntime.
	RootLabel = "root"
	// SharersLabel names the roots that also reach the objects.
	SharersLabel = "shared_with"
	// EntriesLabel is how many elements the maps, slices or channels at the path have together. One sample of the path has it.
	EntriesLabel = "entries"
	// SlackLabel is SlackPinned, SlackSpare or SlackEmpty. SeenLabel is then how many of the bytes the program can see.
	SlackLabel = "slack"
	SeenLabel  = "seen"
	// AllocatedLabel is the FILE:LINE that allocated most of those that the heap profiler sampled, and CallerLabel the line that called it.
	AllocatedLabel = "allocated_at"
	CallerLabel    = "allocated_for"
)

// Values of those labels.
const (
	RootVariable  = "variable"
	RootGoroutine = "goroutine"
	RootRuntime   = "runtime"
	// SlackPinned is an array of which only a piece can be reached, SlackSpare one that is mostly past its slice's length,
	// and SlackEmpty a map's table with few entries.
	SlackPinned = "pinned"
	SlackSpare  = "spare"
	SlackEmpty  = "empty"
)

// LabelledLine returns the place that AllocatedLabel or CallerLabel gives, or nothing.
func (p *Profile) LabelledLine(sample int, label string) Call {
	text, _, _ := p.Label(sample, label)
	colon := strings.LastIndexByte(text, ':')
	line, err := strconv.Atoi(text[colon+1:])
	if colon < 0 || err != nil {
		return Call{}
	}
	return Call{File: text[:colon], Line: line}
}
