package pprof

func honeMemoryInit() {}

// honeMemoryBefore runs before each order is carried out.
func honeMemoryBefore(verb string) {}

// honeMemoryAtEnd runs once the last profiles are written.
func honeMemoryAtEnd() {}
