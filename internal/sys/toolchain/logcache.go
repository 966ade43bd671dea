package toolchain

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// logLifetime matches how long go keeps an unused entry in its own cache.
const logLifetime = 5 * 24 * time.Hour

// logDir returns the folder for the reasons of a unit as its inputs now are. The name
// ends in a random part: if the folder is removed, its successor must not match the
// build cache's entry, or the compiler would not run to fill it.
func (c *Compiler) logDir(g *Go, u unit) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	parent := filepath.Join(cache, "reasons")
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", fmt.Errorf("cannot write to hone's cache (%w); set HONE_CACHE to another folder", err)
	}
	prefix := c.inputsDigest(g, u) + "-"
	entries, _ := os.ReadDir(parent)
	now := time.Now()
	for _, entry := range entries {
		if dir := filepath.Join(parent, entry.Name()); strings.HasPrefix(entry.Name(), prefix) {
			_ = os.Chtimes(dir, now, now)
			return dir, nil
		}
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > logLifetime {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	return os.MkdirTemp(parent, prefix)
}

// inputsDigest changes whenever the compiler's decisions about a unit could.
func (c *Compiler) inputsDigest(g *Go, u unit) string {
	var inputs bytes.Buffer
	// The work folder's name is new each time, and decides nothing.
	fmt.Fprintln(&inputs, u, strings.ReplaceAll(fmt.Sprint(g.Flags), g.WorkDir, ""), c.userCompilerFlags(u.path))
	for _, name := range append([]string{"GOROOT", "GOVERSION", "GOOS", "GOARCH"}, buildVars...) {
		fmt.Fprintln(&inputs, g.Vars[name])
	}
	id := u.path
	if u.test {
		id += ".test"
	}
	for _, p := range c.Graph.closure(id, u.path) {
		if p.Module != nil {
			fmt.Fprintln(&inputs, p.Module.GoVersion)
		}
		for _, file := range p.Files() {
			fmt.Fprintln(&inputs, file)
			if replacement, ok := g.overlay[filepath.FromSlash(file)]; ok {
				content, _ := os.ReadFile(replacement)
				fmt.Fprintln(&inputs, digest(content))
			} else if info, err := os.Stat(file); err == nil && strings.HasSuffix(file, ".go") {
				fmt.Fprintln(&inputs, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return digest(inputs.Bytes())
}
