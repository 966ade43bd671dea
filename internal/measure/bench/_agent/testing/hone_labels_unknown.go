//go:build go1.28

package testing

const honeLabelLayoutKnown = false
