package input

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/pyroscope"
	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/wall"
)

const (
	fetchTimeout = 30 * time.Second
	// usualSeconds is the length of a CPU profile or a trace, unless the URL gives one.
	usualSeconds = 10
)

// Describe returns a SOURCE as it may be shown, which for a URL is without its secrets.
func Describe(spec string) string {
	if pyroscope.IsQuery(spec) {
		return describeQuery(spec)
	}
	if !remote.IsURL(spec) {
		return spec
	}
	u, err := remote.Parse(spec)
	if err != nil {
		return "a URL"
	}
	return remote.Redact(u)
}

// RemoteOptions returns Remote, with the usual timeout if it has none.
func (l *Loader) RemoteOptions() remote.Options {
	options := l.Remote
	options.Timeout = cmp.Or(options.Timeout, fetchTimeout)
	return options
}

// fetch gets the profile at a URL. Given only a server, it takes the profile that has the metric.
func (l *Loader) fetch(spec string) (*profile.Profile, error) {
	u, err := remote.Parse(spec)
	if err != nil {
		return nil, err
	}
	server := remote.ServerAt(u)
	name := server.Named
	if dir := strings.TrimSuffix(u.Path, "/"); name == "" && (dir == "" || strings.HasSuffix(dir, "/pprof")) {
		switch name = l.Metric; {
		case strings.HasPrefix(name, "alloc_"), strings.HasPrefix(name, "inuse_"):
			name = "heap"
		case name == wall.Metric:
			name = "trace"
		case name != "block" && name != "mutex" && name != "goroutine":
			name = "profile"
		}
		u = server.URL(name)
	}
	seconds, _ := strconv.Atoi(server.Seconds)
	if seconds = cmp.Or(l.Seconds, seconds); name == "profile" || name == "trace" {
		seconds = cmp.Or(seconds, usualSeconds)
	}
	if seconds > 0 {
		query := u.Query()
		query.Set("seconds", strconv.Itoa(seconds))
		u.RawQuery = query.Encode()
	}
	client, err := remote.NewClient(l.RemoteOptions(), l.Limit)
	if err != nil {
		return nil, err
	}
	return client.Profile(context.Background(), u, time.Duration(seconds)*time.Second)
}
