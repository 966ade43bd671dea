package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/klauspost/compress/gzip"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

// Run is a stored run, opened.
type Run struct {
	*run.Run
	Number int
	// Mended counts the files that Import put right in a run that was there already.
	Mended int
	store  *Store
}

// Ref is how the user refers to the run.
func (r *Run) Ref() string { return "@" + strconv.Itoa(r.Number) }

func (r *Run) dir() string { return filepath.Join(r.store.Dir, runsDir, strconv.Itoa(r.Number)) }

// Profile reads a profile with its values as stored, not yet divided.
func (r *Run) Profile(artifact run.Artifact, limit int64) (*profile.Profile, error) {
	p, err := format.ReadFile(filepath.Join(r.dir(), artifact.File), limit)
	if err != nil {
		return nil, fmt.Errorf("run %s is damaged: %w; importing it again from an export mends it", r.Ref(), err)
	}
	p.Wall = artifact.Wall
	return p, nil
}

// Object returns stored content by its hash. It is false if the content was left out or is damaged.
func (r *Run) Object(hash string) ([]byte, bool) {
	if !isHash(hash) {
		return nil, false
	}
	file, err := os.Open(filepath.Join(r.store.Dir, objectsDir, hash))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	return readObject(file, hash)
}

// State changes when any of the run's files does, without reading them. isWhole is false if some of its source was left out.
func (r *Run) State() (state string, isWhole bool) {
	objects, _ := shared(r.Run)
	files, _ := filepath.Glob(filepath.Join(r.dir(), "*"))
	for _, name := range slices.Sorted(slices.Values(objects)) {
		files = append(files, filepath.Join(r.store.Dir, name))
	}
	text := []byte(r.ID)
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return "", false
		}
		text = fmt.Append(text, file, info.Size(), info.ModTime().UnixNano())
	}
	return Hash(text), len(objects) > 0
}

func readObject(zipped io.Reader, hash string) ([]byte, bool) {
	zip, err := gzip.NewReader(zipped)
	if err != nil {
		return nil, false
	}
	content, err := io.ReadAll(io.LimitReader(zip, format.DefaultLimit))
	return content, err == nil && Hash(content) == hash
}

// Source returns a file as it was when the run was measured.
func (r *Run) Source(file string) ([]byte, bool) {
	for _, variant := range r.Variants {
		if hash, ok := variant.Sources[file]; ok {
			return r.Object(hash)
		}
	}
	return nil, false
}

// Unchanged compares content with what the run measured, even if that is no longer stored.
func (r *Run) Unchanged(file string, content []byte) (same, known bool) {
	for _, variant := range r.Variants {
		if hash, ok := variant.Sources[file]; ok {
			return hash == Hash(content), true
		}
	}
	return false, false
}

// Binary returns the path of a stored binary, if it is still there and sound.
func (r *Run) Binary(hash string) (string, bool) {
	return filepath.Join(r.store.Dir, binariesDir, hash), isHash(hash) && isSound(r.store.Dir, binariesDir+"/"+hash)
}

// hasItsHash checks a shared file's content, as it is stored, against its name.
func hasItsHash(name string, content []byte) bool {
	dir, hash := path.Split(name)
	if dir == objectsDir+"/" {
		_, ok := readObject(bytes.NewReader(content), hash)
		return ok
	}
	return dir == binariesDir+"/" && Hash(content) == hash
}

// shared lists the content that the run refers to, as paths within the store.
func shared(r *run.Run) (objects, binaries []string) {
	add := func(list *[]string, dir, hash string) {
		if isHash(hash) {
			*list = append(*list, dir+"/"+hash)
		}
	}
	for _, variant := range r.Variants {
		add(&objects, objectsDir, variant.Evidence)
		add(&objects, objectsDir, variant.Program)
		for _, hash := range variant.Sources {
			add(&objects, objectsDir, hash)
		}
		for _, hash := range variant.Binaries {
			add(&binaries, binariesDir, hash)
		}
	}
	return objects, binaries
}

// Hash names content.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func isHash(text string) bool {
	sum, err := hex.DecodeString(text)
	return err == nil && len(sum) == sha256.Size
}

// Caveats lists the run's warnings, and what about its machine, its end or its files makes its figures less sure.
func (r *Run) Caveats() (warnings []string) {
	m := r.Machine
	warnings = append(append([]string{}, r.Warnings...), r.Damage()...)
	// A single run of a program or a server makes no claim to precision.
	repeated := slices.ContainsFunc(r.Targets, func(t run.Target) bool { return len(t.Samples) > 1 })
	if repeated && m.Load != nil && *m.Load > 0.75*float64(m.Cores) {
		warnings = append(warnings, fmt.Sprintf("The machine was busy as %s began (load %.1f on %d cores), which widens intervals.", r.Ref(), *m.Load, m.Cores))
	}
	if repeated && m.Governor != "" && m.Governor != "performance" {
		warnings = append(warnings, fmt.Sprintf("CPU frequency scaling was on for %s (governor %s), which adds noise.", r.Ref(), m.Governor))
	}
	if r.Incomplete {
		warnings = append(warnings, r.Ref()+" was cut short, so it is incomplete.")
	}
	return warnings
}
