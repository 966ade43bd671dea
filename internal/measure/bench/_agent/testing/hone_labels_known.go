//go:build !go1.28

package testing

// honeLabelLayoutKnown is true for the releases whose label sets are known to be a slice of string pairs.
const honeLabelLayoutKnown = true
