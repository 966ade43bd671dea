package profile

// HasHolders reports whether the stacks are paths of references.
func (p *Profile) HasHolders() bool { return p.hasBoth("held_objects", "held_space") }
