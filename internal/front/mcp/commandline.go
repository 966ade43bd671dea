package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/data/input"
)

// commandLine is the only way from a call's arguments to a child's. A value is joined to its
// flag, or is a path that has been checked, or follows "--", so none can become a flag itself.
type commandLine struct {
	Options
	dir string
	// words come before "--", and tail after.
	words, tail []string
	err         error
}

func (c *commandLine) args() []string {
	if c.tail == nil {
		return c.words
	}
	return slices.Concat(c.words, []string{"--"}, c.tail)
}

func (c *commandLine) refuse(format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf(format, args...))
}

func (c *commandLine) text(flag, value string) {
	if value != "" {
		c.words = append(c.words, "--"+flag+"="+value)
	}
}

func (c *commandLine) number(flag string, value int) {
	if value != 0 {
		c.text(flag, strconv.Itoa(value))
	}
}

func (c *commandLine) toggle(flag string, isOn bool) {
	if isOn {
		c.words = append(c.words, "--"+flag)
	}
}

// revision also keeps a value from being a flag of git's.
func (c *commandLine) revision(flag, name string) {
	if strings.HasPrefix(name, "-") {
		c.refuse("%q is not a revision; give a branch, a tag or a commit", name)
	}
	c.text(flag, name)
}

func (c *commandLine) load(url string) {
	if url != "" && !c.AllowLoad {
		c.refuse("this server sends no load; the user can start it as hone mcp --allow-load")
	}
	c.text("load", url)
}

// resolve returns the real path of something that exists inside the root, or "".
func (c *commandLine) resolve(what, path string) string {
	full := path
	if !filepath.IsAbs(path) {
		full = filepath.Join(c.dir, path)
	}
	full, err := filepath.EvalSymlinks(full)
	if rest, relErr := filepath.Rel(c.Root, full); errors.Join(err, relErr) != nil || !filepath.IsLocal(rest) {
		c.refuse("%q is not in %s, where hone mcp was started; %s", path, c.Root, what)
		return ""
	}
	return full
}

func (c *commandLine) folder(dir string) {
	if c.dir = cmp.Or(c.resolve("dir takes a folder there", dir), c.Root); !isFolder(c.dir) {
		c.refuse("dir takes a folder, and %q is a file", dir)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// pattern takes only the user's own packages, by folder. By import path, any program of the toolchain or the network could be run.
func (c *commandLine) pattern(given string) string {
	const what = "name a package by its folder, such as ./parser or ./..., not by its import path"
	path, isTree := strings.CutSuffix(filepath.ToSlash(given), "...")
	full := c.resolve(what, path)
	if full != "" && !isFolder(full) && (isTree || !strings.HasSuffix(full, ".go")) {
		c.refuse("%q is not a Go package; %s", given, what)
	}
	rest, _ := filepath.Rel(c.dir, full)
	if rest = filepath.ToSlash(rest); rest != "." {
		rest = "./" + rest
	}
	if isTree {
		rest += "/..."
	}
	return rest
}

func (c *commandLine) packages(patterns ...string) {
	for _, pattern := range patterns {
		c.words = append(c.words, c.pattern(pattern))
	}
}

// program is for --program and --args, whose values hone splits as a shell would.
func (c *commandLine) program(pkg string, args []string) {
	if pkg != "" {
		c.text("program", quoted(c.pattern(pkg)))
	}
	c.text("args", quoted(args...))
}

func quoted(words ...string) string {
	var all []string
	for _, word := range words {
		all = append(all, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(all, " ")
}

// source takes a stored run or a file, and so no URL.
func (c *commandLine) source(spec string) {
	if spec != "" && !input.IsRun(spec) {
		spec = c.resolve("source takes a stored run such as @7, or a profile file there", spec)
	}
	if spec != "" {
		c.tail = append(c.tail, spec)
	}
}
