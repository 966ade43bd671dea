package load

import (
	"slices"
	"strings"
)

// Details lists what sets this traffic apart from other traffic to its path, leaving out credentials, which expire.
// It is empty for a plain request, or for no traffic at all.
func (o *Options) Details() []string {
	if o == nil {
		return nil
	}
	details := slices.DeleteFunc(slices.Sorted(slices.Values(o.Headers)), func(header string) bool {
		name, _, _ := strings.Cut(strings.ToLower(header), ":")
		return name == "authorization" || name == "proxy-authorization" || name == "cookie"
	})
	if !o.KeepAlive {
		details = append(details, "Connection: close")
	}
	return append(details, o.URL.RawQuery, string(o.Body))
}
