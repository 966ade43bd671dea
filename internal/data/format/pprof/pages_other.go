//go:build !linux

package pprof

func preferHugePages([]uint32, bool) {}
