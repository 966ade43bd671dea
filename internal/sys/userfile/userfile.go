// Package userfile writes the files that the user asks for, so that no mistake or failure costs what was there.
package userfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/moby/sys/atomicwriter"
)

// Write replaces a file whole or not at all. A link stays a link, and the file keeps its permissions.
func Write(path string, content []byte) error {
	info, err := os.Stat(path)
	// /dev/stdout may lead to a regular file, which its owner still has open.
	if err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")) {
		return describe(path, os.WriteFile(path, content, 0o666))
	}
	isNew := err != nil
	target, mode, err := claim(path)
	if err != nil {
		return describe(path, err)
	}
	err = atomicwriter.WriteFile(target, content, mode)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) {
		// A file in a read-only folder, or one mounted into a container, cannot be swapped for another.
		err = os.WriteFile(target, content, mode)
	}
	if err != nil && isNew {
		_ = os.Remove(target)
	}
	return describe(path, err)
}

// claim opens the file as a plain write would, which applies the umask and refuses a read-only file.
func claim(path string) (target string, mode fs.FileMode, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	target, err = filepath.EvalSymlinks(path)
	return target, info.Mode().Perm(), err
}

// Append adds all of content to a file, or none of it.
func Append(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return describe(path, err)
	}
	before, err := file.Stat()
	if err == nil {
		if _, err = file.Write(content); err != nil {
			_ = file.Truncate(before.Size())
		}
	}
	return describe(path, errors.Join(err, file.Close()))
}

// describe names the user's path, where the error would name a temporary one.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// CheckApart refuses an output that is one of the inputs, under any name. An input of "-" is standard input.
func CheckApart(output string, inputs []string) error {
	written, _ := os.Stat(output)
	if output == "-" || written == nil || !written.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		read, _ := os.Stat(input)
		if input == "-" {
			read, _ = os.Stdin.Stat()
		}
		if os.SameFile(read, written) {
			return fmt.Errorf("%s is also an input, and writing would destroy it; give another file to write", output)
		}
	}
	return nil
}
