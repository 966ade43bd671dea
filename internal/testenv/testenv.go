// Package testenv gives tests the things that live outside the repository.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips a test for want of something, or fails it where CI has promised to provide everything.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("HONE_TEST_STRICT") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Slow leaves a test to CI, and says what makes it slow.
func Slow(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("HONE_TEST_STRICT") == "" {
		t.Skipf("%s; set HONE_TEST_STRICT to run it", why)
	}
}

// Data returns the path of a file in the folder of real-world inputs that HONE_TEST_DATA names.
func Data(t testing.TB, path ...string) string {
	t.Helper()
	root := os.Getenv("HONE_TEST_DATA")
	if root == "" {
		t.Skip("set HONE_TEST_DATA to the folder that holds corpus/ and large/")
	}
	return filepath.Join(append([]string{root}, path...)...)
}

// Tool returns the path of a program on the PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed", name)
	}
	return path
}

// Pprof returns the path of the toolchain's own pprof, which go builds on first use.
func Pprof(t testing.TB) string {
	t.Helper()
	path, err := exec.Command("go", "tool", "-n", "pprof").Output()
	if err != nil {
		t.Fatalf("go tool -n pprof: %v", err)
	}
	return string(bytes.TrimSpace(path))
}

// WriteFiles creates files under dir, given as names and contents in turn, and returns dir.
func WriteFiles(t testing.TB, dir string, namesAndContents ...string) string {
	t.Helper()
	for i := 0; i < len(namesAndContents); i += 2 {
		path := filepath.Join(dir, namesAndContents[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(namesAndContents[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
