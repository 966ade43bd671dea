// Package library is the one table of what the functions of the standard library do, and those of a few well-known loggers.
// A function is known by its package, receiver and name together, as a profile writes them.
package library

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/hone/hone/internal/model/symbol"
)

// Traits is a set of things that are true of a function. Its operands are its receiver and then its arguments.
type Traits uint64

// The traits, in the order of their names below. table.txt says what each means.
const (
	Borrows Traits = 1 << iota
	Pure
	Total
	Changes
	Fills
	Appends
	Copies
	Hides
	Measures
	Tests
	Lends
	Shows
	Stores
	Prints
	Formats
	EndsLine
	Scans
	Exits
	SeesFrames
	Waits
	Locks
	Unlocks
	Shares
	Reads
	Writes
	Passes
	Buffers
	Builds
	Logs
	MakesHash
	Scatters
	Bounds
	Resets
	Inside
	Reflects
	Searches
	Sorts
	Equates
	Stateful
	Decodes
	Walks
	Parses
)

const names = `borrows pure total changes fills appends copies hides measures tests lends shows stores prints formats ends-line scans exits sees-frames
	waits locks unlocks shares reads writes passes buffers builds logs makes-hash scatters bounds resets inside reflects searches sorts equates stateful decodes walks parses`

// Contracts holds the methods of io's interfaces that take bytes.
var Contracts = map[string]Traits{"Read": Reads, "ReadAt": Reads, "Write": Writes, "WriteAt": Writes}

// Hooks are the methods that the library may call on a value which it was given as another interface, or as none.
const Hooks = `String GoString Error Format Scan Is As Unwrap IsZero Timeout MarshalText UnmarshalText AppendText MarshalBinary UnmarshalBinary AppendBinary
	MarshalJSON UnmarshalJSON MarshalJSONTo UnmarshalJSONFrom MarshalXML UnmarshalXML MarshalXMLAttr UnmarshalXMLAttr GobEncode GobDecode
	Read ReadAt ReadByte ReadRune UnreadByte UnreadRune ReadFrom Write WriteByte WriteRune WriteString WriteTo Seek Close Flush Reset Peek Token
	Sum Size BlockSize Clone Lock Unlock AfterFunc Opaque RGBA RGBA64At SetRGBA64 ColorIndexAt Convert Uint64`

// Has reports whether any of some traits is in the set.
func (t Traits) Has(wanted Traits) bool { return t&wanted != 0 }

//go:embed table.txt
var text string

// Setup describes a function whose result depends only on its input, and is worth making once.
type Setup struct {
	// Input names what it is given, Done what happens to that, and Instead what to do once.
	Input, Done, Instead string
	// Within, if set, is the function below the call that does the setup; the rest is real work. Only the first argument then matters.
	Within string
}

type entry struct {
	patterns []string
	traits   Traits
	setup    Setup
	advice   string
}

var table = sync.OnceValue(func() (entries []entry) {
	bits := map[string]Traits{}
	for i, name := range strings.Fields(names) {
		bits[name] = 1 << i
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\n\t", " ")) {
		head, functions, ok := strings.Cut(line, " => ")
		if !ok || line[0] == '#' {
			continue
		}
		e := entry{patterns: strings.Fields(functions)}
		if advice, ok := strings.CutPrefix(head, "advice: "); ok {
			e.advice = advice
		} else if setup, ok := strings.CutPrefix(head, "setup: "); ok {
			words := append(strings.Split(setup, "; "), "")
			e.setup = Setup{words[0], words[1], words[2], words[3]}
		} else {
			for name := range strings.FieldsSeq(head) {
				if e.traits |= bits[name]; bits[name] == 0 {
					panic("there is no trait called " + name)
				}
			}
		}
		entries = append(entries, e)
	}
	return entries
})

// Matches reports whether a function is among some patterns, as table.txt writes them.
func Matches(function string, patterns ...string) (matches bool) {
	for _, pattern := range patterns {
		pattern, isExcepted := strings.CutPrefix(pattern, "-")
		prefix, isOpen := strings.CutSuffix(pattern, "*")
		prefix, isDeep := strings.CutSuffix(prefix, "*")
		if rest, ok := strings.CutPrefix(function, prefix); ok && (rest == "" || isDeep || isOpen && !strings.ContainsAny(rest, "./")) {
			matches = !isExcepted
		}
	}
	return matches
}

var known sync.Map

func lookUp(function string) entry {
	if found, ok := known.Load(function); ok {
		return found.(entry)
	}
	var found entry
	name := strings.ReplaceAll(symbol.Short(function), "[...]", "")
	for _, e := range table() {
		if Matches(name, e.patterns...) {
			found.traits |= e.traits
			if e.setup != (Setup{}) {
				found.setup = e.setup
			} else if e.advice != "" {
				found.advice = e.advice
			}
		}
	}
	if found.traits.Has(Pure) {
		found.traits |= Borrows
	}
	known.Store(function, found)
	return found
}

// Of returns what is known of a function. Of most, that is nothing.
func Of(function string) Traits { return lookUp(function).traits }

// SetupOf returns the setup that a function does, if it is one of those.
func SetupOf(function string) (Setup, bool) {
	setup := lookUp(function).setup
	return setup, setup != Setup{}
}

// Alternative returns what the library offers in place of a function that allocates, or "".
func Alternative(function string) string { return lookUp(function).advice }
