package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/hone/hone/internal/data/format/folded"
	"github.com/hone/hone/internal/data/format/goroutines"
	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/data/format/legacy"
	"github.com/hone/hone/internal/data/format/lines"
	"github.com/hone/hone/internal/data/format/perfscript"
	"github.com/hone/hone/internal/data/format/raw"
	"github.com/hone/hone/internal/model/profile"
)

type decoder func(r io.Reader, sizeHint int) (*profile.Profile, error)

// ErrHeapDump is for a heap dump, which cannot be read as a stream.
var ErrHeapDump = errors.New("it is a heap dump, which hone reads only from a plain file; save it unzipped, and give that with --binary")

// IsExecutable reports whether a file that starts with head is ELF, Mach-O or PE.
func IsExecutable(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x7fELF")) || bytes.HasPrefix(head, []byte("\xcf\xfa\xed\xfe")) ||
		bytes.HasPrefix(head, []byte("MZ")) && bytes.IndexByte(head, 0) >= 0
}

// decoderFor tells the format from the first bytes. It names what people give by
// mistake, since a protobuf error would not help them.
func decoderFor(head []byte, protobuf decoder) (decoder, error) {
	switch kind := http.DetectContentType(head); {
	case len(head) == 0:
		return nil, errors.New("it is empty; the program may have exited before it wrote the profile")
	case IsExecutable(head):
		return nil, errors.New("it is an executable, not a profile; Go profiles need no binary beside them")
	case heapdump.Is(head):
		return nil, ErrHeapDump
	case bytes.HasPrefix(head, []byte("PERFILE2")):
		return nil, errors.New("it is perf's own recording; give hone the output of perf script")
	case legacy.IsBinary(head):
		return legacy.ReadBinary, nil
	case strings.HasPrefix(kind, "text/html"):
		return nil, errors.New("it is a web page, not a profile; the server may have answered with an error or a login form")
	case kind == "application/zip":
		return nil, errors.New("it is a zip archive, not a profile; an exported run is read with hone runs import")
	case strings.HasPrefix(kind, "text/"), !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' }):
		// A stack that begins with "BM" or "ID3" looks like a picture or a song to DetectContentType.
		return readText, nil
	}
	return protobuf, nil
}

// textFormats are tried in order. Folded stacks have no header to tell them by, so they come last.
var textFormats = []struct {
	is   func([]lines.Line) bool
	read func([]lines.Line) (*profile.Profile, error)
}{
	{raw.Is, raw.Read},
	{goroutines.IsCounts, goroutines.ReadCounts},
	{legacy.IsText, legacy.ReadText},
	{goroutines.IsDump, goroutines.ReadDump},
	{perfscript.Is, perfscript.Read},
	{folded.Is, folded.Read},
}

// goLandmarks are the headings of what Go's runtime prints, which often ends up in a log.
var goLandmarks = []lines.Landmark{
	{Clue: "goroutine ", Pattern: goroutines.DumpHeader},
	{Clue: " profile: ", Pattern: `\b[a-z][\w/.]* profile: (total \d+$|\d+: \d+ \[)`},
	{Clue: "--- ", Pattern: `--- (contention|mutex):$`},
}

func readText(r io.Reader, _ int) (*profile.Profile, error) {
	text, err := lines.Read(r)
	if err != nil {
		return nil, err
	}
	text, _ = lines.Survey(text, goLandmarks...).Unwrapped()
	if len(text) == 0 {
		return nil, errors.New("it is empty but for blank lines")
	}
	for _, format := range textFormats {
		if format.is(text) {
			return format.read(text)
		}
	}
	if strings.HasPrefix(text[0].Text, "heap_v2/") {
		return nil, errors.New("it is a jemalloc heap profile, which hone does not read; jeprof --collapsed turns it into folded stacks")
	}
	for _, line := range text {
		if strings.HasPrefix(line.Text, "Benchmark") && strings.Contains(line.Text, "/op") {
			return nil, errors.New("it holds benchmark results, not a profile; hone compare reads those")
		}
	}
	return nil, fmt.Errorf("it is text, but not folded stacks, perf script output, a goroutine dump or one of pprof's text forms; it begins %.40q", text[0].Text)
}
