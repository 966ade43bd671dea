package testing

// This file replaces hone_patched.go when the runtime is left as it is.

func honeCountAllocations(bool) {}
