package toolchain

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

type overlayFile struct {
	Replace map[string]string
}

// readOverlay takes in the user's own -overlay, since go accepts only one.
func (g *Go) readOverlay(path string) error {
	abs := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(g.Dir, path)
	}
	var file overlayFile
	data, err := os.ReadFile(abs(path))
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		return fmt.Errorf("cannot read -overlay %s: %w", path, err)
	}
	for original, replacement := range file.Replace {
		g.overlay[abs(original)] = abs(replacement)
	}
	return nil
}

func (g *Go) writeOverlay() (string, error) {
	data, err := json.Marshal(overlayFile{g.overlay})
	if err != nil {
		return "", err
	}
	return g.writeTemporary("overlay.json", data)
}

// writeTemporary gives each file its own copy, even where contents are equal, so that a copy's name leads back to it.
func (g *Go) writeTemporary(name string, content []byte) (string, error) {
	path := filepath.Join(g.WorkDir, digest([]byte(name+digest(content)))+filepath.Ext(name))
	if _, err := os.Stat(path); err == nil {
		return path, nil // another go command may be reading it
	}
	return path, os.WriteFile(path, content, 0o666)
}

func digest(content []byte) string { return fmt.Sprintf("%.10x", sha256.Sum256(content)) }

// ReadFile returns a source file as the compiler sees it.
func (g *Go) ReadFile(path string) ([]byte, error) {
	if replacement, ok := g.overlay[filepath.FromSlash(path)]; ok {
		path = replacement
	}
	return os.ReadFile(path)
}

// WithFiles returns a go command that builds as if the files had this content. Nil content removes a file.
func (g *Go) WithFiles(files map[string][]byte) (*Go, error) {
	changed := *g
	changed.overlay = maps.Clone(g.overlay)
	for path, content := range files {
		changed.overlay[path] = ""
		if content != nil {
			var err error
			if changed.overlay[path], err = g.writeTemporary(path, content); err != nil {
				return nil, err
			}
		}
	}
	return &changed, nil
}

// Frozen returns a go command that builds the user's files as they are now, whatever is edited later.
func (g *Go) Frozen(graph *Graph) (*Go, error) {
	files := map[string][]byte{}
	for _, file := range graph.EditableFiles() {
		if p := graph.PackageOf(file); p.Module == nil || !p.Module.Main || p.Standard || g.isDownloaded(p.Dir) || len(p.CgoFiles) > 0 {
			continue
		}
		if content, err := g.ReadFile(file); err == nil && len(content) > 0 {
			files[filepath.FromSlash(file)] = content
		}
	}
	return g.WithFiles(files)
}

// BuildFlags returns the flags with which another go command builds what this one does, overlay included.
func (g *Go) BuildFlags() ([]string, error) {
	flags := slices.Clone(g.Flags)
	if len(g.overlay) == 0 {
		return flags, nil
	}
	path, err := g.writeOverlay()
	return append(flags, "-overlay="+path), err
}

// Replaces reports whether the overlay stands in for a file.
func (g *Go) Replaces(path string) bool {
	_, ok := g.overlay[filepath.FromSlash(path)]
	return ok
}
