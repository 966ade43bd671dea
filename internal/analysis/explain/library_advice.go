package explain

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/symbol"
)

// alternatives holds what the standard library offers in place of functions that allocate.
var alternatives = []struct{ functions, advice string }{
	{"strconv.Itoa strconv.FormatInt strconv.FormatUint strconv.FormatFloat strconv.Quote",
		"Use the matching strconv.Append function on a buffer that is reused."},
	{"strings.Split strings.SplitN strings.SplitAfter bytes.Split bytes.SplitN",
		"Range over SplitSeq, or use Cut, which return the parts without making a slice of them."},
	{"strings.Fields strings.FieldsFunc bytes.Fields bytes.FieldsFunc", "Range over FieldsSeq or FieldsFuncSeq, which make no slice."},
	{"strings.ToLower strings.ToUpper bytes.ToLower bytes.ToUpper",
		"To compare without regard to case use EqualFold; otherwise convert once, where the text comes in."},
	{"strings.Join bytes.Join strings.Repeat bytes.Repeat strings.Replace strings.ReplaceAll bytes.Replace bytes.ReplaceAll",
		"The result is a new copy. Write the parts straight to where they are going, or to a buffer that is reused."},
	{"strings.(*Builder).Grow", "This is the string being built. To avoid it, append to a []byte that the caller passes in and reuses."},
	{"bytes.(*Buffer).Grow", "Keep the buffer and Reset it between uses, in a field or a sync.Pool."},
	{"bytes.(*Buffer).String", "String copies the buffer. Use Bytes or WriteTo, or build the text in a strings.Builder."},
	{"bytes.Clone slices.Clone strings.Clone", "Copy into a slice that is reused, with append(dst[:0], src...), or share the original if nothing changes it."},
	{"bytes.NewReader strings.NewReader", "Keep one reader, and point it at new data with Reset."},
	{"bufio.NewReader bufio.NewReaderSize bufio.NewWriter bufio.NewWriterSize compress/gzip.NewWriter compress/gzip.NewWriterLevel " +
		"compress/gzip.NewReader compress/flate.NewWriter compress/zlib.NewWriter",
		"Keep one, in a field or a sync.Pool, and point it at the next stream with Reset."},
	{"compress/gzip.(*Writer).Write compress/zlib.(*Writer).Write",
		"The first write makes the compressor's tables. Keep the writer, in a field or a sync.Pool, and point it at the next stream with Reset."},
	{"bufio.(*Scanner).Text", "Use Bytes, which makes no copy; its result is valid only until the next Scan."},
	{"bufio.(*Scanner).Scan", "Give the scanner a buffer that is reused, with its Buffer method."},
	{"bufio.(*Reader).ReadString bufio.(*Reader).ReadBytes", "Use ReadSlice, which makes no copy; its result is valid only until the next read."},
	{"io.ReadAll io/ioutil.ReadAll", "Read into a bytes.Buffer that is reused or grown to the known size, or process the stream as it comes."},
	{"io.Copy io.CopyN", "Use io.CopyBuffer with a buffer that is reused."},
	{"os.ReadFile", "If the file does not change, read it once. Otherwise read into a buffer that is reused."},
	{"sort.Slice sort.SliceStable", "Use slices.SortFunc or slices.SortStableFunc, which need no reflection and do not allocate."},
	{"time.Time.Format time.Time.String", "Use AppendFormat on a buffer that is reused."},
	{"time.Sleep", "A goroutine allocates a timer the first time that it sleeps, so only starting fewer goroutines will help."},
	{"time.After time.NewTimer", "Keep one time.Timer and Reset it."},
	{"errors.New", "If the message is constant, make the error once, in a package-level variable."},
	{"encoding/json.Marshal encoding/json.MarshalIndent",
		"Encode into a buffer that is reused, with a json.Encoder, and encode structs rather than maps or interfaces."},
	{"encoding/json.Unmarshal encoding/json.(*Decoder).Decode",
		"Decode into structs with only the fields you need, rather than into maps or interfaces."},
	{"encoding/binary.Read encoding/binary.Write", "Use the methods of binary.LittleEndian or BigEndian on a byte slice."},
	{"encoding/hex.EncodeToString encoding/base64.(*Encoding).EncodeToString", "Use AppendEncode on a buffer that is reused."},
	{"encoding/hex.DecodeString encoding/base64.(*Encoding).DecodeString", "Use AppendDecode on a buffer that is reused."},
	{"crypto/sha256.New crypto/sha1.New crypto/md5.New crypto/sha512.New", "For a single input use the package's Sum function; otherwise keep the hash and Reset it."},
	{"regexp.(*Regexp).FindStringSubmatch regexp.(*Regexp).FindSubmatch regexp.(*Regexp).FindAllString regexp.(*Regexp).FindAllStringSubmatch",
		"Use MatchString if only a yes or no is needed; for a simple pattern, strings.Cut or strings.Index allocate nothing."},
	{"net/http.Header.Set net/http.Header.Add net/textproto.MIMEHeader.Set",
		"For a constant header, assign a slice that is made once to h[key], with the key in canonical form; nothing may change that slice."},
	{"net/url.(*URL).Query net/http.(*Request).FormValue net/http.(*Request).ParseForm",
		"This parses the whole query into a map. Do it once for each request, or find a single parameter in URL.RawQuery."},
	{"context.WithValue", "Put several values in one struct under one key, or pass them as arguments."},
	{"math/rand.NewSource math/rand.New", "Keep one generator, or use math/rand/v2, whose sources are small."},
	{"sync.(*Pool).Get sync.(*Pool).Put", "This is the pool's own bookkeeping after a collection. It falls as other allocation falls."},
	{"container/list.(*List).PushBack container/list.(*List).PushFront", "Each element is an allocation. A slice, or links kept inside your own struct, needs none."},
}

// libraryAdvice returns a specific alternative to a function, or "".
func libraryAdvice(function string) string {
	name := strings.ReplaceAll(symbol.Short(function), "[...]", "")
	for _, alternative := range alternatives {
		if slices.Contains(strings.Fields(alternative.functions), name) {
			return alternative.advice
		}
	}
	return ""
}
