package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/gzip"

	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

// Draft is a run being assembled. Call Discard when done, even after Commit.
type Draft struct {
	store    *Store
	dir      string
	lock     *flock.Flock
	profiles int
	zip      *gzip.Writer
}

const (
	draftRunDir     = "run"
	draftWorkDir    = "work"
	draftNameLength = 10
)

// Begin starts a run, and clears away the drafts of any hone that was killed.
func (s *Store) Begin() (*Draft, error) {
	d := &Draft{store: s, dir: filepath.Join(s.Dir, draftsDir, rand.Text()[:draftNameLength]), zip: gzip.NewWriter(nil)}
	err := s.create()
	if err == nil {
		err = s.locked(func() error {
			s.removeAbandonedDrafts()
			for _, dir := range []string{draftRunDir, draftWorkDir, objectsDir, binariesDir} {
				if err := os.MkdirAll(filepath.Join(d.dir, dir), 0o777); err != nil {
					return err
				}
			}
			d.lock = flock.New(filepath.Join(d.dir, "lock"))
			return d.lock.Lock()
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot store runs in %s (%w); set HONE_DIR to a folder that you can write to", s.Dir, err)
	}
	return d, nil
}

func (s *Store) create() error {
	entries, _ := os.ReadDir(s.Dir)
	for _, dir := range []string{runsDir, objectsDir, binariesDir, draftsDir} {
		if err := os.MkdirAll(filepath.Join(s.Dir, dir), 0o777); err != nil {
			return err
		}
	}
	// HONE_DIR may name a folder with the user's own files, which must not be hidden from git.
	if len(entries) > 0 && filepath.Base(s.Dir) != ".hone" {
		return nil
	}
	return os.WriteFile(filepath.Join(s.Dir, ".gitignore"), []byte("*\n"), 0o666)
}

// removeAbandonedDrafts relies on the system freeing a lock when its holder dies. A draft
// with no lock is abandoned too, since drafts are begun only while the whole store is locked.
func (s *Store) removeAbandonedDrafts() {
	drafts, _ := os.ReadDir(filepath.Join(s.Dir, draftsDir))
	for _, draft := range drafts {
		dir := filepath.Join(s.Dir, draftsDir, draft.Name())
		// HONE_DIR may name a folder whose tmp has the user's own files.
		if !draft.IsDir() || len(draft.Name()) != draftNameLength || strings.Trim(draft.Name(), "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" {
			continue
		}
		lock := flock.New(filepath.Join(dir, "lock"))
		free, _ := lock.TryLock()
		_ = lock.Close()
		if free {
			_ = os.RemoveAll(dir)
		}
	}
}

// WorkDir is a folder for temporary files, which goes with the draft.
func (d *Draft) WorkDir() string { return filepath.Join(d.dir, draftWorkDir) }

// Discard removes whatever has not been committed.
func (d *Draft) Discard() {
	_ = d.lock.Close()
	_ = os.RemoveAll(d.dir)
}

// AddFile adds a file to the run's own folder.
func (d *Draft) AddFile(name string, content []byte) error {
	return os.WriteFile(filepath.Join(d.dir, draftRunDir, name), content, 0o666)
}

// AddProfile stores a profile, and returns artifact with its file and metrics filled in.
func (d *Draft) AddProfile(artifact run.Artifact, p *profile.Profile) (run.Artifact, error) {
	d.profiles++
	artifact.File, artifact.Wall = fmt.Sprintf("%d-%s.pb.gz", d.profiles, artifact.Kind), p.Wall
	for _, metric := range p.Metrics {
		artifact.Metrics = append(artifact.Metrics, metric.Name)
	}
	return artifact, d.WriteProfile(artifact.File, p)
}

// WriteProfile adds a profile to the run's own folder, or replaces one.
func (d *Draft) WriteProfile(name string, p *profile.Profile) error {
	var zipped bytes.Buffer
	if err := pprof.Write(&zipped, p); err != nil {
		return err
	}
	return d.AddFile(name, zipped.Bytes())
}

// AddObject stores content that runs share, and returns its hash.
func (d *Draft) AddObject(content []byte) (string, error) {
	hash := Hash(content)
	if d.has(objectsDir, hash) {
		return hash, nil
	}
	var zipped bytes.Buffer
	d.zip.Reset(&zipped)
	if _, err := d.zip.Write(content); err != nil {
		return "", err
	}
	if err := d.zip.Close(); err != nil {
		return "", err
	}
	return hash, os.WriteFile(filepath.Join(d.dir, objectsDir, hash), zipped.Bytes(), 0o666)
}

// AddBinary stores a copy of an executable, and returns its hash.
func (d *Draft) AddBinary(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	hash := Hash(content)
	if d.has(binariesDir, hash) {
		return hash, nil
	}
	return hash, os.WriteFile(d.BinaryPath(hash), content, 0o777)
}

// BinaryPath is where the draft has an executable that was added.
func (d *Draft) BinaryPath(hash string) string { return filepath.Join(d.dir, binariesDir, hash) }

// has reports whether the draft holds some content. What the store already has is
// linked into the draft, so that another hone's prune cannot take it away meanwhile.
// A damaged copy does not count, and is replaced on Commit.
func (d *Draft) has(dir, hash string) bool {
	if d.store.isDamaged(dir + "/" + hash) {
		return false
	}
	err := os.Link(filepath.Join(d.store.Dir, dir, hash), filepath.Join(d.dir, dir, hash))
	return err == nil || errors.Is(err, os.ErrExist)
}

// Commit makes the run appear under the next number, and under name unless that is empty.
func (d *Draft) Commit(r *run.Run, name string) (*Run, error) {
	r.Format = run.Format
	if r.ID == "" {
		r.ID = rand.Text()
	}
	stored := &Run{Run: r, store: d.store}
	err := writeJSON(filepath.Join(d.dir, draftRunDir, manifestFile), r)
	if err == nil {
		err = d.store.locked(func() error { return d.publish(stored, name) })
	}
	if err != nil {
		return nil, fmt.Errorf("cannot save the run in %s: %w", d.store.Dir, err)
	}
	return stored, nil
}

func (d *Draft) publish(stored *Run, name string) error {
	s := d.store
	for _, dir := range []string{objectsDir, binariesDir} {
		entries, err := os.ReadDir(filepath.Join(d.dir, dir))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := os.Rename(filepath.Join(d.dir, dir, entry.Name()), filepath.Join(s.Dir, dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	idx, err := s.readIndex()
	if err != nil {
		return err
	}
	numbers, err := s.Numbers()
	if err != nil {
		return err
	}
	idx.Last = slices.Max(append(numbers, idx.Last)) + 1
	stored.Number = idx.Last
	if err := s.writeIndex(idx); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(d.dir, draftRunDir), filepath.Join(s.Dir, runsDir, strconv.Itoa(stored.Number))); err != nil {
		return err
	}
	if name != "" {
		idx.Names[name] = stored.Number
		if err := s.writeIndex(idx); err != nil {
			return err
		}
	}
	if s.Size() > s.BinaryLimit {
		// The run is saved whether or not there is anything to remove.
		_ = s.removeBinaries(s.BinaryLimit, append(slices.Collect(maps.Values(idx.Names)), stored.Number))
	}
	return nil
}
