package run

// ProfileHeld is the kind of profile whose stacks are paths of references.
const ProfileHeld = "held"

// Memory is the size of a process, in its parts.
type Memory struct{}
