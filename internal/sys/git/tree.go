package git

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// tree is the file system as it would be with a commit checked out: the disk, and what differs from it.
// An overlay knows nothing of links, so a file has to be replaced under every path that leads to it.
type tree struct {
	changed map[string]entry
	// notable holds, for each folder, the names that are or lead to a change or a link.
	notable map[string]map[string]bool
}

// entry is a file or a link. The zero value is neither.
type entry struct {
	content []byte
	link    string
}

func newTree() *tree { return &tree{map[string]entry{}, map[string]map[string]bool{}} }

func (t *tree) set(path string, e entry) {
	t.changed[path] = e
	t.note(path)
}

func (t *tree) note(path string) {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if t.notable[dir] == nil {
			t.notable[dir] = map[string]bool{}
		}
		t.notable[dir][filepath.Base(path)] = true
	}
}

// realPath follows the links on the disk. It returns "" if nothing is there.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// follow returns where a name in a folder leads, by the commit's links.
func (t *tree) follow(dir, name string, hops *int) string {
	const mostHops = 40
	path := filepath.Join(dir, name)
	e, changed := t.changed[path]
	if !changed && realPath(dir) == dir {
		e.link, _ = os.Readlink(path)
	}
	if e.link == "" {
		return path
	}
	if *hops++; *hops > mostHops {
		return ""
	}
	if filepath.IsAbs(e.link) {
		volume := filepath.VolumeName(e.link)
		dir, e.link = volume+string(filepath.Separator), e.link[len(volume):]
	}
	for _, step := range strings.Split(e.link, string(filepath.Separator)) {
		if dir = t.follow(dir, step, hops); dir == "" {
			break
		}
	}
	return dir
}

// compare adds to files whatever differs at or below path, which in the commit leads to was.
// within holds the folders on the way there.
func (t *tree) compare(path, was string, within []string, files map[string][]byte) {
	is := realPath(path)
	e, changed := t.changed[was]
	if was == is && !changed && t.notable[was] == nil {
		return
	}
	// If not, the path goes through a link that the commit does not have.
	onDisk := !changed && realPath(was) == was
	if onDisk {
		e.content = contentOf(was)
	}
	if current := contentOf(is); !bytes.Equal(e.content, current) || (e.content == nil) != (current == nil) {
		files[path] = e.content
	}
	// A new link to a folder is left: the commit's code cannot import it, and it may lead to anything.
	isNewLink := changed && t.notable[was] == nil
	// A link back to a folder above is taken once.
	first := slices.Index(within, was)
	if isNewLink || first >= 0 && slices.Contains(within[first+1:], was) || was == "" {
		return
	}
	names := map[string]bool{}
	maps.Copy(names, t.notable[was])
	if was != is {
		addNames(names, is)
		if onDisk {
			addNames(names, was)
		}
	}
	for name := range names {
		t.compare(filepath.Join(path, name), t.follow(was, name, new(0)), append(within, was), files)
	}
}

// contentOf returns nil for anything but a readable file.
func contentOf(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(path)
	return content
}

func addNames(names map[string]bool, dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names[entry.Name()] = true
	}
}
