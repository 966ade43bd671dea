package testing

import _ "unsafe" // for go:linkname

//go:linkname honeCounting runtime.honeCounting
var honeCounting bool

func honeCountAllocations(on bool) { honeCounting = on }
