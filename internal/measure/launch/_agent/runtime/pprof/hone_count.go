package pprof

import (
	"os"
	_ "unsafe" // for go:linkname
)

// honeProbes is nil unless the program was built with probes.
//
//go:linkname honeProbes honeprobe.control
var honeProbes func(verb string) []byte

func honeTellProbes(order string) {
	if honeProbes != nil && order == "start" {
		honeProbes("reset")
	} else if honeProbes != nil && order == "stop" {
		honeProbes("off")
		os.WriteFile(hone.dir+"/counts.json", honeProbes("report"), 0o600)
	}
}
