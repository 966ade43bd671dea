package render

import "strings"

// Failure is the JSON of a command that could not do its job.
type Failure struct {
	Error Trouble `json:"error"`
}

// Trouble is an error. Message is all of it, and Hint the part that says what to try, if it has one.
type Trouble struct {
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// NewFailure takes an error as hone words them: "cause; what to try", with any output of other programs on further lines.
func NewFailure(err error) Failure {
	first, _, _ := strings.Cut(err.Error(), "\n")
	isQuoted := false
	for i := 0; i < len(first); i++ {
		switch {
		case isQuoted && first[i] == '\\':
			i++
		case first[i] == '"':
			isQuoted = !isQuoted
		case !isQuoted && strings.HasPrefix(first[i:], "; "):
			return Failure{Trouble{err.Error(), strings.TrimSuffix(first[i+2:], ":")}}
		}
	}
	return Failure{Trouble{Message: err.Error()}}
}
