package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// File is a file with the content that was measured, and the content that it is to have.
type File struct{ Path, Before, After string }

// Write replaces each file atomically. It writes all of them or none, since one fix may span
// several: none if any has changed since it was read, and if a write fails it undoes the others.
func Write(files []File) error {
	targets, modes := make([]string, len(files)), make([]fs.FileMode, len(files))
	for i, file := range files {
		var err error
		if targets[i], modes[i], err = file.check(); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	for i, file := range files {
		err := atomicwriter.WriteFile(targets[i], []byte(file.After), modes[i])
		if err == nil {
			continue
		}
		var undoing error
		for j, written := range files[:i] {
			undoing = errors.Join(undoing, atomicwriter.WriteFile(targets[j], []byte(written.Before), modes[j]))
		}
		if undoing != nil {
			return fmt.Errorf("cannot write %s: %w; and files that were written before it could not be put back: %w", file.Path, err, undoing)
		}
		return fmt.Errorf("nothing was written: cannot write %s: %w", file.Path, err)
	}
	return nil
}

// check returns the file behind any links, so that a link stays one.
func (f File) check() (target string, mode fs.FileMode, err error) {
	if target, err = filepath.EvalSymlinks(f.Path); err != nil {
		return "", 0, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", 0, err
	}
	current, err := os.ReadFile(target)
	switch {
	case err != nil:
		return "", 0, err
	case string(current) != f.Before:
		return "", 0, fmt.Errorf("%s has changed since it was measured; run hone fix again", f.Path)
	case info.Mode().Perm()&0o200 == 0:
		return "", 0, fmt.Errorf("%s is read-only; make it writable, and apply the patch", f.Path)
	}
	return target, info.Mode().Perm(), nil
}
