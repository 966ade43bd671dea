package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/model/units"
)

// isSound reports whether a shared file, named as "objects/HASH" or "binaries/HASH" within root, is there and has that hash.
func isSound(root, name string) bool {
	content, err := os.ReadFile(filepath.Join(root, name))
	return err == nil && hasItsHash(name, content)
}

// isDamaged is false for a shared file that is absent, as after a prune or an export without it.
func (s *Store) isDamaged(name string) bool {
	_, err := os.Stat(filepath.Join(s.Dir, name))
	return err == nil && !isSound(s.Dir, name)
}

// Damage warns of the run's source and evidence that is stored, but no longer what it was.
func (r *Run) Damage() (warnings []string) {
	if r.store == nil {
		return nil // It is still being measured.
	}
	objects, _ := shared(r.Run)
	slices.Sort(objects)
	damaged := slices.DeleteFunc(slices.Compact(objects), func(name string) bool { return !r.store.isDamaged(name) })
	if len(damaged) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The stored source and compiler's reasons of %s are damaged in %s, such as %s, so hone uses the files at hand. "+
		"Importing the run again from an export with --source mends that.", r.Ref(), units.Count(float64(len(damaged)), "file"), filepath.Join(r.store.Dir, damaged[0]))}
}

// mend gives a stored run the draft's copy of each file that it has damaged or lacks, and counts them.
func (d *Draft) mend(r *Run) (count int, err error) {
	take := func(from, to string) {
		if _, absent := os.Stat(from); absent == nil && err == nil {
			count, err = count+1, os.Rename(from, to)
		}
	}
	lockErr := d.store.locked(func() error {
		objects, binaries := shared(r.Run)
		for _, name := range append(objects, binaries...) {
			if !isSound(d.store.Dir, name) {
				take(filepath.Join(d.dir, name), filepath.Join(d.store.Dir, name))
			}
		}
		for _, target := range r.Targets {
			for _, artifact := range target.StoredProfiles() {
				if _, damage := r.Profile(artifact, format.DefaultLimit); damage != nil {
					take(filepath.Join(d.dir, draftRunDir, artifact.File), filepath.Join(r.dir(), artifact.File))
				}
			}
			if _, damage := r.Counts(&target); damage != nil {
				take(filepath.Join(d.dir, draftRunDir, target.Counts), filepath.Join(r.dir(), target.Counts))
			}
		}
		return err
	})
	return count, lockErr
}
