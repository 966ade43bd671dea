package bench

import "github.com/hone/hone/internal/model/run"

// profileHolders finds what keeps memory alive as a benchmark runs.
func (j *job) profileHolders(*meter, *run.Target) error { return nil }

// holdersEnv is what the test binary's environment needs for that.
func (j *job) holdersEnv() []string { return nil }
