package diagnose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/sys/toolchain"
)

// cacheLifetime is how long findings are kept after they were worked out.
const cacheLifetime = 5 * 24 * time.Hour

// cached keeps a report in hone's cache, since checking the types of a large package takes far longer than
// all else that it needs. The key has the executable in it, so another hone works the findings out again.
func cached(key any, explain func() (*finding.Report, error)) func() (*finding.Report, error) {
	dir, dirErr := toolchain.CacheDir()
	executable, _ := os.Executable()
	info, statErr := os.Stat(executable)
	encoded, keyErr := json.Marshal(key)
	if cmp.Or(dirErr, statErr, keyErr) != nil {
		return explain
	}
	dir = filepath.Join(dir, "findings")
	file := filepath.Join(dir, store.Hash(fmt.Append(encoded, executable, info.Size(), info.ModTime())))
	return func() (report *finding.Report, err error) {
		if content, err := os.ReadFile(file); err == nil && json.Unmarshal(content, &report) == nil && report != nil {
			return report, nil
		}
		if report, err = explain(); err != nil {
			return nil, err
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLifetime {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
		// Findings quote the source, so only the user may read them.
		if content, err := json.Marshal(report); err == nil && os.MkdirAll(dir, 0o700) == nil {
			_ = os.WriteFile(file, content, 0o600)
		}
		return report, nil
	}
}
