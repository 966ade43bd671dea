package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// CheckName reports why name cannot name a run.
func CheckName(name string) error {
	if _, err := strconv.Atoi(name); err == nil || name == "last" {
		return fmt.Errorf("a run cannot be named %q, since @%s already means something else", name, name)
	}
	if !regexp.MustCompile(`^[\pL\pN][\pL\pN._/+-]*$`).MatchString(name) {
		return fmt.Errorf("a run cannot be named %q; use letters, digits and . _ / + -", name)
	}
	return nil
}

// Names returns the names of each run.
func (s *Store) Names() (map[int][]string, error) {
	idx, err := s.readIndex()
	names := map[int][]string{}
	for _, name := range slices.Sorted(maps.Keys(idx.Names)) {
		names[idx.Names[name]] = append(names[idx.Names[name]], name)
	}
	return names, err
}

// Name gives a run a name, taking it from any other run that has it.
func (s *Store) Name(number int, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	return s.locked(func() error {
		idx, err := s.readIndex()
		if err != nil {
			return err
		}
		idx.Names[name] = number
		return s.writeIndex(idx)
	})
}

// Remove deletes runs, and the source and binaries that only they used.
func (s *Store) Remove(numbers ...int) error {
	if err := s.create(); err != nil {
		return err
	}
	return s.locked(func() error {
		idx, err := s.readIndex()
		if err != nil {
			return err
		}
		for _, number := range numbers {
			// Renamed first, so that a crash leaves no half of a run.
			doomed := filepath.Join(s.Dir, draftsDir, "removed")
			dir := filepath.Join(s.Dir, runsDir, strconv.Itoa(number))
			if err := errors.Join(os.RemoveAll(doomed), os.Rename(dir, doomed), os.RemoveAll(doomed)); err != nil {
				return err
			}
			idx.Last = max(idx.Last, number)
			maps.DeleteFunc(idx.Names, func(_ string, named int) bool { return named == number })
		}
		if err := s.writeIndex(idx); err != nil {
			return err
		}
		s.removeAbandonedDrafts()
		return s.removeUnused()
	})
}

// Prune removes the binaries of unnamed runs, and anything that no run uses. Unless keep is
// negative, it also removes all unnamed runs but the newest keep, and returns how many.
func (s *Store) Prune(keep int) (removed int, err error) {
	numbers, err := s.Numbers()
	if err != nil {
		return 0, err
	}
	names, err := s.Names()
	if err != nil {
		return 0, err
	}
	var doomed []int
	if unnamed := slices.DeleteFunc(numbers, func(n int) bool { return names[n] != nil }); keep >= 0 {
		doomed = unnamed[:max(len(unnamed)-keep, 0)]
	}
	if err := s.Remove(doomed...); err != nil {
		return 0, err
	}
	return len(doomed), s.locked(func() error { return s.removeBinaries(0, slices.Collect(maps.Keys(names))) })
}

// loadAll fails if any run does not open, since then nobody knows what it uses.
func (s *Store) loadAll() ([]*Run, error) {
	numbers, err := s.Numbers()
	if err != nil {
		return nil, err
	}
	runs := make([]*Run, len(numbers))
	for i, number := range numbers {
		if runs[i], err = s.Load(number); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func (s *Store) removeUnused() error {
	runs, err := s.loadAll()
	if err != nil {
		return nil //nolint:nilerr // Keeping everything is the safe answer to a run that does not open.
	}
	used := map[string]bool{}
	for _, r := range runs {
		objects, binaries := shared(r.Run)
		for _, path := range append(objects, binaries...) {
			used[path] = true
		}
	}
	for _, dir := range []string{objectsDir, binariesDir} {
		entries, err := os.ReadDir(filepath.Join(s.Dir, dir))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if isHash(entry.Name()) && !used[dir+"/"+entry.Name()] {
				if err := os.Remove(filepath.Join(s.Dir, dir, entry.Name())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// removeBinaries removes binaries, least recently used first, until the store fits
// in limit. Those of the protected runs stay.
func (s *Store) removeBinaries(limit int64, protected []int) error {
	runs, err := s.loadAll()
	if err != nil {
		return err
	}
	lastUse, kept := map[string]int{}, map[string]bool{}
	for _, r := range runs {
		_, binaries := shared(r.Run)
		for _, path := range binaries {
			lastUse[path] = r.Number
			kept[path] = kept[path] || slices.Contains(protected, r.Number)
		}
	}
	size := s.Size()
	for _, path := range slices.SortedFunc(maps.Keys(lastUse), func(a, b string) int { return lastUse[a] - lastUse[b] }) {
		info, err := os.Stat(filepath.Join(s.Dir, path))
		if size <= limit || kept[path] || err != nil {
			continue
		}
		if err := os.Remove(filepath.Join(s.Dir, path)); err != nil {
			return err
		}
		size -= info.Size()
	}
	return nil
}

// Size returns the bytes that the stored runs take.
func (s *Store) Size() int64 {
	return sizeOf(filepath.Join(s.Dir, runsDir)) + sizeOf(filepath.Join(s.Dir, objectsDir)) + sizeOf(filepath.Join(s.Dir, binariesDir))
}

// Size returns the bytes that the run takes, counting in full what it shares with others.
func (r *Run) Size() int64 {
	size := sizeOf(r.dir())
	objects, binaries := shared(r.Run)
	for _, path := range append(objects, binaries...) {
		size += sizeOf(filepath.Join(r.store.Dir, path))
	}
	return size
}

func sizeOf(root string) (size int64) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
