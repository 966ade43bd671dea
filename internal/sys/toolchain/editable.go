package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/hone/hone/internal/sys/source"
)

// Go refuses overlays inside the module cache, where downloaded toolchains and modules
// live. Those are therefore reached through a link from hone's own cache.

// WithEditableRoot returns a go command whose GOROOT can be overlaid.
func (g *Go) WithEditableRoot() (*Go, error) {
	root := g.Vars["GOROOT"]
	if _, downloaded := source.Inside(g.Vars["GOMODCACHE"], root); !downloaded {
		return g, nil
	}
	link, err := linkTo(root, g.Vars["GOVERSION"])
	if err != nil {
		return nil, err
	}
	moved := *g
	moved.path = filepath.Join(link, "bin", "go")
	moved.Env = append(slices.Clone(g.Env), "GOROOT="+link, "GOTOOLCHAIN=local")
	moved.Vars = maps.Clone(g.Vars)
	moved.Vars["GOROOT"] = link
	if rest, inside := source.Inside(root, g.Dir); inside {
		moved.Dir = filepath.Join(link, rest)
	}
	return &moved, nil
}

// WithEditablePackage returns a go command and patterns with which a package can be
// overlaid, even if it is a dependency or is written PATH@VERSION.
func (g *Go) WithEditablePackage(ctx context.Context, patterns []string) (*Go, []string, error) {
	moved := *g
	if path, _, versioned := strings.Cut(patterns[0], "@"); versioned && !strings.HasSuffix(patterns[0], ".go") && !strings.HasPrefix(path, ".") && !filepath.IsAbs(path) {
		moved.Dir, moved.Env = filepath.Join(g.WorkDir, "module"), append(slices.Clone(g.Env), "GOWORK=off")
		moved.Vars = maps.Clone(g.Vars)
		moved.Vars["GOMOD"], moved.Vars["GOWORK"] = filepath.Join(moved.Dir, "go.mod"), "off"
		if err := errors.Join(os.MkdirAll(moved.Dir, 0o777), os.WriteFile(moved.Vars["GOMOD"], []byte("module hone-run\n"), 0o666)); err != nil {
			return nil, nil, err
		}
		if _, err := moved.output(ctx, "get", patterns[0]); err != nil {
			return nil, nil, err
		}
		patterns = []string{path}
	}
	if strings.HasSuffix(patterns[0], ".go") || strings.HasPrefix(patterns[0], ".") && !g.isDownloaded(g.Dir) {
		return &moved, patterns, nil
	}
	out, err := moved.build(ctx, "list", "-e", "-f={{with .Module}}{{.Main}}\n{{.Path}}\n{{.Dir}}{{end}}", patterns[0])
	module := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(module) != 3 || !g.isDownloaded(module[2]) {
		return &moved, patterns, err
	}
	editable, _, err := moved.withEditableModule(&Module{Main: module[0] == "true", Path: module[1], Dir: module[2]})
	return editable, patterns, err
}

// WithFilesOf is WithFiles for the files of a graph, which may be those of one downloaded module.
func (g *Go) WithFilesOf(graph *Graph, files map[string][]byte) (*Go, error) {
	for file := range files {
		p := graph.PackageOf(filepath.ToSlash(file))
		if p == nil || p.Module == nil || !g.isDownloaded(p.Dir) {
			continue
		}
		editable, link, err := g.withEditableModule(p.Module)
		if err != nil {
			return nil, err
		}
		linked := map[string][]byte{}
		for name, content := range files {
			if rest, inside := source.Inside(p.Module.Dir, name); inside {
				name = filepath.Join(link, rest)
			}
			linked[name] = content
		}
		return editable.WithFiles(linked)
	}
	return g.WithFiles(files)
}

func (g *Go) withEditableModule(module *Module) (editable *Go, link string, err error) {
	if link, err = linkTo(module.Dir, filepath.Base(module.Dir)); err != nil {
		return nil, "", err
	}
	editable = new(*g)
	if work := g.Vars["GOWORK"]; module.Main {
		rest, _ := source.Inside(module.Dir, g.Dir+"/")
		editable.Dir = filepath.Join(link, rest)
	} else if work != "" && work != "off" {
		editable, err = g.withWorkspaceReplacing(work, module.Path, link)
	} else {
		err = editable.replace(module.Path, link)
	}
	return editable, link, err
}

// withWorkspaceReplacing overlays go.work, since a workspace allows no -modfile.
func (g *Go) withWorkspaceReplacing(path, module, dir string) (*Go, error) {
	content, err := g.ReadFile(path)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(path, content, nil)
	if err == nil {
		err = work.AddReplace(module, "", dir, "")
	}
	if err != nil {
		return nil, err
	}
	work.Cleanup()
	return g.WithFiles(map[string][]byte{path: modfile.Format(work.Syntax)})
}

func (g *Go) isDownloaded(dir string) bool {
	_, inside := source.Inside(g.Vars["GOMODCACHE"], dir)
	return inside
}

// replace makes go take a module from a folder, by way of a copy of go.mod.
func (g *Go) replace(module, dir string) error {
	goMod, err := os.ReadFile(g.Vars["GOMOD"])
	if err != nil {
		return err
	}
	goSum, err := os.ReadFile(strings.TrimSuffix(g.Vars["GOMOD"], ".mod") + ".sum")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	stem := filepath.Join(g.WorkDir, "replaced")
	g.Flags = append(slices.Clone(g.Flags), "-modfile="+stem+".mod")
	return errors.Join(os.WriteFile(stem+".mod", fmt.Appendf(goMod, "\nreplace %s => %q\n", module, dir), 0o666), os.WriteFile(stem+".sum", goSum, 0o666))
}

func linkTo(dir, name string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	// Go would read an "@" in a folder's name as a version.
	link := filepath.Join(cache, "links", strings.ReplaceAll(name, "@", "-")+"-"+digest([]byte(dir))[:8])
	if err := linkOrCopy(dir, link); err != nil {
		return "", fmt.Errorf("cannot link to %s from hone's cache: %w", dir, err)
	}
	return link, nil
}

func linkOrCopy(root, link string) error {
	if _, err := os.Stat(link); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		return err
	}
	if err := os.Symlink(root, link); err == nil || errors.Is(err, os.ErrExist) {
		return nil
	}
	// Windows lets few users make links.
	staging, err := os.MkdirTemp(filepath.Dir(link), "copy")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := os.CopyFS(staging, os.DirFS(root)); err != nil {
		return err
	}
	return os.Rename(staging, link)
}
