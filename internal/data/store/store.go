// Package store keeps runs on disk. docs/runs.md describes the layout.
//
// A run is assembled in a folder of its own and then renamed into place under a
// lock, so it appears whole or not at all. Nothing in it changes afterwards.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/source"
)

const (
	runsDir      = "runs"
	objectsDir   = "objects"
	binariesDir  = "binaries"
	draftsDir    = "tmp"
	manifestFile = "manifest.json"
	indexFile    = "index.json"
)

// Store is a folder of runs. It need not exist until the first is saved.
type Store struct {
	Dir string
	// BinaryLimit is the size past which the oldest binaries of unnamed runs are removed.
	BinaryLimit int64
}

// At returns the store in dir.
func At(dir string) *Store { return &Store{Dir: dir, BinaryLimit: 1 << 30} }

// Locate returns the store for work in dir: HONE_DIR, else .hone at the module's
// root, else the user's cache folder.
func Locate(dir string) (*Store, error) {
	if chosen := os.Getenv("HONE_DIR"); chosen != "" {
		abs, err := filepath.Abs(chosen)
		return At(abs), err
	}
	if root := source.ModuleRoot(dir); root != "" && isUsersModule(root) {
		return At(filepath.Join(root, ".hone")), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("there is no folder for stored runs (%w); set HONE_DIR", err)
	}
	return At(filepath.Join(cache, "hone", "store")), nil
}

// isUsersModule is false for GOROOT, and for what is read-only, as the module cache is.
func isUsersModule(root string) bool {
	info, err := os.Stat(root)
	if err != nil || info.Mode().Perm()&0o200 == 0 || !proc.CanWrite(root) {
		return false
	}
	goMod, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	return !strings.HasPrefix(string(goMod), "module std\n") && !strings.HasPrefix(string(goMod), "module cmd\n")
}

// index is the only part of a store that is rewritten.
type index struct {
	// Last is the highest number ever given, so that a removed run's is not given again.
	Last  int            `json:"last"`
	Names map[string]int `json:"names"`
}

func (s *Store) readIndex() (index, error) {
	var idx index
	path := filepath.Join(s.Dir, indexFile)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &idx)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return idx, fmt.Errorf("cannot read %s, which holds the names of runs; removing it loses only those: %w", path, err)
	}
	if idx.Names == nil {
		idx.Names = map[string]int{}
	}
	return idx, nil
}

func (s *Store) writeIndex(idx index) error {
	path := filepath.Join(s.Dir, indexFile)
	if err := writeJSON(path+".new", idx); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(append(data, '\n'))
	return errors.Join(err, file.Sync(), file.Close())
}

// locked runs change while no other hone changes the store.
func (s *Store) locked(change func() error) error {
	lock := flock.New(filepath.Join(s.Dir, "lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", s.Dir, err)
	}
	defer lock.Close()
	return change()
}

// Numbers lists the stored runs, oldest first.
func (s *Store) Numbers() ([]int, error) {
	entries, err := os.ReadDir(filepath.Join(s.Dir, runsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var numbers []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, nil
}

// Resolve turns "@7", "@last" or "@NAME" into the number of a run that exists.
func (s *Store) Resolve(ref string) (int, error) {
	numbers, err := s.Numbers()
	if err != nil {
		return 0, err
	}
	if len(numbers) == 0 {
		return 0, fmt.Errorf("there are no stored runs in %s; measure something first, with hone bench", s.Dir)
	}
	key := strings.TrimPrefix(ref, "@")
	if key == "last" {
		return numbers[len(numbers)-1], nil
	}
	number, err := strconv.Atoi(key)
	if err != nil {
		idx, err := s.readIndex()
		if err != nil {
			return 0, err
		}
		number = idx.Names[key]
	}
	if !slices.Contains(numbers, number) {
		return 0, fmt.Errorf("there is no run @%s in %s; hone runs lists them", key, s.Dir)
	}
	return number, nil
}

// Open opens the run that a reference such as "@7" means.
func (s *Store) Open(ref string) (*Run, error) {
	number, err := s.Resolve(ref)
	if err != nil {
		return nil, err
	}
	return s.Load(number)
}

// Load opens a run by its number.
func (s *Store) Load(number int) (*Run, error) {
	r := &Run{Number: number, store: s}
	data, err := os.ReadFile(filepath.Join(r.dir(), manifestFile))
	if err == nil {
		r.Run, err = parseManifest(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open run @%d: %w", number, err)
	}
	return r, nil
}

func parseManifest(data []byte) (*run.Run, error) {
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format > run.Format {
		return nil, fmt.Errorf("it has format %d, from a newer hone; this one reads up to %d, so upgrade it", version.Format, run.Format)
	}
	var r run.Run
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("its manifest is damaged: %w", err)
	}
	if r.Format < 1 || r.ID == "" {
		return nil, errors.New("its manifest has no format version or ID")
	}
	for _, target := range r.Targets {
		if target.Variant < 0 || target.Variant >= len(r.Variants) {
			return nil, fmt.Errorf("its manifest is damaged: %s has no variant", target.Name)
		}
		if target.Counts != "" && !isPlainName(target.Counts) {
			return nil, fmt.Errorf("its manifest is damaged: %s has counts in %q", target.Name, target.Counts)
		}
		for _, artifact := range target.StoredProfiles() {
			if !isPlainName(artifact.File) || artifact.Divisor <= 0 {
				return nil, fmt.Errorf("its manifest is damaged: %s has a profile %q with divisor %g", target.Name, artifact.File, artifact.Divisor)
			}
		}
	}
	return &r, nil
}

// isPlainName keeps a manifest from pointing outside its run.
func isPlainName(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsAny(name, `/\`)
}
