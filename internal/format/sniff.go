package format

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// refuseOtherFormats names what people give by mistake, since a protobuf error would not help them.
func refuseOtherFormats(head []byte) error {
	if len(head) == 0 {
		return errors.New("it is empty; the program may have exited before it wrote the profile")
	}
	for _, magic := range []string{"\x7fELF", "\xcf\xfa\xed\xfe", "MZ"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return errors.New("it is an executable, not a profile; Go profiles need no binary beside them")
		}
	}
	if bytes.HasPrefix(head, []byte("go 1.")) && bytes.Contains(head, []byte(" trace\x00")) {
		return errors.New("it is an execution trace, not a profile; open it with go tool trace")
	}
	switch kind := http.DetectContentType(head); {
	case strings.HasPrefix(kind, "text/html"):
		return errors.New("it is a web page, not a profile; the server may have answered with an error or a login form")
	case strings.HasPrefix(kind, "text/"):
		line, _, _ := bytes.Cut(head, []byte("\n"))
		return fmt.Errorf("it is text, not a pprof profile; it begins %.40q", line)
	case kind == "application/zip":
		return errors.New("it is a zip archive, not a profile; an exported run is read with hone runs import")
	}
	return nil
}
