package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/format"
)

// Listener is an open port, and the names by which it may be reached.
type Listener struct {
	net.Listener
	host string
}

// Listen takes HOST:PORT, :PORT, PORT or HOST. With no host it listens on loopback, and with no port on any free one.
func Listen(address string) (*Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		if host, port = strings.Trim(address, "[]"), ""; strings.Trim(address, "0123456789") == "" {
			host, port = "", address
		}
	}
	host = cmp.Or(host, "127.0.0.1")
	listener, err := net.Listen("tcp", net.JoinHostPort(host, cmp.Or(port, "0")))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w; give another address, or :0 for any free port", address, err)
	}
	return &Listener{listener, host}, nil
}

func (l *Listener) address() netip.AddrPort { return l.Addr().(*net.TCPAddr).AddrPort() }

// Public reports whether other machines can connect.
func (l *Listener) Public() bool { return !l.address().Addr().Unmap().IsLoopback() }

// URL is where a browser on this machine finds the page.
func (l *Listener) URL() string {
	host := l.host
	if l.address().Addr().IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, fmt.Sprint(l.address().Port())) + "/"
}

// answersTo refuses the name of a web site that has pointed itself at this machine. The port may be a tunnel's.
func (l *Listener) answersTo(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return ip.IsLoopback() || l.Public()
	}
	own, _ := os.Hostname()
	return strings.EqualFold(host, "localhost") || strings.EqualFold(host, l.host) || l.Public() && own != "" && strings.EqualFold(host, own)
}

// Serve answers until the site's context ends.
func (s *Site) Serve(l *Listener) error {
	server := &http.Server{Handler: s.handler(l), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		<-s.ctx.Done()
		_ = server.Close()
	}()
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Site) handler(l *Listener) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy("'self'")+"; frame-ancestors 'none'")
		_ = s.writePage(w, nil) // only the connection can fail
	})
	for route, ask := range questions() {
		mux.HandleFunc("GET /api/"+route, func(w http.ResponseWriter, r *http.Request) {
			answer, err := ask(s, s.pinned(r.URL.Query()))
			respond(w, answer, err)
		})
	}
	mux.HandleFunc("POST /api/uploads", func(w http.ResponseWriter, r *http.Request) {
		answer, err := s.upload(w, r)
		respond(w, answer, err)
	})
	guarded := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		// Another site may link to the page, but not put hone to work.
		switch from := r.Header.Get("Sec-Fetch-Site"); {
		case !l.answersTo(r.Host):
			http.Error(w, "hone does not answer to that name. Use localhost, or give the name with --listen.", http.StatusForbidden)
		case r.URL.Path != "/" && (from == "cross-site" || from == "same-site"):
			http.Error(w, "hone answers only its own page.", http.StatusForbidden)
		default:
			guarded.ServeHTTP(w, r)
		}
	})
}

// upload reads a profile as a file would be read, and keeps it in memory.
func (s *Site) upload(w http.ResponseWriter, r *http.Request) (any, error) {
	name := path.Base(cmp.Or(r.URL.Query().Get("name"), "profile"))
	// Zipping adds a little to what does not shrink.
	p, err := format.Read(http.MaxBytesReader(w, r.Body, s.Loader.Limit+s.Loader.Limit/100+1024), s.Loader.Limit)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	file := s.files.upload(r.URL.Query().Get("drop"), name, p)
	return map[string]string{"id": file.id, "drop": file.group}, nil
}

// encode gives an answer as JSON, or an object that holds only its error.
func encode(answer any, err error) (body []byte, ok bool) {
	if err == nil {
		body, err = json.Marshal(answer)
	}
	if err != nil {
		body, _ = json.Marshal(map[string]string{"error": err.Error()})
	}
	return body, err == nil
}

func respond(w http.ResponseWriter, answer any, err error) {
	w.Header().Set("Content-Type", "application/json")
	body, ok := encode(answer, err)
	if !ok {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_, _ = w.Write(body)
}
