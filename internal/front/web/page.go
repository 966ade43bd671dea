package web

import (
	"crypto/sha256"
	_ "embed" // for the bundle
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
)

// The bundle is built from ui/ by go generate, and committed so that installing needs no Node.
var (
	//go:embed dist/app.js
	script string
	//go:embed dist/app.css
	style string
)

// boot is what the page is given to start with.
type boot struct {
	// Start is the first state, as in a URL.
	Start string `json:"start"`
	// Fixed lists the filters that the page cannot change.
	Fixed []string `json:"fixed"`
	// Saved is set in a file, where there is no server to ask.
	Saved *packed `json:"saved,omitempty"`
}

const icon = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='%23e8710a'%3E` +
	`%3Cpath d='M1 11h14v4H1zM1 6h10v4H1zM1 1h5v4H1z'/%3E%3C/svg%3E`

// policy lets the page run its own script and style, and nothing that a name might smuggle in.
func policy(connect string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; connect-src %s; base-uri 'none'; form-action 'none'", hash(script), hash(style), connect)
}

func (s *Site) writePage(w io.Writer, saved *packed) error {
	b, connect := boot{Start: s.start.Encode(), Fixed: []string{}, Saved: saved}, "'self'"
	if saved != nil {
		connect = "'none'"
	}
	q := s.Query
	for _, filter := range [][2]string{
		{"show", q.Show}, {"show_from", q.ShowFrom}, {"prune_from", q.PruneFrom}, {"tagignore", q.TagIgnore}, {"tagshow", q.TagShow}, {"taghide", q.TagHide},
	} {
		if filter[1] != "" {
			b.Fixed = append(b.Fixed, filter[0]+" "+filter[1])
		}
	}
	// Marshal escapes < and >, so no name can end the script.
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hone</title>
<link rel="icon" href="%s">
<style>%s</style>
<body>
<noscript>This page needs JavaScript. hone why and hone top show the same in a terminal.</noscript>
<script type="application/json" id="boot">%s</script>
<script>%s</script>
`, policy(connect), icon, style, data, script)
	return err
}
