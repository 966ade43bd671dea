package remote

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// Server is where one process serves net/http/pprof.
type Server struct {
	// Base is the URL of the index page. Its query is kept, since it may hold a token.
	Base url.URL
	// Named is the profile that the address pointed at, if any, and Seconds its parameter.
	Named, Seconds string
	// Prefix is the address as given, if hone added the usual path to it.
	Prefix string
}

var profileNames = []string{"profile", "heap", "allocs", "block", "mutex", "goroutine", "threadcreate", "goroutineleak", "trace"}

// ServerAt takes a bare address, a path prefix, the index page, or one profile's URL.
func ServerAt(u *url.URL) *Server {
	const usual = "/debug/pprof"
	s := &Server{Base: *u}
	query := u.Query()
	s.Seconds = query.Get("seconds")
	for _, own := range []string{"seconds", "debug", "gc"} {
		query.Del(own)
	}
	dir := strings.TrimSuffix(u.Path, "/")
	switch {
	case slices.Contains(profileNames, path.Base(dir)):
		s.Named, dir = path.Base(dir), path.Dir(dir)
	case !strings.HasSuffix(dir, "/pprof"):
		s.Prefix, dir = dir, dir+usual
	}
	s.Base.Path, s.Base.RawPath, s.Base.RawQuery = dir, "", query.Encode()
	return s
}

// URL returns the address of a profile, with parameters given as names and values in turn.
func (s *Server) URL(name string, parameters ...string) *url.URL {
	u := s.Base
	u.Path = path.Join("/", u.Path, name)
	query := u.Query()
	for i := 0; i < len(parameters); i += 2 {
		query.Set(parameters[i], parameters[i+1])
	}
	u.RawQuery = query.Encode()
	return &u
}
