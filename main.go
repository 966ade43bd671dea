// Hone says where a Go program's time and memory go, why, and what to change.
package main

import (
	"os"

	"github.com/hone/hone/internal/front/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
