package launch

import "os/exec"

// memoryWatch is what hone has learned about a process's size.
type memoryWatch struct{}

// hear takes a line of the agent's that began with "memory".
func (w *memoryWatch) hear(*process, string) {}

// watchMemory runs at each tick.
func (p *process) watchMemory() {}

func (j *job) askForHolders(*exec.Cmd) {}

func (c *collector) addMemory() {}
