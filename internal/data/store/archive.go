package store

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/model/run"
)

// Extras are the private parts of a run that an export includes.
type Extras struct {
	// Source also covers the compiler's reasons, which quote it.
	Source, Binaries, Env bool
}

// Export writes the run as a zip archive.
func (r *Run) Export(w io.Writer, extras Extras) error {
	manifest := *r.Run
	manifest.Variants = slices.Clone(r.Variants)
	for i, variant := range manifest.Variants {
		if !extras.Env {
			manifest.Variants[i].Env, manifest.Variants[i].Inputs = map[string]string{}, map[string]string{}
			for kind := range variant.Inputs {
				manifest.Variants[i].Inputs[kind] = "not exported"
			}
			for name := range variant.Env {
				manifest.Variants[i].Env[name] = ""
			}
		}
	}
	archive := zip.NewWriter(w)
	entry, err := archive.Create(manifestFile)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(entry).Encode(manifest); err != nil {
		return err
	}
	own, err := os.ReadDir(r.dir())
	if err != nil {
		return err
	}
	for _, file := range own {
		if file.Name() != manifestFile {
			if err := addToArchive(archive, r.dir(), file.Name()); err != nil {
				return err
			}
		}
	}
	objects, binaries := shared(r.Run)
	var wanted []string
	if extras.Source {
		wanted = objects
	}
	if extras.Binaries {
		wanted = append(wanted, binaries...)
	}
	slices.Sort(wanted)
	for _, name := range slices.Compact(wanted) {
		// One damaged file would have the whole archive refused.
		if !isSound(r.store.Dir, name) {
			continue
		}
		if err := addToArchive(archive, r.store.Dir, name); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addToArchive(archive *zip.Writer, dir, name string) error {
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	entry, err := archive.Create(name)
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}

// Import stores an exported run, which may unzip to limit bytes. If the store
// already has that run, it mends and returns the copy that it has, and isNew is false.
func (s *Store) Import(file string, limit int64) (stored *Run, isNew bool, err error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, false, fmt.Errorf("%s is not an exported run: %w", file, err)
	}
	defer archive.Close()
	contents := map[string][]byte{}
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > uint64(limit) {
			return nil, false, fmt.Errorf("%s is too large once unzipped; --max-input raises the limit", file)
		}
		limit -= int64(entry.UncompressedSize64)
		if entry.FileInfo().IsDir() {
			continue
		}
		if contents[entry.Name], err = fs.ReadFile(archive, entry.Name); err != nil {
			return nil, false, fmt.Errorf("%s is damaged: %w", file, err)
		}
	}
	if contents[manifestFile] == nil {
		return nil, false, fmt.Errorf("%s is not an exported run: it has no %s", file, manifestFile)
	}
	manifest, err := parseManifest(contents[manifestFile])
	if err != nil {
		return nil, false, fmt.Errorf("cannot import %s: %w", file, err)
	}
	draft, err := s.Begin()
	if err != nil {
		return nil, false, err
	}
	defer draft.Discard()
	if err := draft.unpack(manifest, contents); err != nil {
		return nil, false, fmt.Errorf("cannot import %s: %w", file, err)
	}
	if existing := s.findByID(manifest.ID); existing != nil {
		existing.Mended, err = draft.mend(existing)
		return existing, false, err
	}
	manifest.Imported = true
	stored, err = draft.Commit(manifest, "")
	return stored, true, err
}

func (s *Store) findByID(id string) *Run {
	numbers, _ := s.Numbers()
	for _, number := range numbers {
		if r, err := s.Load(number); err == nil && r.ID == id {
			return r
		}
	}
	return nil
}

func (d *Draft) unpack(manifest *run.Run, contents map[string][]byte) error {
	for _, target := range manifest.Targets {
		for _, artifact := range target.StoredProfiles() {
			if _, err := format.Read(bytes.NewReader(contents[artifact.File]), format.DefaultLimit); err != nil {
				return fmt.Errorf("its profile %s is missing or damaged: %w", artifact.File, err)
			}
		}
		if _, err := readCounts(contents[target.Counts]); err != nil && target.Counts != "" {
			return fmt.Errorf("its counts %s are missing or damaged: %w", target.Counts, err)
		}
	}
	for name, content := range contents {
		destination, mode := filepath.Join(d.dir, name), fs.FileMode(0o666)
		if strings.HasPrefix(name, binariesDir+"/") {
			// A run that was measured here may share it.
			mode = 0o777
		}
		if isPlainName(name) {
			destination = filepath.Join(d.dir, draftRunDir, name)
		} else if !hasItsHash(name, content) {
			return fmt.Errorf("its entry %q is damaged or does not belong there", name)
		}
		if err := os.WriteFile(destination, content, mode); err != nil {
			return err
		}
	}
	return nil
}
