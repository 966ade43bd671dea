package program

import (
	"fmt"
	"path"
)

// Truth is what the code shows of a question.
type Truth int

// A rewrite needs Yes. Advice states Unknown as an assumption, and is silent on No.
const (
	Unknown Truth = iota
	Yes
	No
)

// Place is a line of a file, which is named as a profile would name it.
type Place struct {
	File string
	Line int
}

// Step is a line that shows something, and what it shows.
type Step struct {
	Place
	Text string
}

// Answer is the model's reply to a question. Unless it is Yes, its witness says what stands in the way.
type Answer struct {
	Truth   Truth
	Witness Step
}

var yes = Answer{Truth: Yes}

// IsYes reports whether the code shows that it holds.
func (a Answer) IsYes() bool { return a.Truth == Yes }

// IsNo reports whether the code shows that it does not hold.
func (a Answer) IsNo() bool { return a.Truth == No }

// Err is nil for Yes, and otherwise the witness.
func (a Answer) Err() error {
	if a.IsYes() {
		return nil
	}
	return fmt.Errorf("%s (%s:%d)", a.Witness.Text, path.Base(a.Witness.File), a.Witness.Line)
}

// And returns the first No, or else the first Unknown, or else Yes.
func (a Answer) And(other Answer) Answer {
	if a.IsYes() || other.IsNo() && !a.IsNo() {
		return other
	}
	return a
}

// Each asks one question of several things.
func Each[T any](items []T, ask func(T) Answer) Answer {
	all := yes
	for _, item := range items {
		all = all.And(ask(item))
	}
	return all
}

// Step makes a node the witness of something.
func (n Node) Step(format string, args ...any) Step {
	return Step{n.Place(), fmt.Sprintf(format, args...)}
}

func (n Node) no(format string, args ...any) Answer { return Answer{No, n.Step(format, args...)} }

func (n Node) unsure(format string, args ...any) Answer {
	return Answer{Unknown, n.Step(format, args...)}
}
