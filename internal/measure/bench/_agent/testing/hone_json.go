package testing

import (
	"fmt"
	"os"
	"strconv"
)

// honeObject writes JSON, since package testing cannot import encoding/json.
type honeObject struct{ bytes []byte }

func honeEvent(kind string) *honeObject { return new(honeObject).open().text("event", kind) }

func (o *honeObject) send() {
	if _, err := honeEvents.Write(append(o.close().bytes, '\n')); err != nil {
		os.Exit(2) // hone is gone
	}
}

func (o *honeObject) raw(s string) *honeObject {
	o.bytes = append(o.bytes, s...)
	return o
}

func (o *honeObject) open() *honeObject  { return o.raw("{") }
func (o *honeObject) close() *honeObject { return o.raw("}") }

func (o *honeObject) key(name string) *honeObject {
	if o.bytes[len(o.bytes)-1] != '{' {
		o.raw(",")
	}
	return o.quote(name).raw(":")
}

func (o *honeObject) quote(s string) *honeObject {
	o.raw(`"`)
	for _, c := range []byte(s) {
		if c < ' ' || c == '"' || c == '\\' {
			o.bytes = fmt.Appendf(o.bytes, `\u%04x`, c)
		} else {
			o.bytes = append(o.bytes, c)
		}
	}
	return o.raw(`"`)
}

func (o *honeObject) text(name, value string) *honeObject { return o.key(name).quote(value) }

func (o *honeObject) flag(name string, value bool) *honeObject {
	return o.key(name).raw(strconv.FormatBool(value))
}

func (o *honeObject) number(name string, value int64) *honeObject {
	return o.key(name).raw(strconv.FormatInt(value, 10))
}

func (o *honeObject) unsigned(name string, value uint64) *honeObject {
	return o.key(name).raw(strconv.FormatUint(value, 10))
}

func (o *honeObject) texts(name string, values []string) *honeObject {
	return o.list(name, len(values), func(i int) { o.quote(values[i]) })
}

func (o *honeObject) list(name string, length int, item func(i int)) *honeObject {
	o.key(name).raw("[")
	for i := range length {
		if i > 0 {
			o.raw(",")
		}
		item(i)
	}
	return o.raw("]")
}
