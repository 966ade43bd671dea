package cases

import (
	"fmt"
	re "regexp"
)

// This initialiser reaches String only through an interface, so Go would run it before a plain variable below.
var greeting = fmt.Sprint(name("a1"))

type name string

func (n name) String() string {
	return re.MustCompile(`\d`).ReplaceAllString(string(n), "#") // fix
}

func Greeting(s string) string { return greeting + name(s).String() }

var order []string

var first, second = note(clean("first")), note("second")

func note(s string) string {
	order = append(order, s)
	return s
}

func clean(s string) string {
	return re.MustCompile(`i`).ReplaceAllString(s, "") // refuse: order in which
}

func Order() []string { return append(order, first, second) }

type suit int

var trump = fmt.Sprint(suit(1))

func (s suit) String() string {
	return map[suit]string{0: "clubs", 1: "hearts"}[s] // fix
}

func Trump() string { return trump }
