//go:build other

package start

import "fmt"

var greeting = fmt.Sprint(mode(1))
