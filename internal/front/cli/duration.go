package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// seconds is a flag for a length of time above zero. A bare number is seconds, as wrk has it.
type seconds struct{ *time.Duration }

// secondsOrZero is for a flag that gives 0 a meaning.
type secondsOrZero struct{ seconds }

var errNoDuration = errors.New("it must be a time such as 10s or 500ms")

func (s seconds) Type() string { return "duration" }

// String writes 5m for 5m0s, and zero as the help knows it, to leave it out.
func (s seconds) String() string {
	if *s.Duration == 0 {
		return "0"
	}
	return strings.Replace(s.Duration.String(), "m0s", "m", 1)
}

func (s seconds) Set(text string) error {
	if err := (secondsOrZero{s}).Set(text); err != nil || *s.Duration == 0 {
		return errNoDuration
	}
	return nil
}

func (s secondsOrZero) Set(text string) (err error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if *s.Duration, err = time.ParseDuration(text); err != nil || *s.Duration < 0 {
		return errNoDuration
	}
	return nil
}
