package web

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/hone/hone/internal/front/render"
)

// OpenBrowser shows a URL or a file with BROWSER or the system's opener, and reports whether either started.
func OpenBrowser(page string) bool {
	system := map[string]string{"darwin": "open", "windows": "rundll32 url.dll,FileProtocolHandler"}[runtime.GOOS]
	if system == "" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
		system = "xdg-open"
	}
	for _, opener := range []string{os.Getenv("BROWSER"), system} {
		if words := strings.Fields(opener); len(words) > 0 {
			browser := exec.Command(words[0], slices.Concat(words[1:], []string{page})...)
			if browser.Start() == nil {
				go func() { _ = browser.Wait() }()
				return true
			}
		}
	}
	return false
}

// Show says where the site is, opens it in a browser if asked to, and serves it.
func (s *Site) Show(l *Listener, messages *render.Printer, open bool) error {
	if l.Public() {
		messages.Warn("hone web has no password: whoever can reach " + l.Addr().String() + " can read your stored runs and the files of this module.")
	}
	messages.Line("Serving on %s until Ctrl-C.", l.URL())
	if open && !OpenBrowser(l.URL()) {
		messages.Line("There is no browser to start; open that address in one, or set BROWSER.")
	}
	return s.Serve(l)
}
