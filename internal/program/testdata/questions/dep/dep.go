// Package dep is a second package of the user's.
package dep

var kept []byte

func Keep(data []byte) { kept = data }

func Half(data []byte) []byte { return data[:len(data)/2] }

func Size(data []byte) int { return len(data) }
