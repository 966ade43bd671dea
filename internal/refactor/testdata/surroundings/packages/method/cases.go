package method

import "net/url"

type failure int

var message = (&url.Error{Err: failure(1)}).Error()

func (f failure) Error() string {
	return map[failure]string{0: "a", 1: "b"}[f] // hoist: sync.Once
}
