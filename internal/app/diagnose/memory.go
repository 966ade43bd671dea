package diagnose

import (
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

// accountForMemory says what a process's size is made of.
func accountForMemory(*run.Target, *run.Variant, *finding.Target) {}
