package cases

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
)

func calledBy(suffix string) bool {
	pc, _, _, _ := runtime.Caller(2)
	return strings.HasSuffix(runtime.FuncForPC(pc).Name(), suffix)
}

func isAsked() bool { return calledBy("Asking") }

func Asking(text string) (direct bool) {
	for range strings.Fields(text) { // refuse: which function it runs in
		direct = isAsked()
	}
	return direct
}

func asked(yield func(bool) bool) { yield(calledBy("AskingThroughIterator")) }

func AskingThroughIterator(text string) (direct bool) {
	for range strings.Fields(text) { // refuse: which function it runs in
		for direct = range asked {
		}
	}
	return direct
}

func rescue(text string, depth int) {
	for range strings.Split(text, ",") { // refuse: which function it runs in
		if depth > 0 {
			rescue("", depth-1)
		}
		recover()
	}
}

func RecoveringAndRecursive(text string) {
	defer rescue(text, 1)
	panic("thrown")
}

func Wrapping(text string) (sum int, failure error) {
	for _, field := range strings.Split(text, ",") { // fix
		n, err := strconv.Atoi(field)
		if err != nil {
			return 0, fmt.Errorf("%q: %w", field, err)
		} else if n < 0 {
			return 0, errors.New("negative")
		}
		sum += n
	}
	return sum, nil
}

func Deferring(text string) (order string) {
	for _, field := range strings.Fields(text) { // fix
		defer func() { order += field }()
	}
	return "last"
}
